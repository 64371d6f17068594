#include "worker/cache/cache.h"

#include "common/base/file.h"
#include "common/base/memory.h"
#include "common/base/random.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum {
    FILE_COUNT_MAX = 65536, /* keeps a scan short: each file counts as at least this share of the size */
    SHARERS_MAX = 16,       /* a worker scans again once it has filled this share of the room that it last saw */
    PARTIAL_AGE_S = 60,     /* spares a download by another machine, whose pins do not reach us over NFS */
    READ_STEP_BYTES = 256 << 10,
};
static const char PARTIAL_SUFFIX[] = ".part";

struct cache {
    char *folder;
    int folder_fd; /* holds the pins */
    uint64_t bytes_max, scanned_bytes, added_bytes;
};

struct cached_file {
    struct hash hash;
    uint64_t charged_bytes, used_ns;
};

bool cache_default_folder(char *out, size_t capacity, struct rt_error *err)
{
    snprintf(out, capacity, "/var/tmp/rtfarm-cache-%u", (unsigned)geteuid());
    struct stat status;
    if ((mkdir(out, 0700) != 0 && errno != EEXIST) || lstat(out, &status) != 0) {
        return rt_fail_errno(err, "cannot make the cache (name another with --cache): %s", out);
    }
    return (S_ISDIR(status.st_mode) && status.st_uid == geteuid()) ||
           rt_fail(err, RT_IO, "%s is not a folder of this user: name another cache with --cache", out);
}

static char *blob_path(const char *folder, const struct hash *hash)
{
    return rt_format("%s/%s", folder, hash_to_text(hash).text);
}

/* A pin is a shared lock on one byte of the folder, at an offset taken from the hash. That needs one descriptor
 * however many blobs are pinned, and the kernel lifts it when its holder dies. */
static struct flock pin_lock(const struct hash *hash, short type)
{
    uint64_t offset;
    memcpy(&offset, hash->bytes, sizeof offset);
    return (struct flock){.l_type = type, .l_whence = SEEK_SET, .l_start = (off_t)(offset >> 2), .l_len = 1};
}

void cache_set_pinned(struct cache *cache, const struct hash *hash, bool pinned)
{
    struct flock lock = pin_lock(hash, pinned ? F_RDLCK : F_UNLCK);
    fcntl(cache->folder_fd, F_OFD_SETLK, &lock);
}

/* Asked through a descriptor of its own, so this process's pins count too. */
static bool is_pinned(DIR *listing, const struct hash *hash)
{
    struct flock lock = pin_lock(hash, F_WRLCK);
    return fcntl(dirfd(listing), F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
}

static uint64_t charge(const struct cache *cache, uint64_t size)
{
    return RT_MAX(size, cache->bytes_max / FILE_COUNT_MAX);
}

/* Counts one name. Returns true for a whole blob, and deletes what a dead worker left of a partial one. */
static bool inspect(struct cache *cache, DIR *listing, const char *name, struct cached_file *out)
{
    struct hash_text stem;
    snprintf(stem.text, sizeof stem.text, "%s", name);
    struct stat status;
    if (!hash_from_text(&out->hash, stem.text) || fstatat(dirfd(listing), name, &status, AT_SYMLINK_NOFOLLOW) != 0) {
        return false;
    }
    bool is_whole = !name[HASH_TEXT_BYTES - 1];
    if (!is_whole && strcmp(rt_path_extension(name), PARTIAL_SUFFIX) != 0) {
        return false;
    }
    if (!is_whole && time(NULL) - status.st_mtime > PARTIAL_AGE_S && !is_pinned(listing, &out->hash)) {
        unlinkat(dirfd(listing), name, 0);
        return false;
    }
    out->charged_bytes = charge(cache, (uint64_t)status.st_size);
    out->used_ns = (uint64_t)status.st_mtim.tv_sec * 1000000000 + (uint64_t)status.st_mtim.tv_nsec;
    cache->scanned_bytes += out->charged_bytes;
    return is_whole;
}

static int compare_by_use(const void *left, const void *right)
{
    const struct cached_file *a = left, *b = right;
    return (a->used_ns > b->used_ns) - (a->used_ns < b->used_ns);
}

/* If more than trigger_bytes are there, goes well below that, so that the next scan is some way off. */
static void scan(struct cache *cache, uint64_t trigger_bytes)
{
    DIR *listing = opendir(cache->folder);
    if (!listing) {
        return;
    }
    cache->scanned_bytes = cache->added_bytes = 0;
    size_t count = 0, capacity = 0;
    struct cached_file *files = rt_grow(NULL, &capacity, 1, sizeof *files);
    for (const struct dirent *entry; (entry = readdir(listing));) {
        files = rt_grow(files, &capacity, count + 1, sizeof *files);
        count += inspect(cache, listing, entry->d_name, &files[count]);
    }
    if (cache->scanned_bytes > trigger_bytes) {
        qsort(files, count, sizeof *files, compare_by_use);
        for (size_t index = 0; index < count && cache->scanned_bytes > trigger_bytes - trigger_bytes / 8; index++) {
            if (!is_pinned(listing, &files[index].hash)) {
                unlinkat(dirfd(listing), hash_to_text(&files[index].hash).text, 0);
                cache->scanned_bytes -= files[index].charged_bytes;
            }
        }
    }
    free(files);
    closedir(listing);
}

void cache_trim(struct cache *cache)
{
    if (cache->scanned_bytes + cache->added_bytes * SHARERS_MAX > cache->bytes_max) {
        scan(cache, cache->bytes_max);
    }
}

/* Also after someone has removed the folder. */
static bool open_folder(struct cache *cache, struct rt_error *err)
{
    struct stat held, named;
    if (cache->folder_fd >= 0 && fstat(cache->folder_fd, &held) == 0 && stat(cache->folder, &named) == 0 &&
        held.st_ino == named.st_ino) {
        return true;
    }
    if (!rt_make_folder(cache->folder, 0700, err)) {
        return false;
    }
    int fd = access(cache->folder, W_OK) == 0 ? open(cache->folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC) : -1;
    if (fd < 0) {
        return rt_fail_errno(err, "%s", cache->folder);
    }
    if (cache->folder_fd >= 0) {
        close(cache->folder_fd);
    }
    cache->folder_fd = fd;
    return true;
}

struct cache *cache_open(const char *folder, uint64_t bytes_max, struct rt_error *err)
{
    struct cache *cache = rt_alloc(1, sizeof *cache);
    *cache = (struct cache){.folder = rt_strdup(folder), .folder_fd = -1, .bytes_max = bytes_max};
    if (!open_folder(cache, err)) {
        rt_wrap(err, "cannot use the cache");
        cache_close(cache);
        return NULL;
    }
    scan(cache, bytes_max);
    return cache;
}

void cache_close(struct cache *cache)
{
    if (cache) {
        if (cache->folder_fd >= 0) {
            close(cache->folder_fd);
        }
        free(cache->folder);
        free(cache);
    }
}

const char *cache_folder(const struct cache *cache)
{
    return cache->folder;
}

bool cache_has(struct cache *cache, const struct blob_ref *ref)
{
    char *path = blob_path(cache->folder, &ref->hash);
    struct stat status;
    bool found = stat(path, &status) == 0 && S_ISREG(status.st_mode) && (uint64_t)status.st_size == ref->size &&
                 access(path, R_OK) == 0;
    if (found) {
        utimensat(AT_FDCWD, path, NULL, 0);
    }
    free(path);
    return found;
}

void cache_download_abandon(struct cache_download *download)
{
    if (download->path) {
        if (download->fd >= 0) {
            close(download->fd);
        }
        unlink(download->path);
        free(download->path);
        hasher_free(download->hasher);
    }
    *download = (struct cache_download){0};
}

/* On a full disk, what nobody is using makes room for the next try. */
static bool fail_download(struct cache *cache, struct cache_download *download, struct rt_error *err)
{
    bool is_full = errno == ENOSPC || errno == EDQUOT;
    rt_fail_errno(err, "cannot write to the cache %s", cache->folder);
    cache_download_abandon(download);
    if (is_full) {
        scan(cache, 0);
    }
    return false;
}

bool cache_download_begin(struct cache *cache, struct cache_download *download, const struct blob_ref *ref,
                          struct rt_error *err)
{
    if (!open_folder(cache, err)) {
        return false;
    }
    cache_set_pinned(cache, &ref->hash, true); /* again, in case the folder is a new one */
    *download = (struct cache_download){
        .ref = *ref,
        .hasher = hasher_new(),
        .path = rt_format("%s/%s.%016" PRIx64 "%s", cache->folder, hash_to_text(&ref->hash).text, rt_random_u64(),
                          PARTIAL_SUFFIX),
    };
    download->fd = open(download->path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    return download->fd >= 0 || fail_download(cache, download, err);
}

bool cache_download_add(struct cache *cache, struct cache_download *download, const void *data, size_t size,
                        struct rt_error *err)
{
    hasher_add(download->hasher, data, size);
    return rt_write_all(download->fd, data, size) || fail_download(cache, download, err);
}

bool cache_download_finish(struct cache *cache, struct cache_download *download, struct rt_error *err)
{
    struct hash hash = hasher_finish(download->hasher);
    if (!hash_equal(&hash, &download->ref.hash)) {
        rt_fail(err, RT_PROTOCOL, "the master's copy of blob %.12s is damaged", hash_to_text(&download->ref.hash).text);
        cache_download_abandon(download);
        return false;
    }
    char *path = blob_path(cache->folder, &hash);
    bool ok = rename(download->path, path) == 0 || fail_download(cache, download, err);
    free(path);
    if (ok) {
        cache->added_bytes += charge(cache, download->ref.size);
        cache_download_abandon(download);
        cache_trim(cache);
    }
    return ok;
}

/* In steps, so that a long read shows progress, can be cancelled, and is hashed while still in the CPU's cache. */
static bool read_checked(int fd, const struct blob_ref *ref, struct render_control *control, struct rt_buffer *out,
                         struct rt_error *err)
{
    struct stat status;
    bool whole = fstat(fd, &status) == 0 && (uint64_t)status.st_size == ref->size, wanted = true;
    rt_buffer_release(out);
    if (whole) {
        *out = (struct rt_buffer){.data = rt_alloc_bulk(ref->size + 1, 1), .capacity = ref->size + 1};
    }
    struct hasher *hasher = hasher_new();
    while (whole && wanted && out->size < ref->size) {
        size_t size = RT_MIN(ref->size - out->size, READ_STEP_BYTES);
        uint8_t *piece = rt_buffer_extend(out, size);
        whole = rt_read_all(fd, piece, size);
        hasher_add(hasher, piece, whole ? size : 0);
        wanted = render_control_step(control);
    }
    struct hash hash = hasher_finish(hasher);
    hasher_free(hasher);
    if (!wanted) {
        return rt_fail(err, RT_CANCELLED, "cancelled");
    }
    return hash_equal(&hash, &ref->hash) || rt_fail(err, RT_INVALID, "is damaged");
}

bool cache_read(const char *folder, const struct blob_ref *ref, struct render_control *control, struct rt_buffer *out,
                struct rt_error *err)
{
    char *path = blob_path(folder, &ref->hash);
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    bool ok = fd >= 0 && read_checked(fd, ref, control, out, err);
    if (fd < 0) {
        rt_fail_errno(err, "%s", path);
        err->code = RT_NOT_FOUND;
    } else {
        close(fd);
        if (!ok && err->code == RT_INVALID) {
            unlink(path);
            rt_wrap(err, "%s", path);
        }
    }
    free(path);
    return ok;
}
