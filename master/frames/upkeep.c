#include "master/frames/upkeep.h"

#include "common/base/memory.h"

#include <stdlib.h>
#include <unistd.h>

enum { LINGER_MS = 10000 }; /* of a frame that someone has looked at, and may again */

static void delete_file(void *path)
{
    unlink(path);
}

static void delete_spool(struct open_frame *frame)
{
    if (frame->has_file && frame->reader_count == 0) {
        frame->has_file = false;
        work_queue_add(frame->master->file_queue, delete_file, free, rt_strdup(frame->spool.path));
    }
}

struct strays {
    const struct store *store;
    uint64_t job_id;
    struct rt_camera camera;
};

static void delete_stray_images(void *context)
{
    const struct strays *strays = context;
    for (uint32_t index = 0; index < strays->camera.output_count; index++) {
        store_discard_image(strays->store, strays->job_id, strays->camera.outputs[index].name);
    }
}

/* A task that was under way may have put files back after its job's were swept. */
static void delete_strays(struct open_frame *frame)
{
    struct strays *strays = rt_alloc(1, sizeof *strays);
    *strays = (struct strays){frame->master->store, frame->job_id, frame->layout.camera};
    work_queue_add(frame->master->file_queue, delete_stray_images, free, strays);
    delete_spool(frame);
}

static void forget_preview(struct open_frame *frame)
{
    rt_preview_free(frame->preview);
    frame->master->preview_bytes -= frame->preview_bytes;
    frame->preview = NULL;
    frame->preview_bytes = 0;
}

static void frame_free(struct open_frame *frame)
{
    if (frame->job) {
        rt_list_remove(&frame->job->frames, frame);
    }
    forget_preview(frame);
    frame_release_tail(frame);
    spool_release(&frame->spool);
    rt_manifests_release(&frame->layout.manifests);
    tile_table_release(&frame->tiles);
    tile_table_release(&frame->pieces);
    rt_buffer_release(&frame->encoded_camera);
    rt_buffer_release(&frame->encoded_coarse_camera);
    luts_drop(frame->luts);
    free(frame);
}

static bool is_needed(const struct open_frame *frame)
{
    if (frame->hold_count > 0 || !frame->job || frame->stage == FRAME_FINISHED) {
        return frame->hold_count > 0;
    }
    /* The store must have its progress before it is loaded again, which counts on that. */
    bool is_saved = frame->saved_done_count == frame->tiles.done_count &&
                    frame->saved_batch <= frame->master->journal.last_written_batch;
    return frame->wanted || frame->stage > FRAME_IDLE || frame_tail_bytes(frame) > 0 || frame->preview || !is_saved;
}

static void look_after(struct open_frame *frame)
{
    struct master *master = frame->master;
    frame_write_tail_if_due(frame);
    if (frame->stage == FRAME_FINISHED) {
        delete_spool(frame);
    }
    if (frame->reader_count == 0 && (master_now_ms(master) - frame->previewed_ms > LINGER_MS ||
                                     master->preview_bytes > master->options.memory.preview_bytes)) {
        forget_preview(frame);
    }
}

void frames_tick(struct master *master)
{
    /* Newest first, so that the previews that are kept are those of the frames that will end first. */
    for (size_t index = master->frames.count; index-- > 0;) {
        struct open_frame *frame = master->frames.items[index];
        look_after(frame);
        if (is_needed(frame)) {
            continue;
        }
        if (!frame->job) {
            delete_strays(frame);
        }
        rt_list_remove_at(&master->frames, index);
        frame_free(frame);
    }
}

void frames_checkpoint(struct master *master)
{
    for (size_t index = 0; index < master->frames.count; index++) {
        struct open_frame *frame = master->frames.items[index];
        if (frame->stage >= FRAME_IDLE && frame->stage < FRAME_FINISHED &&
            frame->saved_done_count != frame->tiles.done_count) {
            frame->saved_done_count = frame->tiles.done_count;
            frame->saved_batch = master->journal.batch;
            store_note_progress(&master->journal.changes, frame->job_id, frame->index, frame->saved_done_count);
        }
    }
}

void frames_leave_job(struct job *job)
{
    for (size_t index = 0; index < job->frames.count; index++) {
        ((struct open_frame *)job->frames.items[index])->job = NULL;
    }
    rt_list_release(&job->frames);
}

void frames_free_all(struct master *master)
{
    for (size_t index = 0; index < master->frames.count; index++) {
        frame_free(master->frames.items[index]);
    }
    rt_list_release(&master->frames);
}
