/* worker/cache/cache.h: blobs on this machine's disk, each a file named by its hash.
 *
 * Any number of workers may share a folder. A file appears by rename once it is whole, and is checked against its name
 * whenever it is read, so nothing needs syncing, and anyone may delete anything at any time. Over its size, the cache
 * drops the files used longest ago, but never one that some worker has pinned. It leaves other names alone. */
#pragma once

#include "proto/bundle/bundle.h"
#include "worker/render/control.h"

struct cache;

/* One blob on its way in. A zeroed one is inactive. */
struct cache_download {
    struct blob_ref ref;
    struct hasher *hasher;
    char *path;
    int fd;
};

/* Writes a private folder's name, and makes it. It is under /var/tmp, since home is often on the network. */
bool cache_default_folder(char *out, size_t capacity, struct rt_error *err);

struct cache *cache_open(const char *folder, uint64_t bytes_max, struct rt_error *err);
void cache_close(struct cache *cache);
const char *cache_folder(const struct cache *cache);

/* Pins are not counted, and end with the process. */
void cache_set_pinned(struct cache *cache, const struct hash *hash, bool pinned);
/* Whether a readable file of the right size is there. Counts as a use. */
bool cache_has(struct cache *cache, const struct blob_ref *ref);
/* Cheap unless the cache may be over its size. */
void cache_trim(struct cache *cache);

/* Pin the blob first. Any failure ends the download. RT_PROTOCOL means that the bytes do not match the hash. */
bool cache_download_begin(struct cache *cache, struct cache_download *download, const struct blob_ref *ref,
                          struct rt_error *err);
bool cache_download_add(struct cache *cache, struct cache_download *download, const void *data, size_t size,
                        struct rt_error *err);
bool cache_download_finish(struct cache *cache, struct cache_download *download, struct rt_error *err);
void cache_download_abandon(struct cache_download *download);

/* Any process or thread. Fails with RT_NOT_FOUND; with RT_INVALID, after deleting a damaged file; or RT_CANCELLED. */
bool cache_read(const char *folder, const struct blob_ref *ref, struct render_control *control, struct rt_buffer *out,
                struct rt_error *err);
