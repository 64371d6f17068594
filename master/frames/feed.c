#include "master/frames/feed.h"

#include "common/base/memory.h"
#include "master/frames/loading.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

enum { COMPLETE_FRAMES_MAX = 64 }; /* of one job; past this, no more are opened */

static uint64_t pose_id_of(const struct rt_camera *camera)
{
    uint32_t bits[2];
    memcpy(bits, (float[]){camera->time_s, camera->shutter_s}, sizeof bits);
    return camera->playing == RT_PLAY_NOTHING ? 0 : ~((uint64_t)bits[0] << 32 | (bits[1] ^ camera->playing));
}

static void schedule(struct open_frame *frame)
{
    const struct frame_layout *layout = &frame->layout;
    struct rt_rect region = layout->camera.region;
    bool *done = rt_alloc(layout->tile_count, sizeof *done);
    for (uint32_t index = 0; index < layout->tile_count; index++) {
        done[index] = frame->tiles.entries[index].offset != 0;
    }
    struct frame_plan plan = {.pose_id = pose_id_of(&layout->camera),
                              .index = frame->index,
                              .tile_count = layout->tile_count,
                              .coarse_count = frame->tiles.done_count == 0 ? layout->coarse_count : 0,
                              .scattered = layout->coarse_count > 0,
                              .tile_samples = (double)region.width * region.height * layout->camera.sampling.count /
                                              layout->tile_count,
                              .tile_pixels = layout->tile_side * layout->tile_side,
                              .tile_bytes = layout_tile_bytes(layout, 0),
                              .done = done};
    memcpy(&plan.scene_id, &frame->scene.hash, sizeof plan.scene_id);
    frame->stage = FRAME_RENDERING;
    scheduler_add_frame(frame->master->scheduler, frame->job->scheduled, frame_hold(frame), &plan);
    free(done);
}

static void schedule_denoising(struct open_frame *frame)
{
    struct rt_rect region = frame->layout.camera.region;
    uint32_t count = rt_tile_count(region, RT_PATCH_SIDE);
    bool *done = rt_alloc(count, sizeof *done);
    for (uint32_t index = 0; index < count; index++) {
        done[index] = frame_has_patch(frame, index);
    }
    struct frame_plan plan = {.index = frame->index,
                              .tile_count = count,
                              .tile_samples = (double)region.width * region.height * RT_DENOISING_SAMPLES / count,
                              .done = done};
    frame->stage = FRAME_DENOISING;
    scheduler_add_denoising(frame->master->scheduler, frame->job->scheduled, frame_hold(frame), &plan);
    free(done);
}

/* Its submit passed the same check, but perhaps under a master with more memory. */
static bool check_memory(const struct open_frame *frame, struct rt_error *err)
{
    const struct memory_plan *plan = &frame->master->options.memory;
    uint64_t bytes = replay_bytes(&frame->layout.camera, frame->layout.tile_side, plan->film_thread_count);
    return memory_plan_check_film(plan, bytes, err) || rt_wrap(err, "%s", frame_label(frame).text);
}

static void on_loaded(void *context, const struct rt_error *err)
{
    struct open_frame *frame = context;
    struct rt_error refusal;
    if (!frame->wanted || (err && err->code == RT_IO)) {
        return;
    }
    if (err || !check_memory(frame, &refusal)) {
        job_halt(frame->master, frame->job, JOB_FAILED, err ? err->message : refusal.message);
        return;
    }
    assert(frame->stage == FRAME_IDLE);
    frame->wanted = false;
    if (frame->tiles.done_count < frame->tiles.count) {
        schedule(frame);
    } else {
        scheduler_skip_frame(frame->master->scheduler, frame->job->scheduled);
        feed_complete_frame(frame);
    }
}

static void want_frame(struct master *master, struct job *job, uint32_t frame_index)
{
    struct open_frame *frame = frame_acquire(master, job, frame_index);
    frame->wanted = true;
    frame_when_loaded(frame, on_loaded, frame);
    frame_drop(frame);
}

static void open_owed_frames(struct master *master, struct job *job)
{
    while (job->owed_frame_count > 0 && job->complete_count < COMPLETE_FRAMES_MAX) {
        job->owed_frame_count--;
        want_frame(master, job, job_take_next_frame(job));
    }
}

void feed_open_frame(struct master *master, struct job *job)
{
    job->owed_frame_count++;
    open_owed_frames(master, job);
}

void feed_stop_job(struct job *job)
{
    for (size_t index = 0; index < job->frames.count; index++) {
        struct open_frame *frame = job->frames.items[index];
        if (frame->wanted || frame->stage == FRAME_RENDERING || frame->stage == FRAME_DENOISING) {
            job_untake_frame(job, frame->index);
            frame->stage = frame->wanted ? frame->stage : FRAME_IDLE;
            frame->wanted = false;
        }
    }
}

static void hand_to_assembly(struct open_frame *frame)
{
    frame->job->complete_count++;
    frame->master->events.on_frame_complete(frame);
}

void feed_complete_frame(struct open_frame *frame)
{
    if (frame->pieces.done_count < frame->pieces.count) {
        schedule_denoising(frame);
    } else {
        hand_to_assembly(frame);
    }
}

void feed_give_up_denoising(struct open_frame *frame)
{
    if (frame->stage == FRAME_DENOISING) {
        scheduler_remove_denoising(frame->master->scheduler, frame->job->scheduled, frame,
                                   master_now_ms(frame->master));
        hand_to_assembly(frame);
    }
}

void feed_reopen_frame(struct open_frame *frame)
{
    struct job *job = frame->job;
    frame->stage = FRAME_IDLE;
    job->complete_count--;
    job_untake_frame(job, frame->index);
    if (job->scheduled) {
        scheduler_expect_frame(frame->master->scheduler, job->scheduled);
        open_owed_frames(frame->master, job);
    }
}

void feed_finish_frame(struct open_frame *frame)
{
    frame->stage = FRAME_FINISHED;
    frame_release_tail(frame);
    frame->master->metrics.frames_done++;
    if (frame->job) {
        job_finish_frame(frame->master, frame->job, frame->layout.camera.output_count);
        open_owed_frames(frame->master, frame->job);
    }
}

void feed_tick(struct master *master)
{
    for (size_t index = 0; index < master->frames.count; index++) {
        struct open_frame *frame = master->frames.items[index];
        if (frame->wanted && frame->stage != FRAME_LOADING && master_now_ms(master) >= frame->retry_ms) {
            want_frame(master, frame->job, frame->index);
        }
    }
}
