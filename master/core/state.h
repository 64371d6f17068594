/* master/core/state.h: what all layers of the master share. master/master.h says how they stand on each other.
 *
 * It belongs to the loop. Other threads touch only what a task hands them, and the store. */
#pragma once

#include "common/base/map.h"
#include "master/core/film_queue.h"
#include "master/core/journal.h"
#include "master/core/metrics.h"
#include "master/scheduler/scheduler.h"
#include "proto/net/switchboard.h"

enum { MASTER_CHECKED_BLOB_COUNT = 256 };

struct master;
struct job;
struct open_frame;

/* What lower layers tell those above them. */
struct master_events {
    void (*on_job_changed)(struct master *master, const struct job *job); /* its state, or its finished images */
    void (*on_job_unscheduled)(struct job *job);
    void (*on_frame_complete)(struct open_frame *frame); /* it has all its tiles */
};

struct master_options {
    const char *state_folder;
    const struct key *key; /* may be NULL */
    struct address listen;
    bool insecure;
    struct memory_plan memory;
    int64_t retention_s; /* how long ended jobs are kept; -1 for ever */
    uint64_t client_timeout_ms;
};

struct checked_blob {
    struct hash hash;
    uint64_t checked_ms;
};

struct master {
    uv_loop_t *loop;
    struct master_options options;
    struct master_events events;
    struct store *store;
    struct message_welcome identity;
    struct scheduler *scheduler;
    struct planner *planner;
    struct journal journal;
    struct film_queue films;
    struct work_queue *store_queue, *spool_queue, *view_queue, *check_queue; /* one thread each */
    struct work_queue *file_queue;
    struct switchboard *switchboard;
    struct address_text address; /* as others should dial it */
    uv_timer_t ticker;
    uv_prepare_t dispatcher;
    uint64_t checkpoint_ms, swept_ms;
    bool stopping;

    struct rt_list jobs;   /* by id */
    struct rt_list frames; /* all that are in memory */
    struct rt_list peers, workers, clients;
    struct rt_map workers_by_instance;
    struct rt_list drained_names;
    size_t peer_count_max;
    uint64_t last_worker_id, last_upload_serial;
    uint64_t tail_bytes, preview_bytes;
    struct checked_blob checked_blobs[MASTER_CHECKED_BLOB_COUNT]; /* large ones that lately matched their hashes */
    struct rt_map digest_lists;                                   /* by blob_ref */
    size_t digest_bytes;

    struct lut_set *last_luts; /* the store queue's */

    struct disk_watch disk;
    uint64_t refusal_second, refusal_count;
    struct master_metrics metrics; /* those that are counted as things happen */
};

static inline uint64_t master_now_ms(const struct master *master)
{
    return uv_now(master->loop);
}
