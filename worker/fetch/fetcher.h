/* worker/fetch/fetcher.h: gets a scene's blobs into the cache, and pins them there while they are needed.
 *
 * The cache is used on a thread of the fetcher's own, so that no disk, however slow, costs the worker a heartbeat.
 * Loop thread only. */
#pragma once

#include "worker/fetch/downloads.h"

/* Of files that were in the cache and then could not be read. More than this, and the disk is at fault. */
enum { FETCH_RETRIES_MAX = 3 };

struct fetcher;
struct scene_fetch;

enum fetch_state {
    FETCH_PENDING,
    FETCH_READY,
    FETCH_BAD_SCENE, /* the master cannot supply it, or it makes no sense */
    FETCH_BAD_CACHE, /* this machine's own trouble */
};

/* Borrows the cache and the events. The fetcher keeps the loop running while the disk has work. */
struct fetcher *fetcher_new(uv_loop_t *loop, struct cache *cache, const struct download_events *events, void *context);
/* Release every fetch, reset the downloads and let the loop run dry first. Run the loop once more afterwards. */
void fetcher_free(struct fetcher *fetcher);
struct downloads *fetcher_downloads(const struct fetcher *fetcher);

/* Counted: each call needs its fetch_release. */
struct scene_fetch *fetch_acquire(struct fetcher *fetcher, const struct blob_ref *manifest);
void fetch_release(struct scene_fetch *fetch);
/* Moves the fetch on as far as it can go. Call it again at each on_progress. Sets the error for a bad state. */
enum fetch_state fetch_advance(struct scene_fetch *fetch, struct rt_error *err);
/* Asks again for blobs that have left the cache since they were seen there. */
void fetch_recheck(struct scene_fetch *fetch);
