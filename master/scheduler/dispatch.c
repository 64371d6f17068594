/* A worker's next lease: of which job, of which frame, and how large. */
#include "master/scheduler/state.h"

#include "common/base/memory.h"

#include <math.h>

enum { LEASE_BYTES_MAX = 16 << 20, SPARE_FRAMES_MAX = 64, PIXELS_PER_THREAD_MIN = 4 };

/* A worker changes job only to stay for this many times what the change takes. */
#define JOB_STAY_FACTOR 8.0
/* It joins others on a frame only for a share of this many times its setup or pose, and of at least this long. */
#define FRAME_JOIN_FACTOR 100.0
#define FRAME_JOIN_MIN_MS 250.0
/* Of the setup. A pose is measured only when a worker changes frame, which too high a guess would put off. */
#define UNMEASURED_POSE_SHARE 0.05

bool worker_is_available(const struct scheduled_worker *worker)
{
    return !worker->draining && !worker->stalled && worker->rest_until_ms == 0 && worker->lease_count < LEASES_MAX;
}

static bool has_work(const struct scheduled_frame *frame)
{
    return frame->free_count + frame->coarse_left_count > 0;
}

static bool is_worth_joining(const struct scheduled_worker *worker, const struct scheduled_frame *frame)
{
    double left_ms = frame->free_count * cost_tile_ms(worker, frame->job, frame);
    double share_ms = left_ms / (1 + frame->live_lease_count / 2.0);
    /* An animated scene is set up once, whichever frame the worker takes. */
    double guess_ms = frame->job->setup_ms * (frame->plan.pose_id != 0 ? UNMEASURED_POSE_SHARE : 1);
    double entry_ms = frame->job->pose_ms > 0 ? frame->job->pose_ms : guess_ms;
    return share_ms >= fmax(FRAME_JOIN_FACTOR * entry_ms, FRAME_JOIN_MIN_MS);
}

/* Those at work on it would run out of tiles before this worker had its pose, unless they have stopped taking any. */
static bool is_too_late_for(const struct scheduler *scheduler, const struct scheduled_worker *worker,
                            const struct scheduled_frame *frame)
{
    double left_ms = frame->free_count * cost_tile_ms(worker, frame->job, frame);
    double quiet_ms = (double)scheduler->ticked_ms - (double)frame->leased_ms;
    return left_ms < frame->job->pose_ms && quiet_ms < 2 * frame->job->pose_ms;
}

/* Its latest lease's, if that still has work. */
static struct scheduled_frame *frame_in_hand(const struct scheduled_worker *worker, const struct scheduled_job *job)
{
    struct scheduled_frame *latest = worker->lease_count > 0 ? worker->leases[worker->lease_count - 1]->frame : NULL;
    return latest && latest->job == job && !latest->denoises && has_work(latest) ? latest : NULL;
}

/* A short frame that the worker has posed comes first: another worker would pose it again. */
static struct scheduled_frame *choose_denoising(const struct scheduled_worker *worker, const struct scheduled_job *job)
{
    const struct scheduled_frame *in_hand = frame_in_hand(worker, job);
    bool stays = in_hand && job->pose_ms > 0 && !is_worth_joining(worker, in_hand);
    return worker->can_denoise && !stays ? job_free_denoising(job) : NULL;
}

/* One that opened late, after a later frame was begun. It must not wait for the whole of that. */
static struct scheduled_frame *find_overtaken_frame(const struct scheduled_job *job)
{
    /* As a rule all that are unbegun stand last, so look from there. */
    struct scheduled_frame *overtaken = NULL;
    bool is_behind_begun = false;
    for (size_t index = job->frames.count, left_count = job->unbegun_count; left_count > 0;) {
        struct scheduled_frame *frame = job->frames.items[--index];
        is_behind_begun |= frame->is_begun;
        left_count -= !frame->is_begun;
        overtaken = is_behind_begun && !frame->is_begun ? frame : overtaken;
    }
    return overtaken;
}

/* Until costs are known, each worker poses a frame of its own. If they prove long, the earliest should end first. */
static struct scheduled_frame *find_long_posed_frame(const struct scheduled_worker *worker,
                                                     const struct scheduled_job *job)
{
    for (size_t index = 0; index < job->frames.count; index++) {
        struct scheduled_frame *frame = job->frames.items[index];
        if (frame->plan.pose_id == 0 || frame->plan.pose_id == worker->pose_id) {
            break;
        }
        if (has_work(frame) && is_worth_joining(worker, frame)) {
            return frame;
        }
    }
    return NULL;
}

/* Long frames are shared and end in order; short ones go to one worker each. NULL if it should wait. */
static struct scheduled_frame *choose_frame(const struct scheduler *scheduler, const struct scheduled_worker *worker,
                                            const struct scheduled_job *job)
{
    struct scheduled_frame *first = choose_denoising(worker, job);
    first = first ? first : find_overtaken_frame(job);
    first = first ? first : find_long_posed_frame(worker, job);
    first = first ? first : frame_in_hand(worker, job);
    if (first) {
        return first;
    }
    struct scheduled_frame *oldest_fit = NULL, *most_behind = NULL;
    double most_tiles_per_lease = -1;
    for (size_t index = 0; index < job->frames.count; index++) {
        struct scheduled_frame *frame = job->frames.items[index];
        if (!has_work(frame)) {
            continue;
        }
        if (frame->plan.scene_id == worker->scene_id && frame->plan.pose_id == worker->pose_id) {
            return frame;
        }
        if (!oldest_fit && (frame->live_lease_count == 0 || is_worth_joining(worker, frame))) {
            oldest_fit = frame;
        }
        double tiles_per_lease = frame->free_count / (frame->live_lease_count + 1.0);
        if (tiles_per_lease > most_tiles_per_lease && !is_too_late_for(scheduler, worker, frame)) {
            most_tiles_per_lease = tiles_per_lease;
            most_behind = frame;
        }
    }
    return oldest_fit || job->opening_count > 0 ? oldest_fit : most_behind;
}

static bool may_open_frames(const struct scheduled_job *job)
{
    return job->unopened_count > 0 && job->denoisings.count < SCHEDULER_DENOISINGS_MAX;
}

bool job_may_have_work(const struct scheduled_job *job, bool can_denoise)
{
    return job->free_count > 0 || may_open_frames(job) || job_awaits_first_frame(job) ||
           (can_denoise && job_free_denoising(job));
}

void open_spare_frames(struct scheduler *scheduler, struct scheduled_job *job)
{
    uint32_t spare_count = RT_MIN(2 + job->worker_count / 8, SPARE_FRAMES_MAX);
    while (may_open_frames(job) && job->opening_count + job->unattended_count < spare_count) {
        job->unopened_count--;
        job->opening_count++;
        push_action(scheduler, (struct action){.kind = ACTION_OPEN_FRAME, .job = job->owner});
    }
}

static double stay_ms(const struct scheduled_job *job)
{
    return JOB_STAY_FACTOR * fmax(job->setup_ms, job->pose_ms);
}

/* A job that is passed over, or has nothing to lease, saves up no more than one stay. */
static double service_ms(const struct scheduler *scheduler, const struct scheduled_job *job)
{
    return fmax(job->service_ms, scheduler->turn * TURN_MS - stay_ms(job));
}

/* Among jobs above the given priority that have not been passed over in this choice. */
static struct scheduled_job *choose_job(struct scheduler *scheduler, const struct scheduled_worker *worker,
                                        int64_t priority_to_beat)
{
    struct scheduled_job *best = NULL;
    double best_turn = INFINITY;
    for (size_t index = 0, able_count = 0; index < scheduler->jobs.count && able_count < SCHEDULER_ACTIVE_JOBS_MAX;
         index++) {
        struct scheduled_job *job = scheduler->jobs.items[index];
        if (job->priority <= priority_to_beat || (best && job->priority < best->priority)) {
            break;
        }
        scheduler->reached_job_count = RT_MAX(scheduler->reached_job_count, index + 1);
        bool is_doubted = blame_doubts(job, worker), is_barred = blame_bars(job, worker);
        bool may_have_work = job_may_have_work(job, worker->can_denoise);
        bool awaits_denoiser = !may_have_work && job->denoisings.count > 0;
        able_count += !is_doubted && !is_barred && !awaits_denoiser;
        if (!may_have_work || job->passed_over_serial == scheduler->choice_serial || is_barred ||
            (is_doubted && priority_to_beat != INT64_MIN)) {
            continue;
        }
        double turn = floor((service_ms(scheduler, job) + (job->id == worker->job_id ? 0 : stay_ms(job))) / TURN_MS);
        if (worker->is_making_way && job->id == worker->displacing_job_id) {
            turn = -INFINITY;
        }
        if (turn < best_turn) {
            best = job;
            best_turn = turn;
        }
    }
    return best;
}

static struct scheduled_frame *choose_work(struct scheduler *scheduler, const struct scheduled_worker *worker,
                                           int64_t priority_to_beat)
{
    scheduler->choice_serial++;
    struct scheduled_job *job;
    while ((job = choose_job(scheduler, worker, priority_to_beat))) {
        open_spare_frames(scheduler, job);
        struct scheduled_frame *frame = choose_frame(scheduler, worker, job);
        /* A job's first frame is worth a short wait. Without it, every job behind would be opened too. */
        if (frame || (job_awaits_first_frame(job) && job->opening_tick_count < FIRST_FRAME_TICKS_MAX)) {
            return frame;
        }
        job->passed_over_serial = scheduler->choice_serial;
    }
    return NULL;
}

/* Free tiles for each worker, with a guess at the frames to come. */
static double tiles_per_worker(const struct scheduler *scheduler, const struct scheduled_job *job)
{
    uint64_t coming_count = (uint64_t)(job->unopened_count + job->opening_count) * job->last_tile_count;
    return (double)(job->free_count + coming_count) / (double)scheduler->workers.count;
}

static uint32_t lease_size(const struct scheduler *scheduler, const struct scheduled_worker *worker,
                           const struct scheduled_frame *frame)
{
    const struct scheduled_job *job = frame->job;
    if (frame->denoises) {
        return 1;
    }
    /* No larger than the evidence on cost, and shrinking near the end so that all workers finish together. */
    double size = fmin(2 * (double)costs_of(job, frame)->measured_count, tiles_per_worker(scheduler, job) / 4);
    if (size > 1) {
        size = fmin(size, cost_lease_target_ms(scheduler, worker) / cost_tile_ms(worker, job, frame));
    }
    /* A pixel is one thread's work, however many samples it has. */
    size = fmax(size, (double)PIXELS_PER_THREAD_MIN * worker->thread_count / frame->plan.tile_pixels);
    size = fmin(size, fmin(MESSAGE_LEASE_TILES_MAX, LEASE_BYTES_MAX / (double)frame->plan.tile_bytes));
    return RT_MIN((uint32_t)fmax(round(size), 1), frame->free_count);
}

static void grant(struct scheduler *scheduler, struct scheduled_worker *worker, struct scheduled_frame *frame,
                  uint64_t now_ms)
{
    struct scheduled_job *job = frame->job;
    job->service_ms = service_ms(scheduler, job);
    uint32_t tiles[MESSAGE_LEASE_TILES_MAX], count;
    enum lease_kind kind = frame->coarse_left_count > 0 ? LEASE_COARSE : LEASE_PLAIN;
    if (kind == LEASE_COARSE) {
        count = 1 + (uint32_t)(frame->plan.coarse_count / (2 * scheduler->workers.count));
        count = RT_MIN(count, RT_MIN(frame->coarse_left_count, MESSAGE_LEASE_TILES_MAX));
        for (uint32_t index = 0; index < count; index++) {
            tiles[index] = frame->plan.tile_count + frame->plan.coarse_count - frame->coarse_left_count--;
        }
        job->free_count -= count;
    } else {
        count = lease_size(scheduler, worker, frame);
        for (uint32_t index = 0; index < count; index++) {
            tiles[index] = frame_take_free_tile(frame);
        }
    }
    scheduler->turn = floor(job->service_ms / TURN_MS);
    lease_grant(scheduler, worker, frame, kind, tiles, count, now_ms);
}

static int64_t priority_of(const struct lease *lease)
{
    return lease->kind == LEASE_RACING ? INT64_MIN : lease->job->priority;
}

/* INT64_MIN if the worker has room for any lease; or else the priority that would displace one of its leases. */
static int64_t priority_to_beat(const struct scheduler *scheduler, const struct scheduled_worker *worker)
{
    int64_t lowest = INT64_MAX;
    double ahead_ms = 0;
    bool may_deepen = worker->live_count < LEASES_LIVE_MAX, denoises = false;
    for (uint32_t slot = 0; slot < worker->lease_count; slot++) {
        const struct lease *lease = worker->leases[slot];
        if (lease->live) {
            lowest = RT_MIN(lowest, priority_of(lease));
            ahead_ms += cost_lease_ms(worker, lease);
            may_deepen &= costs_of(lease->job, lease->frame)->measured_count > 0;
            denoises |= lease->frame->denoises;
            /* An overdue worker must not be handed back the tiles that it was relieved of. */
            if (!lease->holding && lease->kind != LEASE_COARSE) {
                return lease->kind == LEASE_RACING ? lease->job->priority : lowest;
            }
        }
    }
    bool has_room = worker->live_count < 2 || (may_deepen && ahead_ms < 1.5 * cost_lease_target_ms(scheduler, worker));
    return has_room && !denoises ? INT64_MIN : lowest;
}

static void offer_work(struct scheduler *scheduler, struct scheduled_worker *worker, int64_t priority, uint64_t now_ms)
{
    struct scheduled_frame *frame = choose_work(scheduler, worker, priority);
    if (!frame) {
        return;
    }
    for (uint32_t slot = worker->lease_count; slot-- > 0;) {
        struct lease *lease = worker->leases[slot];
        if (lease->live && priority_of(lease) < frame->job->priority && !blame_doubts(frame->job, worker)) {
            lease_revoke(scheduler, worker, lease, now_ms);
        }
    }
    if (losses_keep_apart(worker, frame)) {
        return;
    }
    /* One of a job's last tiles would wait behind this worker's lease while another worker fell idle. */
    if (worker->live_count > 0 && !frame->denoises && frame->job->worker_count > 1 &&
        tiles_per_worker(scheduler, frame->job) < 2) {
        return;
    }
    grant(scheduler, worker, frame, now_ms);
}

void dispatch_to_worker(struct scheduler *scheduler, struct scheduled_worker *worker, uint64_t now_ms)
{
    if (!worker_is_available(worker)) {
        return;
    }
    int64_t priority = priority_to_beat(scheduler, worker);
    offer_work(scheduler, worker, priority, now_ms);
    if (priority == INT64_MIN) {
        worker_await_work(scheduler, worker);
    }
}
