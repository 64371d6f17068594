/* master/sharing/planner.h: from whom each worker gets each blob. Pure: no I/O or clock.
 *
 * A worker passes a blob on while it still receives it, so those that want one form a tree with two branches at each
 * worker, and the master feeds the root. A worker keeps its source from blob to blob where it can.
 *
 * A worker takes its blobs one at a time, in the order in which it sought them. It is only ever sent to one that has
 * the blob or sought it earlier, so no workers wait for each other in a ring. */
#pragma once

#include "proto/messages/messages.h"

struct planner;
struct sharer;

struct sharer_traits {
    void *owner;
    uint64_t id;   /* not 0, and never used again */
    bool serves;   /* or else it only fetches */
    bool is_local; /* its address is loopback, which means nothing to workers elsewhere */
};

/* Names a source, or replaces it, from inside any call below. NULL is the master, which is never replaced. It must not
 * call the planner. */
typedef void planner_on_source(void *owner, const struct blob_ref *blob, void *source_owner);

struct planner *planner_new(planner_on_source *on_source);
/* Remove every sharer first. */
void planner_free(struct planner *planner);
struct sharer *planner_add(struct planner *planner, struct sharer_traits traits);
void planner_remove(struct planner *planner, struct sharer *sharer, uint64_t now_ms);

/* False if it seeks that blob already, or too many. */
bool planner_seek(struct planner *planner, struct sharer *sharer, const struct blob_ref *blob, uint64_t now_ms);
/* Ends a seek, with the blob or without. */
void planner_end_seek(struct planner *planner, struct sharer *sharer, const struct blob_ref *blob, bool has_blob,
                      uint64_t now_ms);
/* About once a second while it seeks anything: all the good bytes that it has received so far, from any source. */
void planner_progress(struct planner *planner, struct sharer *sharer, uint64_t received_bytes, uint64_t now_ms);
/* The source said that it lacks this blob or, with NULL, was unreachable, fell silent or sent wrong bytes. All that the
 * sharer was to get from it gets another source. */
void planner_source_failed(struct planner *planner, struct sharer *sharer, uint64_t source_id,
                           const struct blob_ref *lacked, uint64_t now_ms);
