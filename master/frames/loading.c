#include "master/frames/loading.h"

#include "common/base/memory.h"
#include "master/frames/scene_parts.h"
#include "master/frames/tiling.h"

#include <inttypes.h>
#include <stdlib.h>

struct load_waiter {
    void (*on_loaded)(void *context, const struct rt_error *err);
    void *context;
};

/* Other threads fill this in, and the frame takes it over. */
struct load {
    struct open_frame *frame;
    struct frame_record record;
    struct frame_layout layout;
    struct lut_set *luts;
    struct tile_table tiles, pieces;
    struct spool spool;
    bool ok, was_of_other_revision;
    struct rt_error err;
};

static bool lay_out(struct frame_layout *layout, const struct frame_record *record, struct rt_error *err)
{
    if (!camera_decode(&layout->camera, record->camera.data, record->camera.size, err)) {
        return false;
    }
    if (record->tile_side == 0 || record->tile_count != rt_tile_count(layout->camera.region, record->tile_side)) {
        return rt_fail(err, RT_INVALID, "its tiles do not fit its camera");
    }
    layout->tile_side = record->tile_side;
    layout->tile_count = record->tile_count;
    layout->piece_count =
        rt_camera_denoised_channels(&layout->camera) ? rt_tile_count(layout->camera.region, RT_PIECE_SIDE) : 0;
    if (tiling_coarse_camera(&layout->camera, &layout->coarse_camera)) {
        layout->coarse_count = rt_tile_count(layout->coarse_camera.region, TILING_COARSE_SIDE);
    }
    return true;
}

static void read_record(void *context)
{
    struct load *load = context;
    const struct open_frame *frame = load->frame;
    load->ok = store_read_frame(frame->master->store, frame->job_id, frame->index, &load->record, &load->err) &&
               lay_out(&load->layout, &load->record, &load->err) &&
               luts_attach(frame->master, &load->record.scene, &load->layout.camera, &load->luts, &load->err);
    if (load->ok && !load->record.done && rt_film_has_layers(&load->layout.camera)) {
        load->ok = scene_read_manifests(frame->master->store, &load->record.scene, &load->layout.manifests, &load->err);
    }
}

static void on_spooled_record(void *context, const struct spool_record *record)
{
    struct load *load = context;
    layout_file_record(&load->layout, *record, &load->tiles, &load->pieces);
}

static void read_spool(void *context)
{
    struct load *load = context;
    const struct open_frame *frame = load->frame;
    tile_table_init(&load->tiles, load->layout.tile_count);
    tile_table_init(&load->pieces, load->layout.piece_count);
    spool_init(&load->spool, store_spool_path(frame->master->store, frame->job_id, frame->index), frame->job_id,
               frame->index, load->layout.tile_side);
    load->ok = spool_recover(&load->spool, on_spooled_record, load, &load->was_of_other_revision, &load->err);
}

static void take_over(struct open_frame *frame, struct load *load)
{
    frame->stage = load->record.done ? FRAME_FINISHED : FRAME_IDLE;
    frame->number = layout_frame_number(&load->layout.camera, frame->index);
    frame->scene = load->record.scene;
    frame->layout = load->layout;
    frame->luts = load->luts;
    frame->encoded_camera = load->record.camera;
    frame->tiles = load->tiles;
    frame->pieces = load->pieces;
    frame->spool = load->spool;
    frame->has_file = load->spool.file_bytes > 0 || load->was_of_other_revision;
    frame->saved_done_count = load->record.tiles_done;
    if (frame->layout.coarse_count > 0) {
        camera_encode(&frame->layout.coarse_camera, &frame->encoded_coarse_camera);
    }
    if (frame->job && !load->record.done) {
        frame->job->record.tiles_done += (uint64_t)frame->tiles.done_count - load->record.tiles_done;
    }
    if (frame->job && load->was_of_other_revision) {
        job_note(frame->master, frame->job, RT_LOG_WARNING, NULL,
                 "%s starts over: its tiles are from another revision of the renderer", frame_label(frame).text);
    }
}

static void give_up(struct open_frame *frame, struct load *load)
{
    frame->stage = FRAME_UNLOADED;
    frame->retry_ms = master_now_ms(frame->master) + DISK_RETRY_MS;
    rt_buffer_release(&load->record.camera);
    luts_drop(load->luts);
    tile_table_release(&load->tiles);
    tile_table_release(&load->pieces);
    spool_release(&load->spool);
    rt_manifests_release(&load->layout.manifests);
    rt_wrap(&load->err, "the job's frame at position %" PRIu32 " cannot be loaded", frame->index + 1);
    if (load->err.code == RT_IO) {
        disk_watch_note(&frame->master->disk, &load->err);
    }
}

static void on_loaded(void *context)
{
    struct load *load = context;
    struct open_frame *frame = load->frame;
    if (load->ok) {
        take_over(frame, load);
    } else {
        give_up(frame, load);
    }
    struct rt_list waiters = frame->load_waiters;
    frame->load_waiters = (struct rt_list){0};
    for (size_t index = 0; index < waiters.count; index++) {
        const struct load_waiter *waiter = waiters.items[index];
        waiter->on_loaded(waiter->context, load->ok ? NULL : &load->err);
    }
    rt_list_free_items(&waiters);
    frame_drop(frame);
    free(load);
}

static void on_record_read(void *context)
{
    struct load *load = context;
    if (load->ok && !load->record.done) {
        work_queue_add(load->frame->master->file_queue, read_spool, on_loaded, load);
    } else {
        on_loaded(load);
    }
}

static void start_loading(struct open_frame *frame)
{
    struct load *load = rt_alloc(1, sizeof *load);
    load->frame = frame_hold(frame);
    frame->stage = FRAME_LOADING;
    work_queue_add(frame->master->store_queue, read_record, on_record_read, load);
}

struct open_frame *frame_acquire(struct master *master, struct job *job, uint32_t index)
{
    struct open_frame *frame = NULL;
    for (size_t place = 0; !frame && place < job->frames.count; place++) {
        struct open_frame *other = job->frames.items[place];
        frame = other->index == index ? other : NULL;
    }
    if (!frame) {
        frame = rt_alloc(1, sizeof *frame);
        *frame = (struct open_frame){.master = master, .job = job, .job_id = job->record.id, .index = index};
        rt_list_append(&job->frames, frame);
        rt_list_append(&master->frames, frame);
    }
    if (frame->stage == FRAME_UNLOADED) {
        start_loading(frame);
    }
    return frame_hold(frame);
}

void frame_when_loaded(struct open_frame *frame, void (*callback)(void *context, const struct rt_error *err),
                       void *context)
{
    if (frame->stage != FRAME_LOADING) {
        callback(context, NULL);
        return;
    }
    struct load_waiter *waiter = rt_alloc(1, sizeof *waiter);
    *waiter = (struct load_waiter){callback, context};
    rt_list_append(&frame->load_waiters, waiter);
}
