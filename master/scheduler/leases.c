/* A lease from its grant to its end. */
#include "master/scheduler/state.h"

#include "common/base/memory.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

/* A worker that hands a lease back may be leaving, and would then do the same with the next. */
enum { RETURNED_REST_MS = 500 };

bool worker_holds_lease_of(const struct scheduled_worker *worker, const struct scheduled_job *job)
{
    for (uint32_t slot = 0; slot < worker->lease_count; slot++) {
        if (worker->leases[slot]->live && worker->leases[slot]->job == job) {
            return true;
        }
    }
    return false;
}

static double farm_ms(const struct scheduler *scheduler, const struct scheduled_worker *worker, double worker_ms)
{
    return worker_ms * worker->thread_count / (double)scheduler->thread_count;
}

void lease_grant(struct scheduler *scheduler, struct scheduled_worker *worker, struct scheduled_frame *frame,
                 enum lease_kind kind, const uint32_t *tiles, uint32_t tile_count, uint64_t now_ms)
{
    assert(tile_count > 0 && worker->lease_count < LEASES_MAX);
    struct scheduled_job *job = frame->job;
    bool has_scene = worker->scene_id == frame->plan.scene_id;
    struct lease *lease = rt_alloc(1, sizeof *lease + tile_count * sizeof *tiles);
    *lease = (struct lease){.id = ++scheduler->last_id,
                            .kind = kind,
                            .job = job,
                            .frame = frame,
                            .worker = worker,
                            .live = true,
                            .holding = kind != LEASE_COARSE,
                            .changes_scene = !frame->denoises && !has_scene,
                            .changes_pose = !frame->denoises && has_scene && worker->pose_id != frame->plan.pose_id,
                            .granted_ms = now_ms,
                            .tile_count = tile_count};
    memcpy(lease->tiles, tiles, tile_count * sizeof *tiles);
    for (uint32_t index = 0; lease->holding && index < tile_count; index++) {
        frame_hold_tile(frame, tiles[index]);
    }
    TAILQ_INSERT_TAIL(&frame->leases, lease, frame_entry);
    TAILQ_INSERT_TAIL(&job->leases, lease, job_entry);
    job->unbegun_count -= !frame->is_begun && !frame->denoises;
    frame->is_begun = true;
    frame->leased_ms = now_ms;
    frame_count_live_lease(frame, 1);
    job->worker_count += !worker_holds_lease_of(worker, job);
    lease->charged_ms = farm_ms(scheduler, worker, cost_lease_ms(worker, lease));
    job->service_ms += lease->charged_ms;

    if (worker->live_count++ == 0) {
        worker->started_ms = worker->moved_ms = now_ms;
    }
    worker->leases[worker->lease_count++] = lease;
    wake_worker(scheduler, worker);
    worker->is_making_way = false;
    worker->job_id = job->id;
    if (!frame->denoises) {
        worker->scene_id = frame->plan.scene_id;
        worker->pose_id = frame->plan.pose_id;
    }
    push_action(scheduler, (struct action){.kind = ACTION_GRANT,
                                           .worker = worker->owner,
                                           .frame = frame->owner,
                                           .lease_id = lease->id,
                                           .tiles = lease->tiles,
                                           .tile_count = tile_count,
                                           .denoises = frame->denoises});
}

uint32_t lease_let_go(struct scheduler *scheduler, struct lease *lease)
{
    uint32_t freed_count = 0;
    /* Backwards, so that they come off the stack in their order. */
    for (uint32_t index = lease->tile_count; lease->holding && index-- > lease->delivered_count;) {
        freed_count += frame_let_go_of_tile(lease->frame, lease->tiles[index]);
    }
    lease->holding = false;
    scheduler->has_new_work |= freed_count > 0;
    return freed_count;
}

const struct lease *worker_current_lease(const struct scheduled_worker *worker)
{
    uint32_t slot = 0;
    while (!worker->leases[slot]->live) {
        slot++;
    }
    return worker->leases[slot];
}

/* The job pays for the time that the lease took, in place of what was foreseen. */
static void settle(struct scheduler *scheduler, struct scheduled_worker *worker, struct lease *lease, uint64_t now_ms)
{
    assert(lease->job);
    lease->job->service_ms -= lease->charged_ms;
    if (worker_current_lease(worker) == lease) {
        lease->job->service_ms += farm_ms(scheduler, worker, (double)(now_ms - worker->started_ms));
        worker->started_ms = now_ms;
    }
    scheduler->counts.tiles_requeued += lease_let_go(scheduler, lease);
    lease->live = false;
    worker->live_count--;
    frame_count_live_lease(lease->frame, -1);
    lease->job->worker_count -= !worker_holds_lease_of(worker, lease->job);
    wake_worker(scheduler, worker);
}

void lease_revoke(struct scheduler *scheduler, struct scheduled_worker *worker, struct lease *lease, uint64_t now_ms)
{
    if (!lease->live) {
        return;
    }
    settle(scheduler, worker, lease, now_ms);
    if (lease->delivered_count < lease->tile_count) {
        push_action(scheduler, (struct action){.kind = ACTION_REVOKE, .worker = worker->owner, .lease_id = lease->id});
    }
}

void worker_revoke_all(struct scheduler *scheduler, struct scheduled_worker *worker, uint64_t now_ms)
{
    /* Backwards, or the worker would start on each as the one before it went. */
    for (uint32_t slot = worker->lease_count; slot-- > 0;) {
        lease_revoke(scheduler, worker, worker->leases[slot], now_ms);
    }
}

void lease_forget(struct scheduler *scheduler, struct scheduled_worker *worker, struct lease *lease, uint64_t now_ms)
{
    if (lease->live) {
        settle(scheduler, worker, lease, now_ms);
    }
    uint32_t kept_count = 0;
    for (uint32_t slot = 0; slot < worker->lease_count; slot++) {
        if (worker->leases[slot] != lease) {
            worker->leases[kept_count++] = worker->leases[slot];
        }
    }
    worker->lease_count = kept_count;
    TAILQ_REMOVE(&lease->frame->leases, lease, frame_entry);
    if (lease->job) {
        TAILQ_REMOVE(&lease->job->leases, lease, job_entry);
    }
    frame_free_if_unused(scheduler, lease->frame);
    free(lease);
}

uint32_t lease_undone_count(const struct lease *lease)
{
    uint32_t count = 0;
    for (uint32_t index = lease->delivered_count; index < lease->tile_count; index++) {
        count += lease->kind == LEASE_COARSE || !lease->frame->tiles[lease->tiles[index]].done;
    }
    return count;
}

struct lease_verdict lease_verdict_on(const struct lease *lease)
{
    return (struct lease_verdict){.frame = lease->frame->owner,
                                  .tile_index = lease->tiles[RT_MIN(lease->delivered_count, lease->tile_count - 1)],
                                  .denoises = lease->frame->denoises};
}

static struct lease *find_lease(const struct scheduled_worker *worker, uint64_t lease_id)
{
    for (uint32_t slot = 0; slot < worker->lease_count; slot++) {
        if (worker->leases[slot]->id == lease_id) {
            return worker->leases[slot];
        }
    }
    return NULL;
}

static uint32_t find_owed_tile(const struct lease *lease, uint32_t tile_index)
{
    uint32_t index = lease->delivered_count;
    while (index < lease->tile_count && lease->tiles[index] != tile_index) {
        index++;
    }
    return index;
}

void *scheduler_find_owed_tile(const struct scheduled_worker *worker, uint64_t lease_id, uint32_t *tile_index)
{
    const struct lease *lease = find_lease(worker, lease_id);
    *tile_index += lease && lease->kind == LEASE_COARSE ? lease->frame->plan.tile_count : 0;
    bool is_owed = lease && !lease->frame->denoises && find_owed_tile(lease, *tile_index) < lease->tile_count;
    return is_owed ? lease->frame->owner : NULL;
}

void *scheduler_find_owed_patch(const struct scheduled_worker *worker, uint64_t lease_id, uint32_t *patch_index)
{
    const struct lease *lease = find_lease(worker, lease_id);
    if (!lease || !lease->frame->denoises || lease->delivered_count > 0) {
        return NULL;
    }
    *patch_index = lease->tiles[0];
    return lease->frame->owner;
}

static void complete_frame(struct scheduler *scheduler, struct scheduled_frame *frame, uint64_t now_ms)
{
    bool has_leases = !TAILQ_EMPTY(&frame->leases); /* or else closing frees it */
    frame_close(scheduler, frame);
    for (struct lease *lease = has_leases ? TAILQ_FIRST(&frame->leases) : NULL; lease;
         lease = TAILQ_NEXT(lease, frame_entry)) {
        if (lease->delivered_count < lease->tile_count) {
            lease_revoke(scheduler, lease->worker, lease, now_ms);
        }
    }
}

void scheduler_remove_denoising(struct scheduler *scheduler, struct scheduled_job *job, const void *owner,
                                uint64_t now_ms)
{
    for (size_t index = job->denoisings.count; index-- > 0;) {
        struct scheduled_frame *frame = job->denoisings.items[index];
        if (frame->owner == owner) {
            complete_frame(scheduler, frame, now_ms);
        }
    }
}

enum tile_verdict scheduler_tile(struct scheduler *scheduler, struct scheduled_worker *worker,
                                 const struct message_tile *tile, uint64_t now_ms)
{
    struct lease *lease = find_lease(worker, tile->lease_id);
    assert(lease);
    struct scheduled_frame *frame = lease->frame;
    uint32_t place = find_owed_tile(lease, tile->tile_index);
    assert(place < lease->tile_count);
    lease->tiles[place] = lease->tiles[lease->delivered_count];
    lease->tiles[lease->delivered_count++] = tile->tile_index;
    worker->heard_ms = worker->moved_ms = now_ms;
    worker->fruitless = false;
    worker->stuck_count = 0;
    losses_clear(scheduler, frame);

    if (lease->kind == LEASE_COARSE) {
        return frame->job ? TILE_COARSE : TILE_UNWANTED;
    }
    if (frame->tiles[tile->tile_index].done) {
        return TILE_DUPLICATE;
    }
    if (!frame->job) {
        return TILE_UNWANTED;
    }
    worker->displaced_job_id = worker->displaced_job_id == frame->job->id ? 0 : worker->displaced_job_id;
    frame->job->waited_tick_count = 0;
    cost_note_tile(frame->job, frame, tile->thread_ns);
    frame_finish_tile(frame, tile->tile_index);
    if (frame->undone_count > 0) {
        return TILE_NEW;
    }
    complete_frame(scheduler, frame, now_ms);
    return TILE_LAST;
}

static void revoke_leases_of_job(struct scheduler *scheduler, struct scheduled_worker *worker,
                                 const struct scheduled_job *job, uint64_t now_ms)
{
    for (uint32_t slot = 0; slot < worker->lease_count; slot++) {
        if (worker->leases[slot]->job == job) {
            lease_revoke(scheduler, worker, worker->leases[slot], now_ms);
        }
    }
}

struct lease_verdict scheduler_lease_end(struct scheduler *scheduler, struct scheduled_worker *worker,
                                         const struct message_lease_end *end, uint64_t now_ms)
{
    struct lease *lease = find_lease(worker, end->lease_id);
    if (!lease) {
        return (struct lease_verdict){0};
    }
    struct scheduled_job *job = lease->job;
    struct lease_verdict verdict = lease_verdict_on(lease);
    uint64_t spent_ms = lease->live ? now_ms - RT_MAX(lease->granted_ms, worker->started_ms) : 0;
    bool whole = lease->delivered_count == lease->tile_count;
    bool blames_job = job && (end->outcome == LEASE_CRASHED || end->outcome == LEASE_OUT_OF_MEMORY);
    if (whole && lease->live) {
        cost_note_lease(worker, lease, &end->stages, now_ms);
        blame_note_success(job, worker);
    } else if (lease->live && !blames_job && end->outcome != LEASE_UNABLE) {
        worker->rest_until_ms = now_ms + RETURNED_REST_MS;
    }
    worker->heard_ms = worker->moved_ms = now_ms;
    worker->fruitless |= end->outcome == LEASE_UNABLE;
    lease_forget(scheduler, worker, lease, now_ms);
    wake_worker(scheduler, worker);
    if (blames_job) {
        verdict.job_fails = blame_job(scheduler, job, worker, verdict.denoises, end->outcome);
    } else if (job && end->outcome == LEASE_UNABLE) {
        blame_excuse(job, worker, spent_ms, now_ms);
    }
    if (job && blame_bars(job, worker)) {
        revoke_leases_of_job(scheduler, worker, job, now_ms);
    }
    return verdict;
}
