#include "worker/cache/blob_cache.h"

#include "common/base/file.h"
#include "common/base/map.h"
#include "common/base/memory.h"
#include "common/base/random.h"
#include "worker/cache/eviction.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    FILE_COUNT_MAX = 65536, /* keeps a listing short: each file counts as at least this share of the size */
    SHARERS_MAX = 16,       /* a worker lists the folder again once it has filled this share of the room that it saw */
};

struct partial_file {
    char *name; /* NULL while there is none */
    int fd;
    struct hash hash;
    struct hasher *hasher;
    uint64_t written_bytes;
};

struct cache {
    struct cache_folder folder;
    struct rt_map pinned_scenes; /* copies of their hashes */
    struct partial_file partial;
    struct render_control progress;
    uint64_t bytes_max, seen_bytes, added_bytes;
};

static void evict_beyond(struct cache *cache, uint64_t trigger_bytes)
{
    struct eviction_plan plan = {trigger_bytes, cache->bytes_max / FILE_COUNT_MAX};
    cache->seen_bytes = eviction_run(&cache->folder, plan, &cache->progress);
    cache->added_bytes = 0;
}

struct cache *cache_open(const char *folder, bool is_named, uint64_t bytes_max, struct rt_error *err)
{
    struct cache *cache = rt_alloc(1, sizeof *cache);
    cache->bytes_max = bytes_max;
    if (!cache_folder_open(&cache->folder, folder, is_named, err)) {
        cache_close(cache);
        return NULL;
    }
    evict_beyond(cache, bytes_max);
    return cache;
}

void cache_close(struct cache *cache)
{
    if (!cache) {
        return;
    }
    cache_abandon_write(cache);
    size_t cursor = 0;
    for (struct hash *manifest; (manifest = rt_map_next(&cache->pinned_scenes, &cursor));) {
        free(manifest);
    }
    rt_map_release(&cache->pinned_scenes);
    cache_folder_close(&cache->folder);
    free(cache);
}

const char *cache_path(const struct cache *cache)
{
    return cache->folder.path;
}

uint64_t cache_work_count(const struct cache *cache)
{
    return cache->progress.work_count;
}

static bool reopen_if_replaced(struct cache *cache, struct rt_error *err)
{
    if (cache_folder_is_current(&cache->folder)) {
        return true;
    }
    if (!cache_folder_reopen(&cache->folder, err)) {
        return false;
    }
    size_t cursor = 0;
    for (const struct hash *manifest; (manifest = rt_map_next(&cache->pinned_scenes, &cursor));) {
        eviction_set_pinned(&cache->folder, PIN_SCENE, manifest, true);
    }
    return true;
}

bool cache_pin_scene(struct cache *cache, const struct hash *manifest, struct rt_error *err)
{
    if (!rt_map_get(&cache->pinned_scenes, manifest, sizeof *manifest)) {
        struct hash *copy = rt_alloc(1, sizeof *copy);
        *copy = *manifest;
        rt_map_put(&cache->pinned_scenes, manifest, sizeof *manifest, copy);
        eviction_set_pinned(&cache->folder, PIN_SCENE, manifest, true);
    }
    /* A blob on its way into a folder that has gone fails by itself. */
    return cache->partial.name || reopen_if_replaced(cache, err);
}

/* Not after each blob of a pinned scene: those are outside the size, and a listing each would take quadratic time. */
static void trim(struct cache *cache)
{
    if (cache->seen_bytes + cache->added_bytes * SHARERS_MAX > cache->bytes_max) {
        evict_beyond(cache, cache->bytes_max);
    }
}

void cache_unpin_scene(struct cache *cache, const struct hash *manifest)
{
    free(rt_map_get(&cache->pinned_scenes, manifest, sizeof *manifest));
    rt_map_remove(&cache->pinned_scenes, manifest, sizeof *manifest);
    eviction_set_pinned(&cache->folder, PIN_SCENE, manifest, false);
    trim(cache);
}

bool cache_has(struct cache *cache, const struct blob_ref *ref)
{
    int folder_fd = cache->folder.fd;
    struct hash_text name = hash_to_text(&ref->hash);
    struct stat status;
    render_control_step(&cache->progress);
    if (fstatat(folder_fd, name.text, &status, AT_SYMLINK_NOFOLLOW) != 0 || !S_ISREG(status.st_mode) ||
        (uint64_t)status.st_size != ref->size || faccessat(folder_fd, name.text, R_OK, 0) != 0) {
        return false;
    }
    if (status.st_mode & 077) {
        fchmodat(folder_fd, name.text, 0600, 0);
    }
    cache->seen_bytes = RT_MAX(cache->seen_bytes, ref->size);
    utimensat(folder_fd, name.text, NULL, AT_SYMLINK_NOFOLLOW);
    return true;
}

void cache_abandon_write(struct cache *cache)
{
    struct partial_file *partial = &cache->partial;
    if (!partial->name) {
        return;
    }
    if (partial->fd >= 0) {
        close(partial->fd);
    }
    unlinkat(cache->folder.fd, partial->name, 0);
    eviction_set_pinned(&cache->folder, PIN_PARTIAL_FILE, &partial->hash, false);
    hasher_free(partial->hasher);
    free(partial->name);
    *partial = (struct partial_file){0};
}

/* On a full disk, what nobody is using makes room for the next try. */
static bool fail_write(struct cache *cache, struct rt_error *err)
{
    bool is_full = errno == ENOSPC || errno == EDQUOT;
    rt_fail_errno(err, "cannot write to the cache %s", cache->folder.path);
    cache_abandon_write(cache);
    if (is_full) {
        evict_beyond(cache, 0);
    }
    return false;
}

static bool begin_write(struct cache *cache, const struct hash *hash, struct rt_error *err)
{
    if (!reopen_if_replaced(cache, err)) {
        return false;
    }
    eviction_set_pinned(&cache->folder, PIN_PARTIAL_FILE, hash, true);
    cache->partial = (struct partial_file){
        .name = rt_format("%s.%016" PRIx64 EVICTION_PARTIAL_SUFFIX, hash_to_text(hash).text, rt_random_u64()),
        .hash = *hash,
        .hasher = hasher_new()};
    cache->partial.fd = openat(cache->folder.fd, cache->partial.name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    return cache->partial.fd >= 0 || fail_write(cache, err);
}

static bool finish_write(struct cache *cache, const struct blob_ref *ref, struct rt_error *err)
{
    struct hash actual = hasher_finish(cache->partial.hasher);
    struct hash_text name = hash_to_text(&ref->hash);
    if (!hash_equal(&actual, &ref->hash)) {
        cache_abandon_write(cache);
        return rt_fail(err, RT_PROTOCOL, "the master's copy of blob %.12s is damaged", name.text);
    }
    if (renameat(cache->folder.fd, cache->partial.name, cache->folder.fd, name.text) != 0) {
        return fail_write(cache, err);
    }
    cache->added_bytes += RT_MAX(ref->size, cache->bytes_max / FILE_COUNT_MAX);
    cache_abandon_write(cache);
    if (!cache->pinned_scenes.count) {
        trim(cache);
    }
    return true;
}

bool cache_read(struct cache *cache, const struct hash *hash, uint64_t offset, void *out, size_t size)
{
    struct hash_text name = hash_to_text(hash);
    bool is_partial = cache->partial.name && hash_equal(&cache->partial.hash, hash);
    int fd = openat(cache->folder.fd, is_partial ? cache->partial.name : name.text,
                    O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOFOLLOW);
    if (fd < 0) {
        return false;
    }
    bool ok = lseek(fd, (off_t)offset, SEEK_SET) >= 0 && rt_read_all(fd, out, size);
    close(fd);
    return ok;
}

bool cache_write(struct cache *cache, const struct blob_ref *ref, const void *data, size_t size, struct rt_error *err)
{
    struct partial_file *partial = &cache->partial;
    render_control_step(&cache->progress);
    if (!partial->name && !begin_write(cache, &ref->hash, err)) {
        return false;
    }
    hasher_add(partial->hasher, data, size);
    if (!rt_write_all(partial->fd, data, size)) {
        return fail_write(cache, err);
    }
    partial->written_bytes += size;
    return partial->written_bytes < ref->size || finish_write(cache, ref, err);
}
