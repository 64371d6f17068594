/* An image as a PNG to look at: from its frame's spool while it is unfinished, and then from its thumbnail or file. */
#include "common/base/file.h"
#include "common/base/memory.h"
#include "common/film/preview_file.h"
#include "master/api/views/drawing.h"
#include "master/finish/thumbnail.h"

#include <stdlib.h>

enum { LIVE_SIDE_MAX = 960 };

struct preview_view {
    struct drawing drawing;
    uint32_t side_max;
    struct spool snapshot;
    size_t held_bytes; /* by the frame's preview */
};

/* The frame keeps its preview between looks, so each reads only the tiles that have come since the last. */
static void draw_live(void *context)
{
    struct preview_view *preview = context;
    struct view *view = &preview->drawing.view;
    struct open_frame *frame = view->frame;
    const struct rt_output *look = rt_preview_look(&view->camera, view->output_index);
    uint32_t side = preview->side_max <= THUMBNAIL_SIDE ? THUMBNAIL_SIDE : LIVE_SIDE_MAX;
    if (!frame->preview || frame->preview_side < side) {
        rt_preview_free(frame->preview);
        frame->preview = rt_preview_new(&view->camera, side);
        frame->preview_side = side;
        frame->preview_offset = SPOOL_FIRST_OFFSET;
    }
    if (rt_preview_watch(frame->preview, look)) {
        frame->preview_offset = SPOOL_FIRST_OFFSET;
    }
    preview->held_bytes = rt_preview_bytes(frame->preview);
    view->ok = spool_open(&preview->snapshot, &view->err);
    if (view->ok) {
        replay_to_preview(&preview->snapshot, &frame->layout, frame->preview_offset, frame->preview);
        frame->preview_offset = RT_MAX(frame->preview_offset, preview->snapshot.total_bytes);
        rt_preview_encode_as(frame->preview, look, preview->side_max, &preview->drawing.bytes);
    }
}

static void on_live_drawn(void *context)
{
    struct preview_view *preview = context;
    struct open_frame *frame = preview->drawing.view.frame;
    frame->master->preview_bytes += preview->held_bytes - frame->preview_bytes;
    frame->preview_bytes = preview->held_bytes;
    frame->previewed_ms = master_now_ms(frame->master);
    frame_end_reading(frame, &preview->snapshot);
    drawing_answer(&preview->drawing, NULL);
}

static void draw_from_thumbnail(void *context)
{
    static const struct rt_output png = {.format = RT_FORMAT_PNG};
    struct preview_view *preview = context;
    struct view *view = &preview->drawing.view;
    view->ok =
        rt_preview_of_file(&view->keepsake, &png, &png, preview->side_max, NULL, &preview->drawing.bytes, &view->err);
    drawing_seal(&preview->drawing);
}

static void on_thumbnail_drawn(void *context)
{
    drawing_answer(context, NULL);
}

static void draw_from_file(void *context, struct rt_pool *pool)
{
    struct preview_view *preview = context;
    struct view *view = &preview->drawing.view;
    char *path = store_image_path(view->master->store, view->job_id, view->image.name);
    struct rt_buffer file = {0};
    view->ok = rt_read_file(&file, path, view->image.file.size, &view->err);
    struct hash actual = hash_of(file.data, file.size);
    view->ok = view->ok &&
               (hash_equal(&actual, &view->image.file.hash) || rt_fail(&view->err, RT_IO, "%s is damaged", path)) &&
               rt_preview_of_file(&file, &view->camera.outputs[view->output_index],
                                  rt_preview_look(&view->camera, view->output_index), preview->side_max, pool,
                                  &preview->drawing.bytes, &view->err);
    drawing_seal(&preview->drawing);
    rt_buffer_release(&file);
    free(path);
}

/* A frame has at most one thumbnail. It also stands in for a file that is too large to open. */
static void draw_finished(struct preview_view *preview)
{
    static const struct film_steps steps = {NULL, draw_from_file, drawing_on_film_done};
    struct view *view = &preview->drawing.view;
    const struct rt_output *output = &view->camera.outputs[view->output_index];
    uint64_t bytes = view->image.file.size + rt_preview_of_file_bytes(output, view->camera.region);
    bool fits = drawing_fits(&preview->drawing, bytes);
    bool has_thumbnail =
        view->keepsake.size > 0 && rt_preview_look(&view->camera, view->output_index) == rt_preview_main(&view->camera);
    if (has_thumbnail && (preview->side_max <= THUMBNAIL_SIDE || !fits)) {
        work_queue_add(view->master->view_queue, draw_from_thumbnail, on_thumbnail_drawn, preview);
    } else if (fits) {
        film_queue_add(&view->master->films, bytes, &steps, preview);
    } else {
        drawing_answer(&preview->drawing, NULL);
    }
}

static void on_found(struct view *view)
{
    struct preview_view *preview = (struct preview_view *)view;
    if (!view->ok) {
        drawing_answer(&preview->drawing, NULL);
    } else if (view->image.done) {
        draw_finished(preview);
    } else {
        preview->snapshot = frame_begin_reading(view->frame);
        work_queue_add(view->master->view_queue, draw_live, on_live_drawn, preview);
    }
}

void views_get_preview(struct master *master, uint64_t job_id, const char *image_name, uint32_t side_max,
                       on_picture_made *on_made, void *context)
{
    struct preview_view *preview = rt_alloc(1, sizeof *preview);
    preview->drawing = (struct drawing){
        .view = {.wants_keepsake = true, .keepsake_kind = KEEPSAKE_THUMBNAIL, .on_found = on_found},
        .on_made = on_made,
        .context = context,
    };
    preview->side_max = side_max;
    view_find(&preview->drawing.view, master, job_id, image_name);
}
