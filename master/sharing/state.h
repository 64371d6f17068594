/* master/sharing/state.h: what the planner's files share. */
#pragma once

#include "common/base/list.h"
#include "common/base/map.h"
#include "master/sharing/planner.h"

#include <sys/queue.h>

enum { BRANCH_COUNT = 2, AVOIDED_COUNT = 4 };
/* A scene that has left this many caches has probably left them all, so the planner forgets who had its blobs. */
enum { LACK_COUNT_MAX = 8 };

/* One worker's wait for one blob. */
struct seek {
    struct sharer *sharer;
    struct shared_blob *blob;
    struct sharer *source; /* NULL for the master */
    uint64_t serial;
    TAILQ_ENTRY(seek) of_sharer, of_blob, of_source;
};

TAILQ_HEAD(seek_queue, seek);

struct shared_blob {
    struct blob_ref ref;
    uint64_t *holders; /* a bit for each slot whose worker has it or seeks it */
    size_t word_count;
    struct seek_queue seeks; /* oldest first */
    unsigned root_count;     /* seeks that were sent to the master since there last were none */
    TAILQ_ENTRY(shared_blob) of_idle;
};

struct avoided_source {
    uint64_t id, until_ms;
};

struct sharer {
    struct sharer_traits traits;
    uint32_t slot;
    struct seek_queue seeks, served;
    struct rt_map seeks_by_blob;
    struct sharer *parent; /* the peer that it was last sent to, while it seeks anything */
    unsigned child_count, depth;

    /* As a source. */
    bool is_proven;
    bool is_lagging; /* between its last two reports */
    uint64_t accuser_id, doubted_until_ms, shunned_until_ms;

    /* As a seeker. */
    struct avoided_source avoided[AVOIDED_COUNT];
    unsigned avoided_count;
    unsigned failure_count, lack_count; /* of its sources, in a row */
    uint64_t isolated_until_ms;
    uint64_t received_bytes, reviewed_bytes, reviewed_ms, reported_ms, fed_ms;
    unsigned lag_count;        /* of reviews in a row at which it had got little */
    uint64_t settled_until_ms; /* before which mere slowness does not move it again */
    unsigned move_count;       /* since it last kept up */
};

struct planner {
    planner_on_source *on_source;
    struct rt_list slots; /* of sharers; NULL where one has left */
    size_t stale_slot_count, first_free_slot;
    uint8_t *slot_is_stale; /* blobs may still have its bit */
    size_t slot_capacity;
    struct rt_map blobs;            /* by blob_ref */
    TAILQ_HEAD(, shared_blob) idle; /* that nobody seeks, longest first */
    uint64_t last_serial;
    uint64_t best_bytes_per_s, best_ms; /* of any worker, lately */
};

static inline bool blob_is_held(const struct shared_blob *blob, uint32_t slot)
{
    return slot / 64 < blob->word_count && (blob->holders[slot / 64] >> (slot % 64) & 1);
}

static inline struct seek *seek_find(const struct sharer *sharer, const struct blob_ref *blob)
{
    return rt_map_get(&sharer->seeks_by_blob, blob, sizeof *blob);
}

/* choice.c. Both return NULL if no peer will do. */
struct sharer *choose_source(const struct planner *planner, const struct seek *seek, uint64_t now_ms);
struct sharer *choose_faster_source(const struct planner *planner, const struct seek *seek, uint64_t now_ms);

/* planner.c */
void blob_set_held(struct shared_blob *blob, uint32_t slot, bool is_held);
void seek_assign(struct planner *planner, struct seek *seek, struct sharer *source);
