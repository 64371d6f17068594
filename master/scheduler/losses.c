/* When a frame that takes whole workers with it has had enough tries.
 *
 * A worker that vanishes says nothing of the cause, and mostly the cause is not its work. So a frame is given up only
 * for a pattern: LOSSES_MAX workers in a row were lost on it, each leased it after the one before was lost, and none of
 * its tiles arrived meanwhile. A rack that loses power is thus one loss. A worker that comes back was never lost.
 *
 * From its first loss a frame is suspect, and shares no worker with another frame, which would share the blame. */
#include "master/scheduler/state.h"

/* A scene has all its memory before its first ray, so a worker that has traced for this long died of something else. */
enum { PROVEN_MS = 10000 };

static bool is_suspect(const struct scheduled_frame *frame)
{
    return frame->losses.count > 0;
}

bool losses_keep_apart(const struct scheduled_worker *worker, const struct scheduled_frame *frame)
{
    for (uint32_t slot = 0; slot < worker->lease_count; slot++) {
        const struct lease *lease = worker->leases[slot];
        if (lease->live && lease->frame != frame && (is_suspect(frame) || is_suspect(lease->frame))) {
            return true;
        }
    }
    return false;
}

void losses_clear(struct scheduler *scheduler, struct scheduled_frame *frame)
{
    if (is_suspect(frame)) {
        rt_list_remove(&scheduler->suspect_frames, frame);
        frame->losses = (struct losses){0};
        scheduler->has_new_work = true;
    }
}

static void count_loss(struct scheduler *scheduler, const struct lease *lease, uint64_t instance_id)
{
    struct losses *losses = &lease->frame->losses;
    if (lease->id <= losses->latest_id) {
        return;
    }
    if (losses->count == 0) {
        rt_list_append(&scheduler->suspect_frames, lease->frame);
        losses->first_id = scheduler->last_id;
    }
    losses->latest_id = scheduler->last_id;
    if (losses->count < LOSSES_MAX_WITH_SURVIVORS) {
        losses->instance_ids[losses->count++] = instance_id;
    }
}

static bool holds_earlier_lease(const struct scheduled_worker *worker, const struct lease *lost)
{
    for (uint32_t slot = 0; slot < worker->lease_count; slot++) {
        const struct lease *lease = worker->leases[slot];
        if (lease->live && lease->frame == lost->frame && lease->id < lost->id) {
            return true;
        }
    }
    return false;
}

/* Small workers that restart at once must not use up the tries while a large one loads the scene, or has yet to. */
static bool is_any_hope_left(const struct scheduler *scheduler, const struct scheduled_worker *lost_worker,
                             const struct lease *lost)
{
    const struct losses *losses = &lost->frame->losses;
    for (size_t index = 0; index < scheduler->workers.count; index++) {
        const struct scheduled_worker *worker = scheduler->workers.items[index];
        bool is_survivor = worker->id <= losses->first_id && losses->count < LOSSES_MAX_WITH_SURVIVORS;
        if (worker != lost_worker && blame_may_try(lost->job, worker, lost->frame->denoises) &&
            (is_survivor || holds_earlier_lease(worker, lost))) {
            return true;
        }
    }
    return false;
}

struct lease_verdict scheduler_blame_loss(struct scheduler *scheduler, struct scheduled_worker *worker,
                                          uint64_t instance_id, enum worker_phase phase, uint64_t now_ms)
{
    struct lease_verdict verdict = {0};
    if ((phase == PHASE_TRACING || phase == PHASE_DENOISING) && now_ms - worker->started_ms >= PROVEN_MS) {
        return verdict;
    }
    for (uint32_t slot = 0; slot < worker->lease_count && !verdict.job_fails; slot++) {
        const struct lease *lease = worker->leases[slot];
        /* A machine that runs out of memory may stand still for long enough to have its leases revoked. */
        if (lease->frame->job && (lease->live || worker->stalled)) {
            count_loss(scheduler, lease, instance_id);
            verdict = lease_verdict_on(lease);
            verdict.job_fails = lease->frame->losses.count >= LOSSES_MAX && !is_any_hope_left(scheduler, worker, lease);
        }
    }
    return verdict;
}

void scheduler_forgive_loss(struct scheduler *scheduler, uint64_t instance_id)
{
    for (size_t index = scheduler->suspect_frames.count; instance_id != 0 && index-- > 0;) {
        struct scheduled_frame *frame = scheduler->suspect_frames.items[index];
        struct losses *losses = &frame->losses;
        uint32_t kept_count = 0;
        for (uint32_t place = 0; place < losses->count; place++) {
            if (losses->instance_ids[place] != instance_id) {
                losses->instance_ids[kept_count++] = losses->instance_ids[place];
            }
        }
        if (kept_count == 0) {
            losses_clear(scheduler, frame);
        }
        losses->count = kept_count;
    }
}
