#include "master/frames/frame.h"

#include "common/base/memory.h"
#include "master/finish/assembly.h"

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    TAIL_AGE_MAX_MS = 800, /* about the most work that kill -9 undoes */
    LINGER_MS = 10000,     /* of a frame that someone has looked at, and may again */
    PREVIEW_BYTES_MAX = 64 << 20,
};

struct frame *frame_hold(struct frame *frame)
{
    frame->hold_count++;
    return frame;
}

void frame_drop(struct frame *frame)
{
    assert(frame->hold_count > 0);
    frame->hold_count--;
}

struct frame *frame_acquire(struct master *master, struct job *job, uint32_t index)
{
    struct frame *frame = NULL;
    for (size_t place = 0; !frame && place < job->frames.count; place++) {
        struct frame *other = job->frames.items[place];
        frame = other->index == index ? other : NULL;
    }
    if (!frame) {
        frame = rt_alloc(1, sizeof *frame);
        *frame = (struct frame){.master = master, .job = job, .job_id = job->record.id, .index = index};
        rt_list_append(&job->frames, frame);
        rt_list_append(&master->frames, frame);
    }
    if (frame->stage == FRAME_UNLOADED) {
        frame_load(frame);
    }
    return frame_hold(frame);
}

static void schedule(struct frame *frame)
{
    const struct frame_layout *layout = &frame->layout;
    struct rt_rect region = layout->camera.region;
    bool *done = rt_alloc(layout->tile_count, sizeof *done);
    for (uint32_t index = 0; index < layout->tile_count; index++) {
        done[index] = frame->tiles.entries[index].offset != 0;
    }
    struct frame_plan plan = {.tile_count = layout->tile_count,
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

void frame_start_rendering(struct frame *frame)
{
    frame->wanted = frame->stage < FRAME_IDLE;
    if (frame->wanted) {
        return;
    }
    assert(frame->stage == FRAME_IDLE);
    if (frame->tiles.done_count < frame->tiles.count) {
        schedule(frame);
    } else {
        scheduler_skip_frame(frame->master->scheduler, frame->job->scheduled);
        frame_complete(frame);
    }
}

void frame_stop_rendering(struct frame *frame)
{
    if (frame->wanted || frame->stage == FRAME_RENDERING) {
        job_untake_frame(frame->job, frame->index);
        frame->stage = frame->wanted ? frame->stage : FRAME_IDLE;
        frame->wanted = false;
    }
}

static uint64_t tail_bytes(const struct frame *frame)
{
    return frame->spool.total_bytes - frame->spool.file_bytes;
}

static void drop_tail(struct frame *frame, uint64_t file_bytes)
{
    frame->master->tail_bytes -= file_bytes - frame->spool.file_bytes;
    spool_drop_tail(&frame->spool, file_bytes);
}

struct spool frame_begin_reading(struct frame *frame)
{
    frame_hold(frame)->reader_count++;
    return spool_snapshot(&frame->spool);
}

void frame_end_reading(struct frame *frame, struct spool *snapshot)
{
    spool_release(snapshot);
    frame->reader_count--;
    frame_drop(frame);
}

struct tail_write {
    struct frame *frame;
    struct spool snapshot;
    bool ok;
    struct rt_error err;
};

static void write_snapshot(void *context)
{
    struct tail_write *write = context;
    write->ok = spool_write_tail(&write->snapshot, &write->err);
}

static void on_tail_written(void *context)
{
    struct tail_write *write = context;
    struct frame *frame = write->frame;
    frame->writing = false;
    if (!write->ok) {
        frame->tail_refused_ms = frame->tail_since_ms = master_now_ms(frame->master);
        master_note_disk_trouble(frame->master, &write->err);
    } else if (frame->stage != FRAME_FINISHED) {
        drop_tail(frame, write->snapshot.total_bytes);
    }
    frame_end_reading(frame, &write->snapshot);
    free(write);
}

static void write_tail_if_due(struct frame *frame)
{
    struct master *master = frame->master;
    uint64_t now_ms = master_now_ms(master);
    bool is_pressed = master->tail_bytes > master_tail_budget(master) / 4 && frame->stage != FRAME_ASSEMBLING &&
                      now_ms - frame->tail_refused_ms >= MASTER_RETRY_MS;
    bool is_due = now_ms - frame->tail_since_ms >= TAIL_AGE_MAX_MS || is_pressed || master->stopping;
    if (!is_due || frame->writing || tail_bytes(frame) == 0 || !frame->job) {
        return;
    }
    struct tail_write *write = rt_alloc(1, sizeof *write);
    *write = (struct tail_write){.frame = frame, .snapshot = frame_begin_reading(frame)};
    frame->writing = frame->has_file = true;
    frame->tail_since_ms = 0;
    work_queue_add(master->spool_queue, write_snapshot, on_tail_written, write);
}

void frame_add_tile(struct frame *frame, const char *worker_name, const struct message_tile *tile)
{
    struct spool_record record = {.tile_index = tile->tile_index,
                                  .checksum = tile->checksum,
                                  .cost_us = (uint32_t)RT_MIN(tile->thread_ns / 1000, UINT32_MAX),
                                  .pixels = tile->pixels};
    snprintf(record.worker_name, sizeof record.worker_name, "%s", worker_name);
    uint64_t earlier_bytes = frame->spool.total_bytes;
    spool_append(&frame->spool, &record);
    frame->master->tail_bytes += frame->spool.total_bytes - earlier_bytes;
    frame->tail_since_ms = frame->tail_since_ms ? frame->tail_since_ms : master_now_ms(frame->master);
    if (tile->tile_index < frame->tiles.count) {
        tile_table_set(&frame->tiles, &record);
        frame->job->record.tiles_done++;
        frame->job->fresh_tile_count++;
    }
    write_tail_if_due(frame);
}

void frame_complete(struct frame *frame)
{
    frame->job->complete_count++;
    assembly_start(frame);
}

static void delete_file(void *path)
{
    unlink(path);
}

static void tidy_finished(struct frame *frame)
{
    if (frame->has_file && frame->reader_count == 0) {
        frame->has_file = false;
        work_queue_add(frame->master->file_queue, delete_file, free, rt_strdup(frame->spool.path));
    }
}

void frame_finish(struct frame *frame)
{
    frame->stage = FRAME_FINISHED;
    drop_tail(frame, frame->spool.total_bytes);
    tidy_finished(frame);
    frame->master->metrics.frames_done++;
    if (frame->job) {
        job_finish_frame(frame->master, frame->job, frame->layout.camera.output_count);
    }
}

static void save_progress(struct frame *frame)
{
    if (frame->stage >= FRAME_IDLE && frame->stage < FRAME_FINISHED &&
        frame->saved_done_count != frame->tiles.done_count) {
        frame->saved_done_count = frame->tiles.done_count;
        frame->saved_batch = frame->master->journal.batch;
        store_note_progress(&frame->master->journal.changes, frame->job_id, frame->index, frame->saved_done_count);
    }
}

static void forget_preview(struct frame *frame)
{
    rt_preview_free(frame->preview);
    frame->master->preview_bytes -= frame->preview_bytes;
    frame->preview = NULL;
    frame->preview_bytes = 0;
}

static void frame_free(struct frame *frame)
{
    if (frame->job) {
        rt_list_remove(&frame->job->frames, frame);
    }
    forget_preview(frame);
    drop_tail(frame, frame->spool.total_bytes);
    spool_release(&frame->spool);
    tile_table_release(&frame->tiles);
    rt_buffer_release(&frame->encoded_camera);
    rt_buffer_release(&frame->encoded_coarse_camera);
    free(frame);
}

static void try_again(struct frame *frame)
{
    if (frame->stage == FRAME_UNLOADED && frame->wanted) {
        frame_load(frame);
    } else if (frame->stage == FRAME_COMPLETE) {
        assembly_start(frame);
    } else if (frame->stage == FRAME_UNRECORDED) {
        assembly_record(frame);
    }
}

static bool is_needed(const struct frame *frame)
{
    if (frame->hold_count > 0 || !frame->job || frame->stage == FRAME_FINISHED) {
        return frame->hold_count > 0;
    }
    /* The store must have its progress before it is loaded again, which counts on that. */
    bool is_saved = frame->saved_done_count == frame->tiles.done_count &&
                    frame->saved_batch <= frame->master->journal.last_written_batch;
    return frame->wanted || frame->stage > FRAME_IDLE || tail_bytes(frame) > 0 || frame->preview || !is_saved;
}

static void look_after(struct frame *frame)
{
    struct master *master = frame->master;
    uint64_t now_ms = master_now_ms(master);
    write_tail_if_due(frame);
    if (frame->job && now_ms >= frame->retry_ms && !master->stopping) {
        try_again(frame);
    }
    if (frame->stage == FRAME_FINISHED) {
        tidy_finished(frame);
    }
    if (frame->reader_count == 0 &&
        (now_ms - frame->previewed_ms > LINGER_MS || master->preview_bytes > PREVIEW_BYTES_MAX)) {
        forget_preview(frame);
    }
}

void frames_tick(struct master *master)
{
    /* Newest first, so that the previews that are kept are those of the frames that will end first. */
    for (size_t index = master->frames.count; index-- > 0;) {
        struct frame *frame = master->frames.items[index];
        look_after(frame);
        if (!is_needed(frame)) {
            /* A task that was under way may have put files back after the job's were swept. */
            master->sweep_due |= !frame->job;
            rt_list_remove_at(&master->frames, index);
            frame_free(frame);
        }
    }
}

void frames_checkpoint(struct master *master)
{
    for (size_t index = 0; index < master->frames.count; index++) {
        save_progress(master->frames.items[index]);
    }
}

void frames_free_all(struct master *master)
{
    for (size_t index = 0; index < master->frames.count; index++) {
        frame_free(master->frames.items[index]);
    }
    rt_list_release(&master->frames);
}
