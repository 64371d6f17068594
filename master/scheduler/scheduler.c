/* Jobs and workers as they come and go, and the queue of actions. */
#include "master/scheduler/state.h"

#include "common/base/memory.h"

#include <assert.h>
#include <stdlib.h>

struct scheduler *scheduler_new(void)
{
    struct scheduler *scheduler = rt_alloc(1, sizeof *scheduler);
    waking_init(&scheduler->waking);
    return scheduler;
}

void scheduler_free(struct scheduler *scheduler)
{
    assert(scheduler->jobs.count == 0 && scheduler->workers.count == 0);
    rt_list_release(&scheduler->jobs);
    rt_list_release(&scheduler->workers);
    rt_list_release(&scheduler->suspect_frames);
    free(scheduler->actions);
    free(scheduler);
}

void push_action(struct scheduler *scheduler, struct action action)
{
    scheduler->actions =
        rt_grow(scheduler->actions, &scheduler->action_capacity, scheduler->action_count + 1, sizeof action);
    scheduler->actions[scheduler->action_count++] = action;
}

static void drop_actions_about(struct scheduler *scheduler, const void *owner)
{
    size_t kept_count = scheduler->taken_action_count;
    for (size_t index = kept_count; index < scheduler->action_count; index++) {
        struct action action = scheduler->actions[index];
        if (action.worker != owner && action.job != owner) {
            scheduler->actions[kept_count++] = action;
        }
    }
    scheduler->action_count = kept_count;
}

bool scheduler_next_action(struct scheduler *scheduler, uint64_t now_ms, struct action *out)
{
    while (scheduler->taken_action_count == scheduler->action_count) {
        scheduler->taken_action_count = scheduler->action_count = 0;
        struct scheduled_worker *worker = scheduler->held ? NULL : take_hungry_worker(scheduler);
        if (!worker) {
            return false;
        }
        dispatch_to_worker(scheduler, worker, now_ms);
    }
    *out = scheduler->actions[scheduler->taken_action_count++];
    return true;
}

void scheduler_set_held(struct scheduler *scheduler, bool held)
{
    scheduler->held = held;
}

size_t active_job_count(const struct scheduler *scheduler)
{
    return RT_MIN(scheduler->jobs.count, RT_MAX(scheduler->reached_job_count, SCHEDULER_ACTIVE_JOBS_MAX));
}

static void insert_job(struct scheduler *scheduler, struct scheduled_job *job)
{
    size_t index = scheduler->jobs.count;
    for (; index > 0; index--) {
        const struct scheduled_job *other = scheduler->jobs.items[index - 1];
        if (other->priority > job->priority || (other->priority == job->priority && other->id < job->id)) {
            break;
        }
    }
    rt_list_insert(&scheduler->jobs, index, job);
    scheduler->has_new_work |= index < SCHEDULER_ACTIVE_JOBS_MAX || index <= scheduler->reached_job_count;
}

struct scheduled_job *scheduler_add_job(struct scheduler *scheduler, void *owner, uint64_t id, int64_t priority,
                                        uint32_t unfinished_frame_count)
{
    struct scheduled_job *job = rt_alloc(1, sizeof *job);
    /* It waits for the next turn, or a stream of small jobs would hold the clock still and starve the others. */
    *job = (struct scheduled_job){.owner = owner,
                                  .id = id,
                                  .priority = priority,
                                  .unopened_count = unfinished_frame_count,
                                  .service_ms = (scheduler->turn + 1) * TURN_MS};
    TAILQ_INIT(&job->leases);
    insert_job(scheduler, job);
    return job;
}

void scheduler_remove_job(struct scheduler *scheduler, struct scheduled_job *job, uint64_t now_ms)
{
    while (job->frames.count > 0) {
        frame_close(scheduler, job->frames.items[job->frames.count - 1]);
    }
    while (job->denoisings.count > 0) {
        frame_close(scheduler, job->denoisings.items[job->denoisings.count - 1]);
    }
    while (!TAILQ_EMPTY(&job->leases)) {
        struct lease *lease = TAILQ_FIRST(&job->leases);
        lease_revoke(scheduler, lease->worker, lease, now_ms);
        TAILQ_REMOVE(&job->leases, lease, job_entry);
        lease->job = NULL;
    }
    drop_actions_about(scheduler, job->owner);
    rt_list_remove(&scheduler->jobs, job);
    scheduler->reached_job_count -= scheduler->reached_job_count > 0;
    rt_list_release(&job->frames);
    rt_list_release(&job->denoisings);
    rt_map_release(&job->strike_indices);
    free(job->strikes);
    free(job);
    scheduler->has_new_work = true;
}

void scheduler_set_priority(struct scheduler *scheduler, struct scheduled_job *job, int64_t priority)
{
    rt_list_remove(&scheduler->jobs, job);
    job->priority = priority;
    insert_job(scheduler, job);
    scheduler->has_new_work = true;
}

struct scheduled_worker *scheduler_add_worker(struct scheduler *scheduler, void *owner, uint32_t thread_count,
                                              bool can_denoise, uint64_t now_ms)
{
    struct scheduled_worker *worker = rt_alloc(1, sizeof *worker);
    *worker = (struct scheduled_worker){.owner = owner,
                                        .id = ++scheduler->last_id,
                                        .thread_count = RT_MAX(thread_count, 1),
                                        .can_denoise = can_denoise,
                                        .heard_ms = now_ms};
    scheduler->thread_count += worker->thread_count;
    rt_list_append(&scheduler->workers, worker);
    wake_worker(scheduler, worker);
    return worker;
}

void scheduler_remove_worker(struct scheduler *scheduler, struct scheduled_worker *worker, uint64_t now_ms)
{
    while (worker->lease_count > 0) {
        lease_forget(scheduler, worker, worker->leases[worker->lease_count - 1], now_ms);
    }
    worker_leave_line(worker);
    drop_actions_about(scheduler, worker->owner);
    scheduler->thread_count -= worker->thread_count;
    rt_list_remove(&scheduler->workers, worker);
    free(worker);
}

void scheduler_set_draining(struct scheduler *scheduler, struct scheduled_worker *worker, bool draining)
{
    worker->draining = draining;
    wake_worker(scheduler, worker);
}

struct worker_view scheduler_view_worker(const struct scheduled_worker *worker)
{
    struct worker_view view = {.stalled = worker->stalled};
    for (uint32_t slot = 0; slot < worker->lease_count; slot++) {
        const struct lease *lease = worker->leases[slot];
        if (lease->live) {
            view.frame = view.frame ? view.frame : lease->frame->owner;
            view.owed_tile_count += lease->tile_count - lease->delivered_count;
        }
    }
    return view;
}

void scheduler_each_owed_tile(const struct scheduled_worker *worker,
                              void (*on_tile)(void *context, void *frame, uint32_t tile_index), void *context)
{
    for (uint32_t slot = 0; slot < worker->lease_count; slot++) {
        const struct lease *lease = worker->leases[slot];
        if (!lease->live || lease->kind == LEASE_COARSE || lease->frame->denoises) {
            continue;
        }
        for (uint32_t index = lease->delivered_count; index < lease->tile_count; index++) {
            on_tile(context, lease->frame->owner, lease->tiles[index]);
        }
    }
}

uint32_t scheduler_job_worker_count(const struct scheduled_job *job)
{
    return job->worker_count;
}

struct scheduler_counts scheduler_counts(const struct scheduler *scheduler)
{
    return scheduler->counts;
}
