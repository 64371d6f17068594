/* An image as a file: the finished one from the disk, or one made of the tiles in its frame's spool. */
#include "common/base/memory.h"
#include "master/api/views/drawing.h"

#include <inttypes.h>
#include <stdlib.h>

struct file_view {
    struct drawing drawing;
    bool so_far;
    struct spool snapshot;
    struct tile_entry *entries;
};

static void draw_so_far(void *context, struct rt_pool *pool)
{
    struct file_view *file = context;
    struct view *view = &file->drawing.view;
    const struct frame_layout *layout = &view->frame->layout;
    view->ok = spool_open(&file->snapshot, &view->err);
    if (view->ok) {
        /* A try that meets damaged tiles strikes them out, and the next draws the file without them. */
        for (bool tries_again = true; tries_again;) {
            struct replay *replay =
                replay_new((struct replay_plan){&file->snapshot, layout, file->entries, NULL, NULL, pool});
            rt_buffer_release(&file->drawing.bytes);
            view->ok = rt_film_encode(replay_film(replay), view->output_index, pool, &file->drawing.bytes, &view->err);
            tries_again = replay_met_damage(replay);
            replay_free(replay);
        }
        drawing_seal(&file->drawing);
    }
}

static void on_drawn(void *context, const struct rt_error *refusal)
{
    struct file_view *file = context;
    frame_end_reading(file->drawing.view.frame, &file->snapshot);
    free(file->entries);
    drawing_on_film_done(file, refusal);
}

static void on_found(struct view *view)
{
    static const struct film_steps steps = {NULL, draw_so_far, on_drawn};
    struct file_view *file = (struct file_view *)view;
    if (view->ok && !view->image.done && !file->so_far) {
        view->ok = rt_fail(&view->err, RT_REFUSED, "%s of job %" PRIu64 " is not finished", view->name, view->job_id);
    }
    uint64_t bytes = view->ok && view->frame ? replay_bytes(&view->camera, view->frame->layout.tile_side,
                                                            view->master->options.memory.film_thread_count) +
                                                   rt_film_file_bytes(&view->camera, view->output_index)
                                             : 0;
    if (view->ok && view->image.done) {
        char *path = store_image_path(view->master->store, view->job_id, view->image.name);
        drawing_answer(&file->drawing, path);
        free(path);
    } else if (view->ok && drawing_fits(&file->drawing, bytes)) {
        file->snapshot = frame_begin_reading(view->frame);
        file->entries = tile_table_copy_entries(&view->frame->tiles);
        film_queue_add(&view->master->films, bytes, &steps, file);
    } else {
        drawing_answer(&file->drawing, NULL);
    }
}

void views_get_file(struct master *master, uint64_t job_id, const char *image_name, bool so_far,
                    on_picture_made *on_made, void *context)
{
    struct file_view *file = rt_alloc(1, sizeof *file);
    file->drawing = (struct drawing){.view.on_found = on_found, .on_made = on_made, .context = context};
    file->so_far = so_far;
    view_find(&file->drawing.view, master, job_id, image_name);
}
