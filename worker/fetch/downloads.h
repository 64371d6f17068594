/* worker/fetch/downloads.h: blobs on their way from the master, through the disk thread, into the cache.
 *
 * A blob that several scenes wait for is asked for once. Loop thread only. */
#pragma once

#include "proto/loop/work_queue.h"
#include "proto/messages/messages.h"
#include "worker/cache/blob_cache.h"

struct downloads;
struct blob_download;

struct download_events {
    void (*on_request)(void *context, const struct hash *blob);
    /* While the disk is behind, the caller should take nothing more from the master. */
    void (*on_backlog)(void *context, bool is_behind);
    /* Something that was waited for has ended, well or not. Never from inside a call. */
    void (*on_progress)(void *context);
};

/* Borrows all. The queue must have one thread, which alone uses the cache. */
struct downloads *downloads_new(struct work_queue *disk, struct cache *cache, const struct download_events *events,
                                void *context);
/* Reset them, and let the queue run dry, first. */
void downloads_free(struct downloads *downloads);
/* Takes FILE, CHUNK and NO_BLOB. False if the master broke the protocol. */
bool downloads_receive(struct downloads *downloads, const struct message *message, struct rt_error *err);
/* Forgets what was asked of a connection that has ended. Release every download first. */
void downloads_reset(struct downloads *downloads);

/* Counted: each call needs its download_release. */
struct blob_download *download_acquire(struct downloads *downloads, const struct blob_ref *ref);
void download_release(struct blob_download *download);
bool download_has_ended(const struct blob_download *download);
/* Of one that has ended; NULL if the blob is in the cache. RT_PROTOCOL means that the master cannot supply it. */
const struct rt_error *download_failure(const struct blob_download *download);
