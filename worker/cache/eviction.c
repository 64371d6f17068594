#include "worker/cache/eviction.h"

#include "common/base/file.h"
#include "common/base/map.h"
#include "common/base/memory.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

/* Spares a download by another machine, whose pins do not reach us over NFS. */
enum { PARTIAL_AGE_S = 60 };

struct cached_file {
    struct blob_ref ref;
    uint64_t used_ns;
};

struct eviction {
    const struct cache_folder *folder;
    struct eviction_plan plan;
    struct render_control *progress;
    int fd; /* of its own, through which this process's pins show too */
    struct cached_file *files;
    size_t file_count, file_capacity;
    uint64_t total_bytes;
    struct rt_map pinned; /* by hash */
};

static struct flock pin_lock(enum pin_kind kind, const struct hash *hash, short type)
{
    uint64_t offset;
    memcpy(&offset, hash->bytes, sizeof offset);
    return (struct flock){
        .l_type = type, .l_whence = SEEK_SET, .l_start = (off_t)(offset >> 3 << 1 | kind), .l_len = 1};
}

void eviction_set_pinned(const struct cache_folder *folder, enum pin_kind kind, const struct hash *hash, bool pinned)
{
    struct flock lock = pin_lock(kind, hash, pinned ? F_RDLCK : F_UNLCK);
    fcntl(folder->fd, F_OFD_SETLK, &lock);
}

static bool is_pinned(const struct eviction *eviction, enum pin_kind kind, const struct hash *hash)
{
    struct flock lock = pin_lock(kind, hash, F_WRLCK);
    return fcntl(eviction->fd, F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
}

static uint64_t used_ns(const struct stat *status)
{
    return (uint64_t)status->st_mtim.tv_sec * 1000000000 + (uint64_t)status->st_mtim.tv_nsec;
}

static void inspect(struct eviction *eviction, const char *name)
{
    struct hash_text stem;
    snprintf(stem.text, sizeof stem.text, "%s", name);
    struct hash hash;
    struct stat status;
    if (!hash_from_text(&hash, stem.text) || fstatat(eviction->fd, name, &status, AT_SYMLINK_NOFOLLOW) != 0) {
        return;
    }
    if (!name[HASH_TEXT_BYTES - 1]) {
        eviction->files =
            rt_grow(eviction->files, &eviction->file_capacity, eviction->file_count + 1, sizeof *eviction->files);
        eviction->files[eviction->file_count++] =
            (struct cached_file){{hash, (uint64_t)status.st_size}, used_ns(&status)};
    } else if (strcmp(rt_path_extension(name), EVICTION_PARTIAL_SUFFIX) != 0) {
        return;
    } else if (time(NULL) - status.st_mtime > PARTIAL_AGE_S && !is_pinned(eviction, PIN_PARTIAL_FILE, &hash)) {
        unlinkat(eviction->fd, name, 0);
        return;
    }
    eviction->total_bytes += RT_MAX((uint64_t)status.st_size, eviction->plan.file_bytes_min);
}

static void note_pinned_scene(struct eviction *eviction, const struct blob_ref *manifest)
{
    struct blob_list blobs;
    struct rt_error ignored;
    blob_file_list(eviction->folder->path, manifest, &blobs, &ignored);
    *rt_map_entry(&eviction->pinned, &manifest->hash, HASH_BYTES) = 0;
    for (size_t index = 0; index < blobs.count; index++) {
        *rt_map_entry(&eviction->pinned, &blobs.refs[index].hash, HASH_BYTES) = 0;
    }
    free(blobs.refs);
}

/* One that has been used since it was listed is of a scene that was pinned too late to be seen. */
static void evict_unless_needed(struct eviction *eviction, const struct cached_file *file)
{
    struct hash_text name = hash_to_text(&file->ref.hash);
    struct stat status;
    if (rt_map_find(&eviction->pinned, &file->ref.hash, HASH_BYTES) != RT_NONE ||
        (fstatat(eviction->fd, name.text, &status, AT_SYMLINK_NOFOLLOW) == 0 && used_ns(&status) != file->used_ns)) {
        return;
    }
    unlinkat(eviction->fd, name.text, 0);
    eviction->total_bytes -= RT_MAX(file->ref.size, eviction->plan.file_bytes_min);
}

static int compare_by_use(const void *left, const void *right)
{
    const struct cached_file *a = left, *b = right;
    return (a->used_ns > b->used_ns) - (a->used_ns < b->used_ns);
}

static void evict(struct eviction *eviction)
{
    qsort(eviction->files, eviction->file_count, sizeof *eviction->files, compare_by_use);
    for (size_t index = 0; index < eviction->file_count; index++) {
        if (is_pinned(eviction, PIN_SCENE, &eviction->files[index].ref.hash)) {
            note_pinned_scene(eviction, &eviction->files[index].ref);
        }
    }
    uint64_t goal_bytes = eviction->plan.trigger_bytes - eviction->plan.trigger_bytes / 8;
    for (size_t index = 0; index < eviction->file_count && eviction->total_bytes > goal_bytes; index++) {
        evict_unless_needed(eviction, &eviction->files[index]);
        render_control_step(eviction->progress);
    }
    rt_map_release(&eviction->pinned);
}

uint64_t eviction_run(const struct cache_folder *folder, struct eviction_plan plan, struct render_control *progress)
{
    int fd = openat(folder->fd, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    DIR *listing = fd >= 0 ? fdopendir(fd) : NULL;
    if (!listing) {
        if (fd >= 0) {
            close(fd);
        }
        return 0;
    }
    struct eviction eviction = {.folder = folder, .plan = plan, .progress = progress, .fd = fd};
    for (const struct dirent *entry; (entry = readdir(listing));) {
        inspect(&eviction, entry->d_name);
        render_control_step(progress);
    }
    if (eviction.file_count && eviction.total_bytes > plan.trigger_bytes) {
        evict(&eviction);
    }
    free(eviction.files);
    closedir(listing);
    return eviction.total_bytes;
}
