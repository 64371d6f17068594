#include "common/base/file.h"
#include "tests/unit/scratch.h"
#include "tests/unit/unit.h"
#include "tests/unit/worker/manifest.h"
#include "worker/cache/blob_cache.h"

#include <fcntl.h>
#include <glob.h>
#include <sys/stat.h>

enum { BLOB_BYTES = 1000, STRANGER = 4321 };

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
    struct cache *cache = cache_open("cache", true, bytes_max, &(struct rt_error){0});
    assert_non_null(cache);
    return cache;
}

static bool try_to_store(struct cache *cache, uint8_t number, struct rt_error *err)
{
    struct sample blob = sample(number);
    return cache_write(cache, &blob.ref, blob.bytes, 1, err) &&
           cache_write(cache, &blob.ref, blob.bytes + 1, BLOB_BYTES - 1, err);
}

/* If it stays, it is dated as if stored `number` seconds after 1970. */
static void store(struct cache *cache, uint8_t number)
{
    struct sample blob = sample(number);
    assert_true(try_to_store(cache, number, &(struct rt_error){0}));
    utimensat(AT_FDCWD, blob.path, (struct timespec[]){{number, 0}, {number, 0}}, 0);
}

/* Returns the manifest of a scene of that one blob. */
static struct hash store_pinned(struct cache *cache, uint8_t number)
{
    struct sample blob = sample(number);
    struct rt_buffer bytes = {0};
    struct blob_ref manifest = write_manifest(&bytes, &blob.ref, 1);
    struct rt_error err;
    assert_true(cache_pin_scene(cache, &manifest.hash, &err) &&
                cache_write(cache, &manifest, bytes.data, bytes.size, &err));
    rt_buffer_release(&bytes);
    store(cache, number);
    return manifest.hash;
}

static bool is_stored(uint8_t number)
{
    struct sample blob = sample(number);
    return access(blob.path, F_OK) == 0;
}

static size_t stored_count(void)
{
    size_t count = 0;
    for (uint8_t number = 0; number < 100; number++) {
        count += is_stored(number);
    }
    return count;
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
        struct cache *cache = number % 2 ? one : two;
        struct hash scene = store_pinned(cache, number);
        cache_unpin_scene(cache, &scene);
        assert_true(stored_count() <= 10);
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
    struct hash scene = store_pinned(cache, 1);
    cache_close(open_cache(10));
    assert_true(is_stored(1));
    cache_unpin_scene(cache, &scene);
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
    assert_true(blob_file_read("cache", &blob.ref, NULL, &bytes, &err));
    assert_memory_equal(bytes.data, blob.bytes, BLOB_BYTES);
    assert_true(rt_write_file(blob.path, other.bytes, BLOB_BYTES, RT_WRITE_FAST, &err));
    assert_false(blob_file_read("cache", &blob.ref, NULL, &bytes, &err));
    assert_int_equal(err.code, RT_INVALID);
    assert_false(blob_file_read("cache", &blob.ref, NULL, &bytes, &err));
    assert_int_equal(err.code, RT_NOT_FOUND);
    rt_buffer_release(&bytes);
    cache_close(cache);
}

static void wrong_bytes_never_get_a_name(void **state)
{
    (void)state;
    struct cache *cache = open_cache(5000);
    struct sample blob = sample(1), other = sample(2);
    struct rt_error err;
    assert_false(cache_write(cache, &blob.ref, other.bytes, BLOB_BYTES, &err));
    assert_int_equal(err.code, RT_PROTOCOL);
    assert_int_equal(file_count(), 0);
    cache_close(cache);
}

static void only_the_leftovers_of_dead_workers_are_swept(void **state)
{
    (void)state;
    struct cache *cache = open_cache(0);
    struct sample blob = sample(1);
    struct rt_error err;
    assert_true(rt_write_file("cache/thesis.part", "mine", 4, RT_WRITE_FAST, &err));
    struct sample other = sample(2);
    char *dead = rt_format("%s.0.part", other.path);
    assert_true(rt_write_file(dead, "half", 4, RT_WRITE_FAST, &err));
    assert_true(cache_write(cache, &blob.ref, blob.bytes, 1, &err));
    glob_t found;
    glob("cache/*", 0, NULL, &found);
    for (size_t index = 0; index < found.gl_pathc; index++) {
        assert_int_equal(utimensat(AT_FDCWD, found.gl_pathv[index], (struct timespec[]){{1, 0}, {1, 0}}, 0), 0);
    }
    globfree(&found);
    cache_close(open_cache(0));
    assert_int_equal(file_count(), 2);
    assert_true(access("cache/thesis.part", F_OK) == 0 && access(dead, F_OK) != 0);
    free(dead);
    cache_close(cache);
}

static void a_removed_folder_is_made_again(void **state)
{
    (void)state;
    struct cache *cache = open_cache(10);
    assert_int_equal(scratch_remove("cache"), 0);
    store_pinned(cache, 1);
    cache_close(open_cache(10));
    assert_true(is_stored(1));
    cache_close(cache);
}

static void files_are_private_whatever_the_umask(void **state)
{
    (void)state;
    mode_t mask = umask(0);
    struct cache *cache = open_cache(5000);
    struct sample blob = sample(1);
    store(cache, 1);
    umask(mask);
    struct stat status;
    assert_true(stat(blob.path, &status) == 0 && (status.st_mode & 0777) == 0600);
    assert_true(chmod(blob.path, 0644) == 0 && cache_has(cache, &blob.ref));
    assert_true(stat(blob.path, &status) == 0 && (status.st_mode & 0777) == 0600);
    cache_close(cache);
}

static void make_strangers_folder(const char *path)
{
    assert_true(mkdir(path, 0777) == 0 && chown(path, STRANGER, STRANGER) == 0);
}

static void assert_refuses_to_store(struct cache *cache)
{
    struct rt_error err;
    assert_false(try_to_store(cache, 1, &err));
    assert_non_null(strstr(err.message, "cache belongs to another user"));
    assert_int_equal(file_count(), 0);
}

static void a_name_that_another_user_has_taken_is_refused(void **state)
{
    (void)state;
    if (geteuid() != 0) {
        skip();
    }
    struct cache *cache = open_cache(5000);
    assert_int_equal(scratch_remove("cache"), 0);
    make_strangers_folder("cache");
    assert_refuses_to_store(cache);
    assert_null(cache_open("cache", false, 5000, &(struct rt_error){0}));

    assert_true(rmdir("cache") == 0 && mkdir("mine", 0700) == 0);
    assert_true(symlink("mine", "cache") == 0 && lchown("cache", STRANGER, STRANGER) == 0);
    assert_refuses_to_store(cache);
    assert_null(cache_open("cache", false, 5000, &(struct rt_error){0}));

    assert_int_equal(unlink("cache"), 0);
    store(cache, 1);
    assert_true(is_stored(1));
    cache_close(cache);
}

static void a_folder_that_the_user_names_may_be_anyones(void **state)
{
    (void)state;
    if (geteuid() != 0) {
        skip();
    }
    make_strangers_folder("cache");
    struct cache *cache = open_cache(5000);
    store(cache, 1);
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
        scratch_unit_test(files_are_private_whatever_the_umask),
        scratch_unit_test(a_name_that_another_user_has_taken_is_refused),
        scratch_unit_test(a_folder_that_the_user_names_may_be_anyones),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
