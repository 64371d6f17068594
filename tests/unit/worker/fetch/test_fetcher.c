/* The fetcher with a real loop, disk thread and cache, and a master that answers at once. */
#include "common/base/map.h"
#include "tests/unit/scratch.h"
#include "tests/unit/unit.h"
#include "tests/unit/worker/manifest.h"
#include "worker/fetch/fetcher.h"

/* Each is a file. Work is counted and not timed, so these are enough to show any growth that is not linear. */
enum { MANY_MESHES = 3000 };

struct rig {
    uv_loop_t loop;
    struct cache *cache;
    struct fetcher *fetcher;
    struct rt_buffer manifest, requests;
    struct blob_ref manifest_ref;
    struct rt_map mesh_numbers; /* by hash. A mesh's bytes are its number, over and over */
    size_t mesh_bytes, served_count;
    bool is_behind, was_behind;
};

static void on_request(void *context, const struct message *message)
{
    rt_buffer_append(&((struct rig *)context)->requests, &message->blob, sizeof message->blob);
}

static void on_backlog(void *context, bool is_behind)
{
    struct rig *rig = context;
    rig->is_behind = is_behind;
    rig->was_behind |= is_behind;
}

static void on_progress(void *context)
{
    (void)context;
}

static uint32_t *new_mesh(const struct rig *rig, uint32_t number)
{
    uint32_t *words = rt_alloc(rig->mesh_bytes, 1);
    for (size_t index = 0; index < rig->mesh_bytes / sizeof *words; index++) {
        words[index] = number;
    }
    return words;
}

static void set_up(struct rig *rig, uint32_t mesh_count, size_t mesh_bytes, uint64_t cache_bytes)
{
    static const struct download_events events = {on_request, on_backlog, on_progress};
    *rig =
        (struct rig){.cache = cache_open("cache", true, cache_bytes, &(struct rt_error){0}), .mesh_bytes = mesh_bytes};
    assert_int_equal(uv_loop_init(&rig->loop), 0);
    rig->fetcher = fetcher_new(&rig->loop, rig->cache, &events, rig);
    struct blob_ref *refs = rt_alloc(mesh_count, sizeof *refs);
    for (uint32_t number = 0; number < mesh_count; number++) {
        uint32_t *mesh = new_mesh(rig, number);
        refs[number] = (struct blob_ref){hash_of(mesh, mesh_bytes), mesh_bytes};
        *rt_map_entry(&rig->mesh_numbers, &refs[number].hash, HASH_BYTES) = number;
        free(mesh);
    }
    rig->manifest_ref = write_manifest(&rig->manifest, refs, mesh_count);
    free(refs);
}

static void tear_down(struct rig *rig)
{
    downloads_reset(fetcher_downloads(rig->fetcher));
    uv_run(&rig->loop, UV_RUN_DEFAULT);
    fetcher_free(rig->fetcher);
    uv_run(&rig->loop, UV_RUN_DEFAULT);
    assert_int_equal(uv_loop_close(&rig->loop), 0);
    cache_close(rig->cache);
    rt_buffer_release(&rig->manifest);
    rt_buffer_release(&rig->requests);
    rt_map_release(&rig->mesh_numbers);
}

static size_t request_count(const struct rig *rig)
{
    return rig->requests.size / sizeof(struct hash);
}

static void deliver(struct rig *rig, const struct message *message)
{
    while (rig->is_behind) {
        uv_run(&rig->loop, UV_RUN_ONCE);
    }
    assert_true(downloads_receive(fetcher_downloads(rig->fetcher), message, &(struct rt_error){0}));
}

/* Answers the next request, but for the last bytes of it. */
static void serve(struct rig *rig, size_t withheld_bytes)
{
    struct hash hash = ((const struct hash *)rig->requests.data)[rig->served_count++];
    uint32_t number = rt_map_find(&rig->mesh_numbers, &hash, HASH_BYTES);
    uint32_t *mesh = number == RT_NONE ? NULL : new_mesh(rig, number);
    struct rt_bytes bytes = {mesh ? (uint8_t *)mesh : rig->manifest.data, mesh ? rig->mesh_bytes : rig->manifest.size};
    deliver(rig, &(struct message){.kind = MESSAGE_FILE, .file = {.hash = hash, .size = bytes.size}});
    for (size_t at = 0; at < bytes.size - withheld_bytes; at += MESSAGE_CHUNK_BYTES_MAX) {
        size_t size = RT_MIN(bytes.size - withheld_bytes - at, MESSAGE_CHUNK_BYTES_MAX);
        deliver(rig, &(struct message){.kind = MESSAGE_CHUNK, .chunk = {bytes.data + at, size}});
    }
    free(mesh);
}

static struct scene_fetch *fetch_whole(struct rig *rig)
{
    struct scene_fetch *fetch = fetch_acquire(rig->fetcher, &rig->manifest_ref);
    struct rt_error err = {0};
    enum fetch_state state;
    while ((state = fetch_advance(fetch, &err)) == FETCH_PENDING) {
        if (rig->served_count < request_count(rig)) {
            serve(rig, 0);
        } else {
            uv_run(&rig->loop, UV_RUN_ONCE);
        }
    }
    if (state != FETCH_READY) {
        fail_msg("%s", err.message);
    }
    return fetch;
}

/* Over the lines of a file in /proc that start with the label: how many there are, and the last one's number. */
struct proc_lines {
    size_t count;
    uint64_t number;
};

static struct proc_lines read_proc(const char *path, const char *label)
{
    struct proc_lines found = {0};
    FILE *file = fopen(path, "re");
    for (char line[256]; file && fgets(line, sizeof line, file);) {
        if (strncmp(line, label, strlen(label)) == 0) {
            found = (struct proc_lines){found.count + 1, strtoull(line + strlen(label), NULL, 10)};
        }
    }
    if (file) {
        fclose(file);
    }
    return found;
}

static size_t lock_count(void)
{
    size_t count = 0;
    for (int fd = 0; fd < 256; fd++) {
        char *path = rt_format("/proc/self/fdinfo/%d", fd);
        count += read_proc(path, "lock:").count;
        free(path);
    }
    return count;
}

static uint64_t bytes_written_by_this_thread(void)
{
    return read_proc("/proc/thread-self/io", "wchar:").number;
}

/* The cache is far too small, which is where it has the most to do. */
static void work_is_linear_in_the_meshes_and_off_the_loop(void **state)
{
    (void)state;
    struct rig rig;
    set_up(&rig, MANY_MESHES, 4, 1000);
    size_t inherited_lock_count = lock_count();
    uint64_t written_bytes = bytes_written_by_this_thread();
    struct scene_fetch *fetch = fetch_whole(&rig);
    assert_int_equal(bytes_written_by_this_thread(), written_bytes);
    assert_int_equal(request_count(&rig), 1 + MANY_MESHES);
    assert_int_equal(lock_count(), inherited_lock_count + 1);
    assert_in_range(cache_work_count(rig.cache), 2 * MANY_MESHES, 2 * MANY_MESHES + 100);
    fetch_release(fetch);
    uv_run(&rig.loop, UV_RUN_DEFAULT);
    assert_int_equal(lock_count(), inherited_lock_count);
    assert_in_range(cache_work_count(rig.cache), 3 * MANY_MESHES, 4 * MANY_MESHES + 100);
    tear_down(&rig);
}

static void a_large_blob_waits_for_the_disk_and_not_in_memory(void **state)
{
    (void)state;
    struct rig rig;
    set_up(&rig, 1, 8 << 20, 1 << 30);
    fetch_release(fetch_whole(&rig));
    assert_true(rig.was_behind && !rig.is_behind);
    fetch_release(fetch_whole(&rig));
    assert_int_equal(request_count(&rig), 2);
    tear_down(&rig);
}

static void a_connection_lost_in_mid_blob_leaves_nothing_in_the_way(void **state)
{
    (void)state;
    struct rig rig;
    set_up(&rig, 3, 4, 1 << 30);
    struct scene_fetch *fetch = fetch_acquire(rig.fetcher, &rig.manifest_ref);
    uv_run(&rig.loop, UV_RUN_DEFAULT);
    serve(&rig, 10);
    fetch_release(fetch);
    downloads_reset(fetcher_downloads(rig.fetcher));
    fetch_release(fetch_whole(&rig));
    assert_int_equal(request_count(&rig), 2 + 3);
    tear_down(&rig);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_unit_test(work_is_linear_in_the_meshes_and_off_the_loop),
        scratch_unit_test(a_large_blob_waits_for_the_disk_and_not_in_memory),
        scratch_unit_test(a_connection_lost_in_mid_blob_leaves_nothing_in_the_way),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
