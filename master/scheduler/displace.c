/* Turns end between tiles, so a very long tile would keep a small job of the same priority waiting. Such a tile is
 * given up, but only for one job in a row, or a stream of small jobs would keep it from ever ending. */
#include "master/scheduler/state.h"

enum { PATIENCE_MS = 1000 };

/* A job is small if it has no more samples left than this many of the tiles that it waits for, and this many times
 * fewer than their job. So two jobs cannot displace each other. */
#define SMALL_FACTOR 4.0

static bool is_on_a_long_tile(const struct scheduled_worker *worker, uint64_t now_ms)
{
    if (worker->live_count == 0 || now_ms - worker->started_ms < PATIENCE_MS || !worker_is_available(worker)) {
        return false;
    }
    const struct lease *lease = worker_current_lease(worker);
    return lease->kind == LEASE_PLAIN && lease->delivered_count == 0;
}

/* With a guess at the frames to come. */
static double samples_left(const struct scheduled_job *job)
{
    double samples = 0, frame_samples = 0;
    for (size_t index = 0; index < job->frames.count; index++) {
        const struct scheduled_frame *frame = job->frames.items[index];
        samples += frame->undone_count * frame->plan.tile_samples;
        frame_samples = frame->plan.tile_count * frame->plan.tile_samples;
    }
    for (size_t index = 0; index < job->denoisings.count; index++) {
        const struct scheduled_frame *frame = job->denoisings.items[index];
        samples += frame->undone_count * frame->plan.tile_samples;
    }
    return samples + frame_samples * (job->opening_count + job->unopened_count);
}

static bool may_give_way(const struct scheduled_worker *worker, const struct scheduled_job *job, double samples)
{
    const struct lease *lease = worker_current_lease(worker);
    bool has_given_way = worker->displaced_job_id == lease->job->id && worker->displacing_job_id != job->id;
    return !has_given_way && lease->job->priority == job->priority &&
           samples <= SMALL_FACTOR * lease->frame->plan.tile_samples &&
           (job->free_count > 0 || (worker->can_denoise && job_free_denoising(job)) ||
            worker_holds_lease_of(worker, job)) &&
           !blame_bars(job, worker) && !blame_doubts(job, worker) && SMALL_FACTOR * samples < samples_left(lease->job);
}

/* Says whether a worker gave way: the one with the least to lose. */
static bool make_way(struct scheduler *scheduler, const struct rt_list *candidates, struct scheduled_job *job,
                     uint64_t now_ms)
{
    double samples = samples_left(job);
    struct scheduled_worker *chosen = NULL;
    for (size_t index = 0; index < candidates->count; index++) {
        struct scheduled_worker *worker = candidates->items[index];
        if ((!chosen || worker->started_ms > chosen->started_ms) && may_give_way(worker, job, samples)) {
            chosen = worker;
        }
    }
    if (chosen) {
        chosen->displaced_job_id = worker_current_lease(chosen)->job->id;
        chosen->displacing_job_id = job->id;
        chosen->is_making_way = true;
        job->waited_tick_count = 0;
        worker_revoke_all(scheduler, chosen, now_ms);
    }
    return chosen != NULL;
}

void displace_for_small_job(struct scheduler *scheduler, uint64_t now_ms)
{
    struct rt_list candidates = {0};
    for (size_t index = 0; index < scheduler->workers.count; index++) {
        struct scheduled_worker *worker = scheduler->workers.items[index];
        if (worker->live_count > 0) {
            worker_current_lease(worker)->job->waited_tick_count = 0;
        }
        if (is_on_a_long_tile(worker, now_ms)) {
            rt_list_append(&candidates, worker);
        }
    }
    bool is_way_made = false;
    for (size_t index = 0; index < active_job_count(scheduler); index++) {
        struct scheduled_job *job = scheduler->jobs.items[index];
        if (++job->waited_tick_count * SCHEDULER_TICK_MS >= PATIENCE_MS && candidates.count > 0 && !is_way_made) {
            open_spare_frames(scheduler, job);
            is_way_made = make_way(scheduler, &candidates, job, now_ms);
        }
    }
    rt_list_release(&candidates);
}
