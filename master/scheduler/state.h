/* master/scheduler/state.h: what the scheduler's own files share.
 *
 * A tile that is not done is either free, and then on its frame's stack, or held by at least one lease. */
#pragma once

#include "common/base/list.h"
#include "common/base/map.h"
#include "master/scheduler/scheduler.h"

#include <sys/queue.h>

enum {
    LEASES_LIVE_MAX = 4,
    LEASES_MAX = 2 * LEASES_LIVE_MAX, /* with those that are revoked and not yet ended */
    FIRST_FRAME_TICKS_MAX = 5,        /* for which workers wait for a job's first frame to open */
    LOSSES_MAX = 5,
    LOSSES_MAX_WITH_SURVIVORS = 12, /* while a worker that was there before the first loss has not had its try */
};

/* How long jobs of one priority run before the next has its turn. */
#define TURN_MS 200.0

TAILQ_HEAD(lease_queue, lease);

struct tile_state {
    bool done, stacked;
    uint8_t holder_count;
    uint8_t doubt_count; /* how often a lease of it was overdue */
};

/* Of whole workers, since a frame's latest tile. Ids of workers and leases rise with time, so they also tell when. */
struct losses {
    uint32_t count;
    uint64_t instance_ids[LOSSES_MAX_WITH_SURVIVORS];
    uint64_t first_id, latest_id; /* the scheduler's last id at the first and the latest loss */
};

struct scheduled_frame {
    void *owner;
    struct scheduled_job *job; /* NULL once complete or removed; the frame then lasts as long as its leases */
    struct frame_plan plan;
    bool denoises;
    struct tile_state *tiles;
    uint32_t *stack; /* the next free tile is on top; tiles that were done meanwhile are skipped */
    uint32_t stack_count, free_count, undone_count, coarse_left_count;
    struct lease_queue leases; /* oldest first */
    uint32_t live_lease_count;
    bool is_begun;      /* it has had a lease */
    uint64_t leased_ms; /* when it had its latest */
    struct losses losses;
};

struct strikes {
    uint32_t count;
    uint32_t unable_count;     /* since it last ended a lease of the job whole */
    uint64_t excused_until_ms; /* 0 unless it is excused */
};

/* What a job's tiles have cost, or its patches. */
struct tile_costs {
    double thread_ms, samples; /* recent sums */
    double thread_ms_max;
    uint64_t measured_count;
};

struct scheduled_job {
    void *owner;
    uint64_t id;
    int64_t priority;
    struct rt_list frames;     /* open ones, by index */
    struct rt_list denoisings; /* likewise; the counts below leave them out */
    uint32_t unopened_count, opening_count, unattended_count /* open frames with no live lease */;
    uint32_t opening_tick_count; /* for which its first frame has been opening */
    uint32_t last_tile_count;    /* of the frame opened last, as a guess at the unopened; 0 before the first */
    uint64_t free_count;         /* over its open frames, with coarse tiles */
    uint32_t unbegun_count;      /* of its open frames */
    struct lease_queue leases;   /* oldest first */
    uint32_t worker_count;

    double service_ms; /* farm time received, on the scheduler's virtual clock */
    uint64_t passed_over_serial;
    uint64_t waited_tick_count; /* since a worker was last at work on it */

    struct tile_costs costs[2]; /* of tracing and of denoising */
    double setup_ms;            /* what a change to one of its scenes takes a worker */
    double pose_ms;             /* and to another moment of the scene that it has; 0 until measured */

    struct strikes *strikes;
    struct rt_map strike_indices; /* by worker id */
    size_t strike_count, strike_capacity;
    uint32_t crash_barred_count;
    uint64_t hopeful_ms; /* when it last had a worker to try */
};

enum lease_kind {
    LEASE_PLAIN,
    LEASE_COARSE,
    LEASE_RACING, /* an idle worker's copy of another lease, which gives way to any other work */
};

struct lease {
    uint64_t id;
    enum lease_kind kind;
    struct scheduled_job *job; /* NULL once the job is removed */
    struct scheduled_frame *frame;
    struct scheduled_worker *worker;
    TAILQ_ENTRY(lease) job_entry, frame_entry;
    bool live;                        /* not revoked */
    bool holding;                     /* counted among its tiles' holders; a live lease that is not is overdue */
    bool changes_scene, changes_pose; /* at most one of them */
    uint32_t rival_count;
    uint64_t granted_ms;
    double charged_ms;
    uint32_t tile_count, delivered_count;
    uint32_t tiles[]; /* the delivered ones first */
};

struct scheduled_worker {
    void *owner;
    uint64_t id;
    uint32_t thread_count;
    bool can_denoise;
    struct lease *leases[LEASES_MAX]; /* oldest first */
    uint32_t lease_count, live_count;
    bool draining, stalled;
    bool fruitless;           /* since its last tile, it has been stuck, unable or overdue */
    uint32_t stuck_count;     /* likewise */
    struct worker_line *line; /* may be NULL */
    TAILQ_ENTRY(scheduled_worker) line_entry;

    uint64_t heard_ms, moved_ms, work_count;
    uint64_t started_ms;    /* when it began on its oldest lease */
    uint64_t rest_until_ms; /* 0 unless resting */
    uint64_t next_retry_ms; /* the latest time handed to a job that it was unable to take */

    uint64_t displaced_job_id;  /* whose tile it gave up, until it delivers one */
    uint64_t displacing_job_id; /* for whom */
    bool is_making_way;         /* its next lease is of that job, out of turn */
    uint64_t job_id;            /* of its latest lease */
    uint64_t scene_id, pose_id; /* of its latest that traces */
    double spent_ms, due_ms;    /* recent sums over its leases: tracing time, and the job's mean thread time for them */
    double idle_gap_ms;         /* what its leases lack to hide the round trip */
};

struct worker_line {
    TAILQ_HEAD(, scheduled_worker) workers;
    size_t count;
    size_t uncalled_count; /* at its front, since there was last new work */
};

struct waking {
    struct worker_line hungry;          /* to be offered work */
    struct worker_line idle, with_room; /* waiting for new work, without leases and with */
    bool is_unfinished, calls_all;
    uint64_t id_at_call; /* the scheduler's last id, which each grant raises */
};

struct scheduler {
    struct rt_list jobs;      /* by priority, then age */
    size_t reached_job_count; /* how far down the jobs a worker has had to look */
    struct rt_list workers, suspect_frames;
    struct waking waking;
    bool has_new_work, held;
    uint64_t thread_count, last_id, choice_serial, ticked_ms;
    double turn; /* the virtual clock, in whole turns */
    struct action *actions;
    size_t action_count, action_capacity, taken_action_count;
    struct scheduler_counts counts;
};

/* scheduler.c */
void push_action(struct scheduler *scheduler, struct action action);
/* The first jobs, which any worker may have been offered. */
size_t active_job_count(const struct scheduler *scheduler);

/* waking.c */
void waking_init(struct waking *waking);
/* Has scheduler_next_action look for work for it. */
void wake_worker(struct scheduler *scheduler, struct scheduled_worker *worker);
/* It has room for a lease and got none. */
void worker_await_work(struct scheduler *scheduler, struct scheduled_worker *worker);
void worker_leave_line(struct scheduled_worker *worker);
/* NULL once nobody is left to offer work to. */
struct scheduled_worker *take_hungry_worker(struct scheduler *scheduler);
void wake_those_left_out(struct scheduler *scheduler);

/* frames.c */
bool job_awaits_first_frame(const struct scheduled_job *job);
/* The first with a free patch, or NULL. */
struct scheduled_frame *job_free_denoising(const struct scheduled_job *job);
uint32_t frame_take_free_tile(struct scheduled_frame *frame);
void frame_hold_tile(struct scheduled_frame *frame, uint32_t tile_index);
/* Says whether the tile became free. */
bool frame_let_go_of_tile(struct scheduled_frame *frame, uint32_t tile_index);
void frame_finish_tile(struct scheduled_frame *frame, uint32_t tile_index);
void frame_count_live_lease(struct scheduled_frame *frame, int change);
/* Takes it out of its job. */
void frame_close(struct scheduler *scheduler, struct scheduled_frame *frame);
void frame_free_if_unused(struct scheduler *scheduler, struct scheduled_frame *frame);

/* leases.c */
void lease_grant(struct scheduler *scheduler, struct scheduled_worker *worker, struct scheduled_frame *frame,
                 enum lease_kind kind, const uint32_t *tiles, uint32_t tile_count, uint64_t now_ms);
void lease_revoke(struct scheduler *scheduler, struct scheduled_worker *worker, struct lease *lease, uint64_t now_ms);
/* Frees its tiles for others, while it goes on. Returns how many. */
uint32_t lease_let_go(struct scheduler *scheduler, struct lease *lease);
void lease_forget(struct scheduler *scheduler, struct scheduled_worker *worker, struct lease *lease, uint64_t now_ms);
/* The oldest that is live, of which there must be one. */
const struct lease *worker_current_lease(const struct scheduled_worker *worker);
bool worker_holds_lease_of(const struct scheduled_worker *worker, const struct scheduled_job *job);
void worker_revoke_all(struct scheduler *scheduler, struct scheduled_worker *worker, uint64_t now_ms);
/* How many of its tiles nobody has delivered. */
uint32_t lease_undone_count(const struct lease *lease);
struct lease_verdict lease_verdict_on(const struct lease *lease);

/* blame.c */
bool blame_may_try(const struct scheduled_job *job, const struct scheduled_worker *worker, bool denoises);
/* Whether the worker was unable to take the job the last time. Such a job waits for room, and displaces nothing. */
bool blame_doubts(const struct scheduled_job *job, const struct scheduled_worker *worker);
bool blame_bars(const struct scheduled_job *job, const struct scheduled_worker *worker);
/* Says whether the job has used up its tries. */
bool blame_job(const struct scheduler *scheduler, struct scheduled_job *job, const struct scheduled_worker *worker,
               bool denoises, enum lease_outcome outcome);
/* The worker was unable to take a lease of the job, and found that out in this long. */
void blame_excuse(struct scheduled_job *job, struct scheduled_worker *worker, uint64_t wasted_ms, uint64_t now_ms);
void blame_note_success(struct scheduled_job *job, const struct scheduled_worker *worker);
void blame_review(struct scheduler *scheduler, struct scheduled_job *job, uint64_t now_ms);

/* losses.c */
/* Whether a lease of the frame must wait until the worker has ended those that it holds. */
bool losses_keep_apart(const struct scheduled_worker *worker, const struct scheduled_frame *frame);
void losses_clear(struct scheduler *scheduler, struct scheduled_frame *frame);

/* cost.c */
/* Those that apply to the frame, which is or was the job's. */
const struct tile_costs *costs_of(const struct scheduled_job *job, const struct scheduled_frame *frame);
/* What the worker needs before it can begin on the frame, after its latest lease. */
double cost_switch_ms(const struct scheduled_worker *worker, const struct scheduled_frame *frame);
void cost_note_tile(struct scheduled_job *job, const struct scheduled_frame *frame, uint64_t thread_ns);
void cost_note_lease(struct scheduled_worker *worker, const struct lease *lease, const struct message_stages *stages,
                     uint64_t now_ms);
/* Wall time for each millisecond of mean thread time. */
double cost_pace(const struct scheduled_worker *worker);
/* 0 until one of the job's tiles has been measured. */
double cost_tile_ms(const struct scheduled_worker *worker, const struct scheduled_job *job,
                    const struct scheduled_frame *frame);
/* Of what is left of it, with any change of scene or pose. */
double cost_lease_ms(const struct scheduled_worker *worker, const struct lease *lease);
double cost_lease_target_ms(const struct scheduler *scheduler, const struct scheduled_worker *worker);

/* dispatch.c */
bool worker_is_available(const struct scheduled_worker *worker);
bool job_may_have_work(const struct scheduled_job *job, bool can_denoise);
void open_spare_frames(struct scheduler *scheduler, struct scheduled_job *job);
void dispatch_to_worker(struct scheduler *scheduler, struct scheduled_worker *worker, uint64_t now_ms);

/* displace.c */
void displace_for_small_job(struct scheduler *scheduler, uint64_t now_ms);

/* race.c */
void race_last_leases(struct scheduler *scheduler, uint64_t now_ms);
