/* worker/fetch/downloads.h: blobs on their way from the master or a peer, through the disk thread, into the cache.
 *
 * A blob that several scenes wait for is asked for once. Loop thread only. */
#pragma once

#include "worker/sharing/share_port.h"

struct downloads;
struct blob_download;

struct download_events {
    /* For the master. */
    void (*on_message)(void *context, const struct message *message);
    /* While the disk is behind, the caller should take nothing more from the master. */
    void (*on_backlog)(void *context, bool is_behind);
    /* Something that was waited for has ended, well or not. Never from inside a call. */
    void (*on_progress)(void *context);
};

/* Borrows all. The queue must have one thread, which alone uses the cache. */
struct downloads *downloads_new(uv_loop_t *loop, struct work_queue *disk, struct cache *cache,
                                const struct download_events *events, void *context);
/* Reset them, and let the queue run dry, first. */
void downloads_free(struct downloads *downloads);
/* Until the next reset, fetches from the peers that the master names, and serves them. Borrows the key. */
void downloads_share(struct downloads *downloads, const struct share_access *access);
/* Call it at each heartbeat. Returns a count that rises while a peer is waited for, which the master itself bounds. */
uint64_t downloads_tick(struct downloads *downloads);
/* Takes FILE, CHUNK, NO_BLOB, SOURCE and DIGESTS. False if the master broke the protocol. */
bool downloads_receive(struct downloads *downloads, const struct message *message, struct rt_error *err);
/* Forgets what was asked of a connection that has ended, and stops sharing. Release every download first. */
void downloads_reset(struct downloads *downloads);

/* Counted: each call needs its download_release. */
struct blob_download *download_acquire(struct downloads *downloads, const struct blob_ref *ref, bool may_share);
void download_release(struct blob_download *download);
bool download_has_ended(const struct blob_download *download);
/* Of one that has ended; NULL if the blob is in the cache. RT_PROTOCOL means that the master cannot supply it. */
const struct rt_error *download_failure(const struct blob_download *download);
