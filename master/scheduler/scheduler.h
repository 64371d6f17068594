/* master/scheduler/scheduler.h: which worker renders which tile, and when to give up on one.
 *
 * Pure: no socket, file or clock. The caller reports events, each with the time, and then carries out what
 * scheduler_next_action gives until it gives nothing. Each tile is TILE_NEW exactly once. Any worker's result counts,
 * even from a revoked lease, because every worker computes the same bits.
 *
 * A job of higher priority goes first, and takes workers from lower ones in mid-lease. Jobs of one priority take turns
 * of equal farm time, oldest first. A worker chooses among the first SCHEDULER_ACTIVE_JOBS_MAX jobs in that order
 * that it is able to take.
 *
 * A frame's denoising is scheduled as a frame of its own, whose tiles are patches. Only a worker that can denoise gets
 * one, ahead of the job's tracing, and nothing more until it ends.
 *
 * An owner is the caller's own object, which the scheduler only hands back. */
#pragma once

#include "proto/messages/messages.h"

enum {
    SCHEDULER_TICK_MS = 100,
    SCHEDULER_SILENCE_MS = 6000, /* without any message, after which a worker's leases are revoked */
    SCHEDULER_STUCK_MS = 8000,   /* likewise, without progress */
    SCHEDULER_ACTIVE_JOBS_MAX = 256,
    SCHEDULER_DENOISINGS_MAX = 64, /* of one job; while so many wait, no more of its frames are opened */
};

struct scheduler;
struct scheduled_worker;
struct scheduled_job;
struct scheduled_frame;

struct frame_plan {
    uint64_t scene_id;     /* equal for frames of one scene */
    uint64_t pose_id;      /* equal for frames of one moment; 0 where nothing plays */
    uint32_t index;        /* in its job. Frames may be added in any order, and are begun in this one */
    uint32_t tile_count;   /* at least one is not done */
    uint32_t coarse_count; /* tiles of the coarse pass, which are numbered after the others and leased once, first */
    bool scattered;        /* leases tiles in a random order, not row by row */
    double tile_samples;   /* the mean */
    uint32_t tile_pixels;  /* of a whole one */
    size_t tile_bytes;
    const bool *done; /* for each tile; borrowed for the call */
};

enum action_kind {
    ACTION_GRANT,         /* worker, frame, lease_id, tiles, denoises */
    ACTION_REVOKE,        /* worker, lease_id */
    ACTION_OPEN_FRAME,    /* job: answer with scheduler_add_frame or scheduler_skip_frame, in your own time */
    ACTION_RELEASE_FRAME, /* frame: the scheduler will not name it again */
    ACTION_REPORT_SILENT, /* worker: its leases are being revoked */
    ACTION_REPORT_STUCK,  /* likewise */
};

struct action {
    enum action_kind kind;
    void *worker, *job, *frame; /* owners */
    uint64_t lease_id;
    const uint32_t *tiles; /* valid until the next call to the scheduler */
    uint32_t tile_count;
    bool denoises;
};

struct scheduler *scheduler_new(void);
/* Remove every worker and job, and take the actions that follow, first. */
void scheduler_free(struct scheduler *scheduler);
bool scheduler_next_action(struct scheduler *scheduler, uint64_t now_ms, struct action *out);
/* Call every SCHEDULER_TICK_MS. A long gap between ticks is taken for the caller's own sleep, and blames no worker. */
void scheduler_tick(struct scheduler *scheduler, uint64_t now_ms);
/* While held, nothing is granted. */
void scheduler_set_held(struct scheduler *scheduler, bool held);

/* A lower id is older. */
struct scheduled_job *scheduler_add_job(struct scheduler *scheduler, void *owner, uint64_t id, int64_t priority,
                                        uint32_t unfinished_frame_count);
/* Revokes its leases and releases its frames. Frames that it has asked for must not be added any more. */
void scheduler_remove_job(struct scheduler *scheduler, struct scheduled_job *job, uint64_t now_ms);
void scheduler_set_priority(struct scheduler *scheduler, struct scheduled_job *job, int64_t priority);
void scheduler_add_frame(struct scheduler *scheduler, struct scheduled_job *job, void *owner,
                         const struct frame_plan *plan);
/* For a frame that has all its tiles. The owner gets one more ACTION_RELEASE_FRAME. */
void scheduler_add_denoising(struct scheduler *scheduler, struct scheduled_job *job, void *owner,
                             const struct frame_plan *plan);
/* Takes back one that has not ended, and revokes its leases. */
void scheduler_remove_denoising(struct scheduler *scheduler, struct scheduled_job *job, const void *owner,
                                uint64_t now_ms);
/* Answers ACTION_OPEN_FRAME for a frame that turns out to need no tiles. */
void scheduler_skip_frame(struct scheduler *scheduler, struct scheduled_job *job);
/* One of the job's complete frames needs tiles after all, so ACTION_OPEN_FRAME will come once more. */
void scheduler_expect_frame(struct scheduler *scheduler, struct scheduled_job *job);

struct scheduled_worker *scheduler_add_worker(struct scheduler *scheduler, void *owner, uint32_t thread_count,
                                              bool can_denoise, uint64_t now_ms);
/* Its tiles go to others, and no job is blamed. */
void scheduler_remove_worker(struct scheduler *scheduler, struct scheduled_worker *worker, uint64_t now_ms);
/* A draining worker finishes its leases and gets no more. */
void scheduler_set_draining(struct scheduler *scheduler, struct scheduled_worker *worker, bool draining);
void scheduler_heartbeat(struct scheduler *scheduler, struct scheduled_worker *worker, uint64_t work_count,
                         uint64_t now_ms);

enum tile_verdict {
    TILE_NEW,
    TILE_LAST,      /* new, and it completes its frame */
    TILE_DUPLICATE, /* another lease delivered it first */
    TILE_COARSE,
    TILE_UNWANTED, /* its job was removed */
};

/* The frame's owner, if the worker owes this tile under this lease; or else NULL. A worker counts the tiles of a coarse
 * pass from 0, so this renumbers them. */
void *scheduler_find_owed_tile(const struct scheduled_worker *worker, uint64_t lease_id, uint32_t *tile_index);
/* Likewise, if the worker owes a patch under this lease; and which. */
void *scheduler_find_owed_patch(const struct scheduled_worker *worker, uint64_t lease_id, uint32_t *patch_index);
/* Only for a tile or a patch that was found so. */
enum tile_verdict scheduler_tile(struct scheduler *scheduler, struct scheduled_worker *worker,
                                 const struct message_tile *tile, uint64_t now_ms);

struct lease_verdict {
    void *frame;         /* its owner, or NULL if the worker had no such lease */
    uint32_t tile_index; /* the first that it did not deliver, or else its last */
    bool denoises;       /* so that is a patch */
    bool job_fails;      /* the job has used up its tries: remove it */
};

struct lease_verdict scheduler_lease_end(struct scheduler *scheduler, struct scheduled_worker *worker,
                                         const struct message_lease_end *end, uint64_t now_ms);

/* For a worker that has gone without a word, before scheduler_remove_worker. The phase is that of its last heartbeat.
 * A frame that keeps taking workers with it fails its job. */
struct lease_verdict scheduler_blame_loss(struct scheduler *scheduler, struct scheduled_worker *worker,
                                          uint64_t instance_id, enum worker_phase phase, uint64_t now_ms);
/* That process has connected, so if it was taken for lost, only its connection was. */
void scheduler_forgive_loss(struct scheduler *scheduler, uint64_t instance_id);

struct worker_view {
    bool stalled;
    void *frame;              /* the owner of what it works on, or NULL */
    uint32_t owed_tile_count; /* over leases that are not revoked */
};

struct scheduler_counts {
    uint64_t tiles_requeued, tiles_raced;
};

struct worker_view scheduler_view_worker(const struct scheduled_worker *worker);
/* Calls back for each tile that the worker owes under a lease that is not revoked, less coarse ones and patches. */
void scheduler_each_owed_tile(const struct scheduled_worker *worker,
                              void (*on_tile)(void *context, void *frame, uint32_t tile_index), void *context);
/* How many workers hold leases of the job. */
uint32_t scheduler_job_worker_count(const struct scheduled_job *job);
struct scheduler_counts scheduler_counts(const struct scheduler *scheduler);
