/* What the master does round the scheduler, with its own account of which tiles are done. */
#include "tests/unit/master/simulator/world.h"

#include "common/base/memory.h"

#include <math.h>

#define OPEN_MS 1.0

static uint64_t nanoseconds(double ms)
{
    return (uint64_t)(ms * 1e6);
}

void shell_update_job(struct world *world, struct sim_job *job)
{
    bool should_run = job->has_arrived && job->pause_count == 0 && job->result->ended_ms == 0 && !world->outage_count;
    if (should_run && !job->scheduled) {
        job->scheduled = scheduler_add_job(world->scheduler, job, job->index + 1, job->priority,
                                           job->spec->frame_count - job->complete_count);
    } else if (!should_run && job->scheduled) {
        scheduler_remove_job(world->scheduler, job->scheduled, clock_ms(world));
        job->scheduled = NULL;
        job->epoch++;
        for (uint32_t index = 0; index < job->spec->frame_count; index++) {
            job->frames[index].is_open = job->frames[index].is_denoising = false;
        }
    }
}

static void end_job(struct world *world, struct sim_job *job)
{
    job->result->ended_ms = world->now_ms;
    world->awaited_job_count -= !job->spec->is_background;
    shell_update_job(world, job);
}

static void lose_newest_tile(struct sim_frame *frame)
{
    if (frame->done && frame->done[frame->last_tile_index]) {
        frame->done[frame->last_tile_index] = false;
        frame->done_count--;
    }
}

void shell_lose_newest_tiles(struct sim_job *job)
{
    for (uint32_t index = 0; index < job->spec->frame_count; index++) {
        if (!job->frames[index].is_complete) {
            lose_newest_tile(&job->frames[index]);
        }
    }
}

static void on_frame_assembled(struct world *world, const struct event *event)
{
    struct sim_frame *frame = event->subject;
    struct sim_job *job = frame->job;
    if (job->damage_due || frame->denoised_count < job->spec->patch_count) {
        job->damage_due = frame->is_complete = false;
        job->complete_count--;
        lose_newest_tile(frame);
        if (job->scheduled) {
            scheduler_expect_frame(world->scheduler, job->scheduled);
        }
    } else if (++job->finished_count == job->spec->frame_count) {
        end_job(world, job);
    }
}

static void assemble(struct world *world, struct sim_frame *frame)
{
    struct sim_job *job = frame->job;
    frame->is_complete = true;
    frame->is_open = frame->is_denoising = false;
    job->complete_count++;
    job->result->first_frame_ms = frame == job->frames ? world->now_ms : job->result->first_frame_ms;
    double encode_ms = queue_for(world, &world->encoders, job->spec->encode_ms / world->scenario->master.core_count);
    schedule(world, encode_ms, (struct event){.happen = on_frame_assembled, .subject = frame});
}

static void denoise_or_assemble(struct world *world, struct sim_frame *frame)
{
    const struct sim_job *job = frame->job;
    if (frame->denoised_count == job->spec->patch_count) {
        assemble(world, frame);
        return;
    }
    struct frame_plan plan = {.index = (uint32_t)(frame - job->frames),
                              .tile_count = job->spec->patch_count,
                              .tile_samples = job->spec->patch_ms,
                              .done = frame->done + job->spec->tile_count};
    frame->is_denoising = true;
    scheduler_add_denoising(world->scheduler, job->scheduled, frame, &plan);
    world->held_frame_count++;
}

static void on_noisy_tiles_read(struct world *world, const struct event *event)
{
    struct sim_frame *frame = event->subject;
    if (frame->is_denoising && frame->job->damage_due) {
        scheduler_remove_denoising(world->scheduler, frame->job->scheduled, frame, clock_ms(world));
        assemble(world, frame);
    }
}

static void on_frame_opened(struct world *world, const struct event *event)
{
    struct sim_frame *frame = event->subject;
    const struct sim_job *job = frame->job;
    if (event->epoch != job->epoch) {
        return;
    }
    frame->done =
        frame->done ? frame->done : rt_alloc(job->spec->tile_count + job->spec->patch_count, sizeof *frame->done);
    if (frame->done_count == job->spec->tile_count) {
        scheduler_skip_frame(world->scheduler, job->scheduled);
        denoise_or_assemble(world, frame);
        return;
    }
    struct frame_plan plan = {.scene_id = frame->scene_id,
                              .pose_id = frame->pose_id,
                              .index = (uint32_t)(frame - job->frames),
                              .tile_count = job->spec->tile_count,
                              .coarse_count = frame->done_count == 0 ? job->spec->coarse_count : 0,
                              .scattered = job->spec->coarse_count > 0,
                              .tile_samples = job->mean_tile_ms,
                              .tile_pixels = 32 * 32,
                              .tile_bytes = 1 + (size_t)job->spec->tile_bytes,
                              .done = frame->done};
    scheduler_add_frame(world->scheduler, job->scheduled, frame, &plan);
    world->held_frame_count++;
}

static void open_frame(struct world *world, struct sim_job *job)
{
    for (struct sim_frame *frame = job->frames; frame < job->frames + job->spec->frame_count; frame++) {
        if (!frame->is_open && !frame->is_complete) {
            frame->is_open = true;
            schedule(world,
                     job->spec->never_opens ? INFINITY : OPEN_MS + (frame == job->frames) * job->spec->first_open_ms,
                     (struct event){.happen = on_frame_opened, .subject = frame, .epoch = job->epoch});
            return;
        }
    }
    check(world, false, "a frame was asked for, and none is left");
}

static void check_patch_grant(struct world *world, const struct action *action)
{
    const struct sim_frame *frame = action->frame;
    const struct sim_job_spec *job = frame->job->spec;
    check(world, ((const struct sim_worker *)action->worker)->spec->can_denoise,
          "a patch for a worker with no denoiser");
    check(world, frame->is_denoising && frame->done_count == job->tile_count, "a patch of a frame that lacks tiles");
    check(world, action->tile_count == 1 && action->tiles[0] < job->patch_count, "no such patch");
    check(world, !frame->done[job->tile_count + action->tiles[0]], "a lease of a done patch");
    schedule(world, OPEN_MS, (struct event){.happen = on_noisy_tiles_read, .subject = action->frame});
}

static void grant(struct world *world, const struct action *action)
{
    const struct sim_worker *worker = action->worker;
    const struct sim_frame *frame = action->frame;
    check(world, frame->is_open, "a lease of a frame that is not open");
    check(world, worker->fault_counts[SIM_DRAIN] == 0, "a lease to a drained worker");
    check(world, world->hold_count == 0, "a lease while the scheduler is held");
    if (action->denoises) {
        check_patch_grant(world, action);
    }
    for (uint32_t index = 0; !action->denoises && index < action->tile_count; index++) {
        uint32_t tile_index = action->tiles[index];
        check(world, tile_index < frame->job->spec->tile_count + frame->job->spec->coarse_count, "no such tile");
        check(world, tile_index >= frame->job->spec->tile_count || !frame->done[tile_index], "a lease of a done tile");
    }
    world->result.lease_count++;
    queue_for(world, &world->loop, world->scenario->master.message_ms);
    queue_for(world, &world->sockets, world->scenario->master.socket_message_ms);
    worker_receive_lease(world, action);
}

void shell_dispatch(struct world *world)
{
    struct action action;
    while (scheduler_next_action(world->scheduler, clock_ms(world), &action)) {
        if (action.kind == ACTION_GRANT) {
            grant(world, &action);
        } else if (action.kind == ACTION_REVOKE) {
            worker_receive_revoke(world, &action);
        } else if (action.kind == ACTION_OPEN_FRAME) {
            open_frame(world, action.job);
        } else if (action.kind == ACTION_RELEASE_FRAME) {
            world->held_frame_count--;
        }
    }
}

static void accept_tile(struct world *world, struct sim_frame *frame, uint32_t tile_index, bool is_said_to_be_last)
{
    struct sim_job *job = frame->job;
    check(world, frame->is_open && !frame->done[tile_index], "a tile was new twice");
    frame->done[tile_index] = true;
    frame->last_tile_index = tile_index;
    bool is_last = ++frame->done_count == job->spec->tile_count;
    job->result->work_ms += job->spec->tile_ms[tile_index];
    check(world, is_last == is_said_to_be_last, "the wrong tile was said to be the last");
    if (is_last) {
        job->result->traced_frame_count++;
        denoise_or_assemble(world, frame);
    }
}

/* NULL if the connection has closed since. */
static struct sim_worker *sender_of(const struct world *world, const struct event *event)
{
    struct sim_worker *worker = event->subject;
    if (worker->epoch != event->epoch) {
        return NULL;
    }
    worker->heard_ms = world->now_ms;
    return worker;
}

static void carry_out(struct world *world, struct lease_verdict verdict)
{
    struct sim_frame *frame = verdict.frame;
    if (frame && verdict.job_fails) {
        frame->job->result->failed = true;
        end_job(world, frame->job);
    }
}

void shell_lose_worker(struct world *world, struct sim_worker *worker)
{
    if (worker->scheduled) {
        struct lease_verdict verdict = scheduler_blame_loss(world->scheduler, worker->scheduled, worker->instance_id,
                                                            worker->phase, clock_ms(world));
        worker_disconnect(world, worker);
        carry_out(world, verdict);
    }
}

void shell_on_tile(struct world *world, const struct event *event)
{
    struct sim_worker *worker = sender_of(world, event);
    struct message_tile tile = {
        .lease_id = event->lease_id, .tile_index = event->number, .thread_ns = nanoseconds(event->amount)};
    struct sim_frame *frame =
        worker ? scheduler_find_owed_tile(worker->scheduled, tile.lease_id, &tile.tile_index) : NULL;
    check(world, frame || !worker, "a tile of a lease was not known");
    if (!frame) {
        return;
    }
    enum tile_verdict verdict = scheduler_tile(world->scheduler, worker->scheduled, &tile, clock_ms(world));
    if (verdict == TILE_NEW || verdict == TILE_LAST) {
        accept_tile(world, frame, tile.tile_index, verdict == TILE_LAST);
    }
}

void shell_on_patch(struct world *world, const struct event *event)
{
    struct sim_worker *worker = sender_of(world, event);
    struct message_tile patch = {.lease_id = event->lease_id, .thread_ns = nanoseconds(event->amount)};
    struct sim_frame *frame =
        worker ? scheduler_find_owed_patch(worker->scheduled, patch.lease_id, &patch.tile_index) : NULL;
    check(world, frame || !worker, "a patch of a lease was not known");
    enum tile_verdict verdict =
        frame ? scheduler_tile(world->scheduler, worker->scheduled, &patch, clock_ms(world)) : TILE_UNWANTED;
    if (verdict != TILE_NEW && verdict != TILE_LAST) {
        return;
    }
    const struct sim_job *job = frame->job;
    bool *done = &frame->done[job->spec->tile_count + patch.tile_index];
    check(world, frame->is_denoising && !*done, "a patch was new twice");
    *done = true;
    job->result->patch_count++;
    check(world, (++frame->denoised_count == job->spec->patch_count) == (verdict == TILE_LAST),
          "the wrong patch was said to be the last");
    if (verdict == TILE_LAST) {
        assemble(world, frame);
    }
}

void shell_on_lease_end(struct world *world, const struct event *event)
{
    struct sim_worker *worker = sender_of(world, event);
    if (!worker) {
        return;
    }
    struct message_lease_end end = {.lease_id = event->lease_id,
                                    .outcome = event->number,
                                    .stages = {.build_ns = nanoseconds(event->setup_ms),
                                               .trace_ns = nanoseconds(event->amount),
                                               .pose_ns = nanoseconds(event->pose_ms)}};
    struct lease_verdict verdict = scheduler_lease_end(world->scheduler, worker->scheduled, &end, clock_ms(world));
    struct sim_frame *frame = verdict.frame;
    check(world, frame != NULL, "a lease was not known at its end");
    if (frame && end.outcome >= LEASE_CRASHED) {
        frame->job->result->failure_count++;
    }
    carry_out(world, verdict);
}

void shell_on_heartbeat(struct world *world, const struct event *event)
{
    struct sim_worker *worker = sender_of(world, event);
    if (worker) {
        worker->phase = event->number;
        scheduler_heartbeat(world->scheduler, worker->scheduled, event->lease_id, clock_ms(world));
    }
}
