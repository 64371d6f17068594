#include "master/finish/assembly.h"

#include "common/base/clock.h"
#include "common/base/memory.h"
#include "master/finish/thumbnail.h"
#include "master/finish/tries.h"
#include "master/frames/feed.h"

#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

enum { LARGE_FILM_SHARE = 8 };

enum outcome { OUTCOME_WRITTEN, OUTCOME_DAMAGED_TILES, OUTCOME_DISK_TROUBLE, OUTCOME_IMPOSSIBLE };

/* The frame's tile table does not change while this is under way, so the work reads it in place. */
struct assembly {
    struct open_frame *frame;
    bool is_large; /* enough to have the master killed */
    struct spool snapshot;
    struct tile_entry *entries, *pieces; /* copies, less what was damaged */
    enum outcome outcome;
    struct rt_error err;
    struct rt_list changes;
    uint64_t elapsed_ns;
};

static bool make_folder_for(const char *path, struct rt_error *err)
{
    char *folder = rt_path_folder(path);
    bool ok = access(folder, F_OK) == 0 || (rt_make_folder(folder, 0777, err) && rt_sync_parent(folder, err));
    free(folder);
    return ok;
}

struct digest {
    struct hasher *hasher;
    uint64_t size;
};

static void on_image_bytes(void *context, const void *data, size_t size)
{
    struct digest *digest = context;
    hasher_add(digest->hasher, data, size);
    digest->size += size;
}

static enum outcome make_image(struct assembly *assembly, struct rt_film *film, uint32_t output_index,
                               struct rt_pool *pool)
{
    const struct open_frame *frame = assembly->frame;
    const char *name = frame->layout.camera.outputs[output_index].name;
    char *path = store_image_path(frame->master->store, frame->job_id, name);
    struct digest digest = {.hasher = hasher_new()};
    struct rt_film_writing writing = {
        .pool = pool, .durability = RT_WRITE_SYNCED, .on_bytes = on_image_bytes, .context = &digest};
    enum outcome outcome = OUTCOME_WRITTEN;
    if (!make_folder_for(path, &assembly->err)) {
        outcome = OUTCOME_DISK_TROUBLE;
    } else if (!rt_film_write(film, output_index, path, &writing, &assembly->err)) {
        bool may_pass = assembly->err.code == RT_IO || assembly->err.code == RT_NOT_FOUND;
        outcome = may_pass ? OUTCOME_DISK_TROUBLE : OUTCOME_IMPOSSIBLE;
    } else {
        struct blob_ref file = {hasher_finish(digest.hasher), digest.size};
        store_note_image_done(&assembly->changes, frame->job_id, name, &file);
    }
    hasher_free(digest.hasher);
    free(path);
    return outcome;
}

static void note_keepsakes(struct assembly *assembly, const struct rt_preview *preview)
{
    const struct open_frame *frame = assembly->frame;
    struct rt_buffer thumbnail = {0};
    if (preview) {
        rt_preview_encode(preview, THUMBNAIL_SIDE, &thumbnail);
    }
    cJSON *map =
        tile_table_report(&frame->tiles, frame->index, frame->layout.camera.region, frame->layout.tile_side, NULL);
    char *map_text = cJSON_PrintUnformatted(map);
    store_note_frame_done(&assembly->changes, frame->job_id, frame->index, &thumbnail, map_text);
    cJSON_free(map_text);
    cJSON_Delete(map);
    rt_buffer_release(&thumbnail);
}

static void develop(struct assembly *assembly, struct rt_pool *pool)
{
    const struct open_frame *frame = assembly->frame;
    const struct frame_layout *layout = &frame->layout;
    uint64_t start_ns = rt_now_ns();
    if (!spool_open(&assembly->snapshot, &assembly->err)) {
        assembly->outcome = OUTCOME_DISK_TROUBLE;
        return;
    }
    assembly->entries = tile_table_copy_entries(&frame->tiles);
    struct rt_preview *preview = thumbnail_is_kept(layout) ? rt_preview_new(&layout->camera, THUMBNAIL_SIDE) : NULL;
    assembly->pieces = tile_table_copy_entries(&frame->pieces);
    struct replay *replay = replay_new(
        (struct replay_plan){&assembly->snapshot, layout, assembly->entries, assembly->pieces, preview, pool});
    if (frame->pieces.done_count < frame->pieces.count) {
        replay_check(replay);
        assembly->outcome = OUTCOME_DAMAGED_TILES;
    }
    for (uint32_t index = 0; assembly->outcome == OUTCOME_WRITTEN && index < layout->camera.output_count; index++) {
        assembly->outcome = make_image(assembly, replay_film(replay), index, pool);
    }
    if (replay_met_damage(replay)) {
        assembly->outcome = OUTCOME_DAMAGED_TILES;
    }
    replay_free(replay);
    if (assembly->outcome == OUTCOME_WRITTEN) {
        note_keepsakes(assembly, preview);
    }
    rt_preview_free(preview);
    assembly->elapsed_ns = rt_now_ns() - start_ns;
}

static void assemble(void *context, struct rt_pool *pool)
{
    struct assembly *assembly = context;
    const struct open_frame *frame = assembly->frame;
    if (!assembly->is_large) {
        develop(assembly, pool);
        return;
    }
    char *tries_path = store_tries_path(frame->master->store, frame->job_id, frame->index);
    if (tries_begin(tries_path, &assembly->err)) {
        develop(assembly, pool);
        tries_end(tries_path);
    } else {
        assembly->outcome = OUTCOME_IMPOSSIBLE;
    }
    free(tries_path);
}

static void wait_for_retry(struct open_frame *frame, enum frame_stage stage)
{
    frame->stage = stage;
    frame->retry_ms = master_now_ms(frame->master) + DISK_RETRY_MS;
}

static void on_recorded(void *context, const struct rt_error *err)
{
    struct open_frame *frame = context;
    if (err) {
        wait_for_retry(frame, FRAME_UNRECORDED);
    } else {
        feed_finish_frame(frame);
    }
    frame_drop(frame);
}

/* Not synced: if a power cut takes the record, the frame is rendered again to the same bytes. */
static void write_record(struct open_frame *frame)
{
    frame->stage = FRAME_ASSEMBLING;
    journal_write(&frame->master->journal, RT_WRITE_FAST, on_recorded, frame_hold(frame));
}

static void record(struct assembly *assembly)
{
    struct open_frame *frame = assembly->frame;
    for (size_t index = 0; index < assembly->changes.count; index++) {
        rt_list_append(&frame->master->journal.changes, assembly->changes.items[index]);
    }
    rt_list_release(&assembly->changes);
    frame->job->record.assemble_ns += assembly->elapsed_ns;
    job_note(frame->master, frame->job, RT_LOG_INFO, NULL, "wrote %s", frame_label(frame).text);
    write_record(frame);
}

/* Returns how many. */
static uint32_t forget_damaged(struct open_frame *frame, struct tile_table *table, const struct tile_entry *checked,
                               const char *what)
{
    const char *worker_name = NULL;
    uint32_t count = 0;
    for (uint32_t index = 0; index < table->count; index++) {
        if (checked[index].offset == 0 && table->entries[index].offset != 0) {
            worker_name = worker_name ? worker_name : tile_table_worker_name(table, index);
            tile_table_clear(table, index);
            count++;
        }
    }
    if (count > 0) {
        job_note(frame->master, frame->job, RT_LOG_WARNING, worker_name,
                 "%s: damaged %s again: %" PRIu32 ", the first from worker %s", frame_label(frame).text, what, count,
                 worker_name);
    }
    return count;
}

static void redo_damaged_tiles(struct assembly *assembly)
{
    struct open_frame *frame = assembly->frame;
    frame->suspect = true;
    frame->job->record.tiles_done -= forget_damaged(frame, &frame->tiles, assembly->entries, "tiles will be rendered");
    forget_damaged(frame, &frame->pieces, assembly->pieces, "pieces will be denoised");
    feed_reopen_frame(frame);
}

static void act_on_outcome(struct assembly *assembly)
{
    struct open_frame *frame = assembly->frame;
    switch (assembly->outcome) {
    case OUTCOME_WRITTEN:
        record(assembly);
        break;
    case OUTCOME_DAMAGED_TILES:
        redo_damaged_tiles(assembly);
        break;
    case OUTCOME_DISK_TROUBLE:
        disk_watch_note(&frame->master->disk, &assembly->err);
        wait_for_retry(frame, FRAME_COMPLETE);
        break;
    case OUTCOME_IMPOSSIBLE:
        if (!job_has_ended(frame->job)) {
            rt_wrap(&assembly->err, "%s", frame_label(frame).text);
            job_halt(frame->master, frame->job, JOB_FAILED, assembly->err.message);
        }
        feed_reopen_frame(frame);
        break;
    }
}

static void on_admitted(void *context)
{
    struct assembly *assembly = context;
    assembly->snapshot = frame_begin_reading(assembly->frame);
}

static void on_assembled(void *context, const struct rt_error *refusal)
{
    struct assembly *assembly = context;
    struct open_frame *frame = assembly->frame;
    if (refusal) {
        assembly->outcome = OUTCOME_IMPOSSIBLE;
        assembly->err = *refusal;
    } else {
        frame_end_reading(frame, &assembly->snapshot);
    }
    if (frame->job && !(refusal && refusal->code == RT_CANCELLED)) {
        act_on_outcome(assembly);
    }
    frame_drop(frame);
    rt_list_free_items(&assembly->changes);
    free(assembly->entries);
    free(assembly->pieces);
    free(assembly);
}

void assembly_start(struct open_frame *frame)
{
    static const struct film_steps steps = {on_admitted, assemble, on_assembled};
    struct assembly *assembly = rt_alloc(1, sizeof *assembly);
    assembly->frame = frame_hold(frame);
    frame->stage = FRAME_ASSEMBLING;
    const struct memory_plan *plan = &frame->master->options.memory;
    uint64_t bytes = replay_bytes(&frame->layout.camera, frame->layout.tile_side, plan->film_thread_count);
    assembly->is_large = bytes > plan->film_bytes_max / LARGE_FILM_SHARE;
    film_queue_add(&frame->master->films, bytes, &steps, assembly);
}

void assembly_tick(struct master *master)
{
    for (size_t index = 0; index < master->frames.count; index++) {
        struct open_frame *frame = master->frames.items[index];
        bool is_due = frame->job && master_now_ms(master) >= frame->retry_ms;
        if (is_due && frame->stage == FRAME_COMPLETE) {
            assembly_start(frame);
        } else if (is_due && frame->stage == FRAME_UNRECORDED) {
            write_record(frame);
        }
    }
}
