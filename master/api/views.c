/* A finished image is looked up in the store. For any other, its frame is brought into memory and its spool is read. */
#include "master/api/views.h"

#include "common/base/memory.h"
#include "master/finish/thumbnail.h"
#include "master/frames/frame.h"
#include "master/peers/worker.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { PREVIEW_SIDE_MAX = 960 };

struct view {
    struct master *master;
    uint64_t job_id;
    char name[RT_NAME_BYTES];
    enum control_picture_kind kind;
    uint32_t side_max;
    control_on_picture *on_picture; /* one of these two */
    control_on_reply *on_tiles;
    void *context;

    struct image_record image;
    struct frame *frame; /* held */
    struct spool snapshot;
    struct tile_entry *entries;
    struct rt_buffer bytes;
    struct hash hash;
    size_t preview_bytes;
    bool ok;
    struct rt_error err;
};

static void view_free(struct view *view)
{
    if (view->frame) {
        frame_drop(view->frame);
    }
    rt_buffer_release(&view->bytes);
    free(view->entries);
    free(view);
}

static void fail(struct view *view, const struct rt_error *err)
{
    if (view->on_tiles) {
        view->on_tiles(view->context, NULL, err);
    } else {
        view->on_picture(view->context, NULL, err);
    }
    view_free(view);
}

/* Takes the map. */
static void answer_with_tiles(struct view *view, cJSON *map)
{
    rt_fail(&view->err, RT_IO, "the stored map of tiles is damaged");
    view->on_tiles(view->context, map, &view->err);
    cJSON_Delete(map);
    view_free(view);
}

static void answer_with_bytes(void *context)
{
    struct view *view = context;
    if (!view->ok) {
        fail(view, &view->err);
        return;
    }
    struct control_picture picture = {
        .data = view->bytes.data, .size = view->bytes.size, .hash = view->hash, .finished = view->image.done};
    view->on_picture(view->context, &picture, NULL);
    view_free(view);
}

static void answer_with_file(struct view *view)
{
    char *path = store_image_path(view->master->store, view->job_id, view->name);
    struct control_picture picture = {
        .path = path, .size = view->image.file.size, .hash = view->image.file.hash, .finished = true};
    view->on_picture(view->context, &picture, NULL);
    free(path);
    view_free(view);
}

static bool read_finished_image(struct view *view)
{
    char *path = store_image_path(view->master->store, view->job_id, view->name);
    bool ok = rt_read_file(&view->bytes, path, view->image.file.size, &view->err);
    struct hash actual = hash_of(view->bytes.data, view->bytes.size);
    ok = ok && (hash_equal(&actual, &view->image.file.hash) || rt_fail(&view->err, RT_IO, "%s is damaged", path));
    free(path);
    return ok;
}

static void draw_thumbnail(void *context)
{
    struct view *view = context;
    bool was_kept = view->bytes.size > 0;
    if (!was_kept || view->side_max < THUMBNAIL_SIDE) {
        view->ok = (was_kept || read_finished_image(view)) &&
                   thumbnail_shrink(&view->bytes, RT_MIN(view->side_max, THUMBNAIL_SIDE), &view->err);
    }
    view->hash = hash_of(view->bytes.data, view->bytes.size);
}

static void draw_preview(void *context)
{
    struct view *view = context;
    struct frame *frame = view->frame;
    uint32_t side = view->side_max <= THUMBNAIL_SIDE ? THUMBNAIL_SIDE : PREVIEW_SIDE_MAX;
    if (!frame->preview || frame->preview_side < side) {
        rt_preview_free(frame->preview);
        frame->preview = rt_preview_new(&frame->layout.camera, side);
        frame->preview_side = side;
        frame->preview_offset = SPOOL_FIRST_OFFSET;
    }
    view->preview_bytes = rt_preview_bytes(frame->preview);
    view->ok = spool_open(&view->snapshot, &view->err);
    if (view->ok) {
        replay_to_preview(&view->snapshot, &frame->layout, frame->preview_offset, frame->preview);
        frame->preview_offset = RT_MAX(frame->preview_offset, view->snapshot.total_bytes);
        rt_preview_encode(frame->preview, view->side_max, &view->bytes);
        view->hash = hash_of(view->bytes.data, view->bytes.size);
    }
}

static void on_preview_drawn(void *context)
{
    struct view *view = context;
    struct frame *frame = view->frame;
    view->master->preview_bytes += view->preview_bytes - frame->preview_bytes;
    frame->preview_bytes = view->preview_bytes;
    frame->previewed_ms = master_now_ms(view->master);
    frame_end_reading(frame, &view->snapshot);
    answer_with_bytes(view);
}

static void draw_partial(void *context, struct rt_pool *pool)
{
    struct view *view = context;
    const struct frame_layout *layout = &view->frame->layout;
    uint32_t output_index = 0;
    while (output_index + 1 < layout->camera.output_count &&
           strcmp(layout->camera.outputs[output_index].name, view->name) != 0) {
        output_index++;
    }
    view->ok = spool_open(&view->snapshot, &view->err);
    if (view->ok) {
        struct rt_film *film = rt_film_new(&layout->camera);
        replay_to_film(&view->snapshot, layout, view->entries, film, NULL, pool);
        view->ok = rt_film_encode(film, output_index, pool, &view->bytes, &view->err);
        view->hash = hash_of(view->bytes.data, view->bytes.size);
        rt_film_free(film);
    }
}

static void on_partial_drawn(void *context, bool ran)
{
    struct view *view = context;
    frame_end_reading(view->frame, &view->snapshot);
    view->ok = ran ? view->ok : rt_fail(&view->err, RT_CANCELLED, "the master is stopping");
    answer_with_bytes(view);
}

struct holders {
    const struct frame *frame;
    const char *worker_name;
    const char **names;
};

static void on_owed_tile(void *context, void *frame, uint32_t tile_index)
{
    struct holders *holders = context;
    if (frame == holders->frame) {
        holders->names[tile_index] = holders->worker_name;
    }
}

static cJSON *report_live_tiles(const struct frame *frame)
{
    const struct rt_list *workers = &frame->master->workers;
    struct holders holders = {.frame = frame, .names = rt_alloc(frame->tiles.count, sizeof *holders.names)};
    for (size_t index = 0; index < workers->count; index++) {
        const struct worker *worker = workers->items[index];
        holders.worker_name = worker->hello.name;
        scheduler_each_owed_tile(worker->scheduled, on_owed_tile, &holders);
    }
    cJSON *map = tile_table_report(&frame->tiles, frame->index, frame->layout.camera.region, frame->layout.tile_side,
                                   holders.names);
    free(holders.names);
    return map;
}

static void start(struct view *view);

static void on_frame_loaded(void *context, const struct rt_error *err)
{
    static const struct film_steps partial_steps = {NULL, draw_partial, on_partial_drawn};
    struct view *view = context;
    struct frame *frame = view->frame;
    if (err) {
        fail(view, err);
    } else if (frame->stage == FRAME_FINISHED) {
        frame_drop(frame);
        view->frame = NULL;
        start(view);
    } else if (view->on_tiles) {
        answer_with_tiles(view, report_live_tiles(frame));
    } else if (view->kind == PICTURE_PREVIEW) {
        view->snapshot = frame_begin_reading(frame);
        work_queue_add(view->master->view_queue, draw_preview, on_preview_drawn, view);
    } else {
        view->snapshot = frame_begin_reading(frame);
        view->entries = tile_table_copy_entries(&frame->tiles);
        film_queue_add(&view->master->films, rt_film_bytes(&frame->layout.camera), &partial_steps, view);
    }
}

static void look_up(void *context)
{
    struct view *view = context;
    struct store *store = view->master->store;
    view->ok = store_find_image(store, view->job_id, view->name, &view->image, &view->err);
    if (view->ok && view->image.done && (view->on_tiles || view->kind == PICTURE_PREVIEW)) {
        view->ok =
            store_read_keepsake(store, view->job_id, view->image.frame_index,
                                view->on_tiles ? KEEPSAKE_TILE_MAP : KEEPSAKE_THUMBNAIL, &view->bytes, &view->err);
    }
}

static void on_looked_up(void *context)
{
    struct view *view = context;
    struct job *job = job_find_or_fail(view->master, view->job_id, &view->err);
    if (!job || !view->ok) {
        fail(view, &view->err);
    } else if (view->image.done && view->on_tiles) {
        answer_with_tiles(view, cJSON_ParseWithLength((const char *)view->bytes.data, view->bytes.size));
    } else if (view->image.done && view->kind == PICTURE_PREVIEW) {
        work_queue_add(view->master->view_queue, draw_thumbnail, answer_with_bytes, view);
    } else if (view->image.done) {
        answer_with_file(view);
    } else if (view->kind == PICTURE_FINISHED) {
        rt_fail(&view->err, RT_REFUSED, "%s of job %" PRIu64 " is not finished", view->name, view->job_id);
        fail(view, &view->err);
    } else {
        view->frame = frame_acquire(view->master, job, view->image.frame_index);
        frame_when_loaded(view->frame, on_frame_loaded, view);
    }
}

static void start(struct view *view)
{
    work_queue_add(view->master->store_queue, look_up, on_looked_up, view);
}

static struct view *view_new(struct master *master, uint64_t job_id, const char *name, enum control_picture_kind kind,
                             void *context)
{
    struct view *view = rt_alloc(1, sizeof *view);
    *view = (struct view){.master = master, .job_id = job_id, .kind = kind, .context = context};
    /* A name that is too long stays empty, which no image's is. */
    snprintf(view->name, sizeof view->name, "%s", strlen(name) < sizeof view->name ? name : "");
    return view;
}

void control_picture(struct master *master, uint64_t job_id, const char *image_name, enum control_picture_kind kind,
                     uint32_t side_max, control_on_picture *on_picture, void *context)
{
    struct view *view = view_new(master, job_id, image_name, kind, context);
    view->on_picture = on_picture;
    view->side_max = side_max ? side_max : PREVIEW_SIDE_MAX;
    start(view);
}

void views_report_tiles(struct master *master, uint64_t job_id, const char *image_name, control_on_reply *on_reply,
                        void *context)
{
    struct view *view = view_new(master, job_id, image_name, PICTURE_PREVIEW, context);
    view->on_tiles = on_reply;
    start(view);
}
