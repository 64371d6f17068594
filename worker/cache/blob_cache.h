/* worker/cache/blob_cache.h: blobs on this machine's disk, each a file named by its hash that only this user can read.
 *
 * Any number of the user's workers may share a folder. A file appears by rename once it is whole, and is checked
 * against its name whenever it is read, so nothing needs syncing, and anyone may delete anything at any time. Over its
 * size, the cache drops the files used longest ago, but none of a scene that some worker has pinned. It leaves other
 * names alone.
 *
 * Every call may wait for the disk. One thread at a time, except for cache_work_count. */
#pragma once

#include "worker/cache/blob_file.h"

struct cache;

/* is_named says that the folder is the user's choice, and so need not be the user's own. */
struct cache *cache_open(const char *folder, bool is_named, uint64_t bytes_max, struct rt_error *err);
/* Abandons a write, and ends all pins. */
void cache_close(struct cache *cache);
const char *cache_path(const struct cache *cache);
/* Rises with each file that is looked at, and each piece that is written. */
uint64_t cache_work_count(const struct cache *cache);

/* Keeps the manifest, and all that it lists, whether they are there yet or not. Pins are not counted. Fails if the
 * folder has gone and cannot be had again. */
bool cache_pin_scene(struct cache *cache, const struct hash *manifest, struct rt_error *err);
/* Also brings the cache back to its size. */
void cache_unpin_scene(struct cache *cache, const struct hash *manifest);
/* Whether a readable file of the right size is there. Counts as a use. */
bool cache_has(struct cache *cache, const struct blob_ref *ref);

/* Adds the next piece of a blob, one blob at a time. The piece that makes up its size puts it in place. A failure
 * abandons the blob; RT_PROTOCOL means that the bytes do not match the hash. */
bool cache_write(struct cache *cache, const struct blob_ref *ref, const void *data, size_t size, struct rt_error *err);
void cache_abandon_write(struct cache *cache);
/* Part of a blob, which may be the one that is being written. It is not checked. */
bool cache_read(struct cache *cache, const struct hash *hash, uint64_t offset, void *out, size_t size);
