#include "master/frames/frame.h"

#include "common/base/memory.h"

#include <assert.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { TAIL_AGE_MAX_MS = 800 }; /* about the most work that kill -9 undoes */

struct open_frame *frame_hold(struct open_frame *frame)
{
    frame->hold_count++;
    return frame;
}

void frame_drop(struct open_frame *frame)
{
    assert(frame->hold_count > 0);
    frame->hold_count--;
}

uint64_t frame_tail_bytes(const struct open_frame *frame)
{
    return frame->spool.total_bytes - frame->spool.file_bytes;
}

static void drop_tail(struct open_frame *frame, uint64_t file_bytes)
{
    frame->master->tail_bytes -= file_bytes - frame->spool.file_bytes;
    spool_drop_tail(&frame->spool, file_bytes);
}

struct spool frame_begin_reading(struct open_frame *frame)
{
    frame_hold(frame)->reader_count++;
    return spool_snapshot(&frame->spool);
}

void frame_end_reading(struct open_frame *frame, struct spool *snapshot)
{
    spool_release(snapshot);
    frame->reader_count--;
    frame_drop(frame);
}

struct tail_write {
    struct open_frame *frame;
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
    struct open_frame *frame = write->frame;
    frame->writing = false;
    if (!write->ok) {
        frame->tail_refused_ms = frame->tail_since_ms = master_now_ms(frame->master);
        disk_watch_note(&frame->master->disk, &write->err);
    } else if (frame->stage != FRAME_FINISHED) {
        drop_tail(frame, write->snapshot.total_bytes);
    }
    frame_end_reading(frame, &write->snapshot);
    free(write);
}

void frame_write_tail_if_due(struct open_frame *frame)
{
    struct master *master = frame->master;
    uint64_t now_ms = master_now_ms(master);
    bool is_pressed = master->tail_bytes > master->options.memory.tail_bytes / 4 && frame->stage != FRAME_ASSEMBLING &&
                      now_ms - frame->tail_refused_ms >= DISK_RETRY_MS;
    bool is_due = now_ms - frame->tail_since_ms >= TAIL_AGE_MAX_MS || is_pressed || master->stopping;
    if (!is_due || frame->writing || frame_tail_bytes(frame) == 0 || !frame->job) {
        return;
    }
    struct tail_write *write = rt_alloc(1, sizeof *write);
    *write = (struct tail_write){.frame = frame, .snapshot = frame_begin_reading(frame)};
    frame->writing = frame->has_file = true;
    frame->tail_since_ms = 0;
    work_queue_add(master->spool_queue, write_snapshot, on_tail_written, write);
}

bool frame_has_patch(const struct open_frame *frame, uint32_t patch_index)
{
    struct rt_tile_block pieces = rt_patch_pieces(frame->layout.camera.region, patch_index);
    for (uint32_t place = 0; place < pieces.count; place++) {
        if (frame->pieces.entries[rt_tile_block_index(pieces, place)].offset == 0) {
            return false;
        }
    }
    return true;
}

void frame_add_tile(struct open_frame *frame, const char *worker_name, const struct message_tile *tile)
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
    layout_file_record(&frame->layout, record, &frame->tiles, &frame->pieces);
    if (tile->tile_index < frame->tiles.count) {
        frame->job->record.tiles_done++;
        frame->job->fresh_tile_count++;
    }
    frame_write_tail_if_due(frame);
}

void frame_release_tail(struct open_frame *frame)
{
    drop_tail(frame, frame->spool.total_bytes);
}

struct frame_label frame_label(const struct open_frame *frame)
{
    struct frame_label label;
    snprintf(label.text, sizeof label.text, "frame %" PRIu32 " (%s)", frame->number,
             frame->layout.camera.outputs[0].name);
    return label;
}
