#include "common/base/file.h"
#include "tests/unit/scratch.h"
#include "tests/unit/unit.h"
#include "worker/cache/cache.h"

#include <fcntl.h>
#include <glob.h>
#include <sys/stat.h>

enum { BLOB_BYTES = 1000 };

struct sample {
    uint8_t bytes[BLOB_BYTES];
    struct blob_ref ref;
    char path[80];
};

static struct sample sample(uint8_t number)
{
    struct sample made;
    memset(made.bytes, number, BLOB_BYTES);
    made.ref = (struct blob_ref){hash_of(made.bytes, BLOB_BYTES), BLOB_BYTES};
    snprintf(made.path, sizeof made.path, "cache/%s", hash_to_text(&made.ref.hash).text);
    return made;
}

static struct cache *open_cache(uint64_t bytes_max)
{
    struct cache *cache = cache_open("cache", bytes_max, &(struct rt_error){0});
    assert_non_null(cache);
    return cache;
}

/* It is left pinned, and dated as if stored `number` seconds after 1970. */
static void store_pinned(struct cache *cache, uint8_t number)
{
    struct sample blob = sample(number);
    struct cache_download download;
    struct rt_error err;
    assert_true(cache_download_begin(cache, &download, &blob.ref, &err) &&
                cache_download_add(cache, &download, blob.bytes, BLOB_BYTES, &err) &&
                cache_download_finish(cache, &download, &err));
    assert_int_equal(utimensat(AT_FDCWD, blob.path, (struct timespec[]){{number, 0}, {number, 0}}, 0), 0);
}

static void store(struct cache *cache, uint8_t number)
{
    store_pinned(cache, number);
    struct sample blob = sample(number);
    cache_set_pinned(cache, &blob.ref.hash, false);
}

static bool is_stored(uint8_t number)
{
    struct sample blob = sample(number);
    return access(blob.path, F_OK) == 0;
}

static size_t file_count(void)
{
    glob_t found;
    glob("cache/*", 0, NULL, &found);
    size_t count = found.gl_pathc;
    globfree(&found);
    return count;
}

static void what_was_used_longest_ago_goes_first(void **state)
{
    (void)state;
    struct cache *cache = open_cache(3500);
    struct sample first = sample(1);
    store(cache, 1), store(cache, 2), store(cache, 3);
    assert_true(cache_has(cache, &first.ref));
    store(cache, 4);
    assert_true(is_stored(1) && !is_stored(2) && is_stored(3) && is_stored(4));
    cache_close(cache);
}

static void workers_share_one_bound_and_respect_each_others_pins(void **state)
{
    (void)state;
    struct cache *one = open_cache(10000), *two = open_cache(10000);
    store_pinned(one, 1);
    for (uint8_t number = 2; number < 60; number++) {
        store(number % 2 ? one : two, number);
        assert_true(file_count() <= 10);
    }
    assert_true(is_stored(1));
    cache_close(one);
    for (uint8_t number = 60; number < 70; number++) {
        store(two, number);
    }
    assert_false(is_stored(1));
    cache_close(two);
}

static void a_blob_larger_than_the_cache_stays_only_while_pinned(void **state)
{
    (void)state;
    struct cache *cache = open_cache(10);
    struct sample blob = sample(1);
    store_pinned(cache, 1);
    cache_trim(cache);
    assert_true(is_stored(1));
    cache_set_pinned(cache, &blob.ref.hash, false);
    cache_trim(cache);
    assert_false(is_stored(1));
    cache_close(cache);
}

static void a_damaged_file_is_noticed_and_deleted(void **state)
{
    (void)state;
    struct cache *cache = open_cache(5000);
    struct sample blob = sample(1), other = sample(2);
    struct rt_buffer bytes = {0};
    struct rt_error err;
    store(cache, 1);
    assert_true(cache_read("cache", &blob.ref, NULL, &bytes, &err));
    assert_memory_equal(bytes.data, blob.bytes, BLOB_BYTES);
    assert_true(rt_write_file(blob.path, other.bytes, BLOB_BYTES, RT_WRITE_FAST, &err));
    assert_false(cache_read("cache", &blob.ref, NULL, &bytes, &err));
    assert_int_equal(err.code, RT_INVALID);
    assert_false(cache_read("cache", &blob.ref, NULL, &bytes, &err));
    assert_int_equal(err.code, RT_NOT_FOUND);
    rt_buffer_release(&bytes);
    cache_close(cache);
}

static void wrong_bytes_never_get_a_name(void **state)
{
    (void)state;
    struct cache *cache = open_cache(5000);
    struct sample blob = sample(1), other = sample(2);
    struct cache_download download;
    struct rt_error err;
    assert_true(cache_download_begin(cache, &download, &blob.ref, &err) &&
                cache_download_add(cache, &download, other.bytes, BLOB_BYTES, &err));
    assert_false(cache_download_finish(cache, &download, &err));
    assert_int_equal(err.code, RT_PROTOCOL);
    assert_int_equal(file_count(), 0);
    cache_close(cache);
}

static void only_the_leftovers_of_dead_workers_are_swept(void **state)
{
    (void)state;
    struct cache *cache = open_cache(0);
    struct sample blob = sample(1);
    struct cache_download download;
    struct rt_error err;
    assert_true(rt_write_file("cache/thesis.part", "mine", 4, RT_WRITE_FAST, &err));
    assert_true(cache_download_begin(cache, &download, &blob.ref, &err));
    assert_int_equal(futimens(download.fd, (struct timespec[]){{1, 0}, {1, 0}}), 0);
    cache_close(open_cache(0));
    assert_int_equal(file_count(), 2);
    cache_close(cache);
    cache_close(open_cache(0));
    assert_int_equal(file_count(), 1);
    assert_int_equal(access("cache/thesis.part", F_OK), 0);
    cache_download_abandon(&download);
}

static void a_removed_folder_is_made_again(void **state)
{
    (void)state;
    struct cache *cache = open_cache(10);
    assert_int_equal(scratch_remove("cache"), 0);
    store_pinned(cache, 1);
    cache_trim(cache);
    assert_true(is_stored(1));
    cache_close(cache);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_unit_test(what_was_used_longest_ago_goes_first),
        scratch_unit_test(workers_share_one_bound_and_respect_each_others_pins),
        scratch_unit_test(a_blob_larger_than_the_cache_stays_only_while_pinned),
        scratch_unit_test(a_damaged_file_is_noticed_and_deleted),
        scratch_unit_test(wrong_bytes_never_get_a_name),
        scratch_unit_test(only_the_leftovers_of_dead_workers_are_swept),
        scratch_unit_test(a_removed_folder_is_made_again),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
