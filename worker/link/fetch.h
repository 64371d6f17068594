/* worker/link/fetch.h: gets a scene's blobs from the master into the cache, and pins them there while they are needed.
 *
 * A blob that several scenes need is asked for once. Loop thread only. */
#pragma once

#include "proto/messages/messages.h"
#include "worker/cache/cache.h"

/* Of files that were in the cache and then could not be read. More than this, and the disk is at fault. */
enum { FETCH_RETRIES_MAX = 3 };

struct fetcher;
struct fetch;

enum fetch_state {
    FETCH_PENDING,
    FETCH_READY,
    FETCH_BAD_SCENE, /* the master cannot supply it, or it makes no sense */
    FETCH_BAD_CACHE, /* this machine's own trouble */
};

/* Borrows the cache. */
struct fetcher *fetcher_new(struct cache *cache, void (*send)(void *context, const struct message *message),
                            void *context);
/* Release every fetch first. */
void fetcher_free(struct fetcher *fetcher);
/* Takes FILE, CHUNK and NO_BLOB. False if the master broke the protocol. */
bool fetcher_receive(struct fetcher *fetcher, const struct message *message, struct rt_error *err);
/* Forgets what was asked of a connection that has ended. Release every fetch first. */
void fetcher_reset(struct fetcher *fetcher);
uint64_t fetcher_bytes_received(const struct fetcher *fetcher);

/* Counted: each call needs its fetch_release. */
struct fetch *fetch_acquire(struct fetcher *fetcher, const struct blob_ref *manifest);
void fetch_release(struct fetch *fetch);
/* Moves the fetch on as far as it can go. Call it again after each fetcher_receive. Sets the error for a bad state. */
enum fetch_state fetch_advance(struct fetch *fetch, struct rt_error *err);
/* Asks again for blobs that have left the cache since they were seen there. */
void fetch_recheck(struct fetch *fetch);
