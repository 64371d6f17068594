#include "master/api/views/view.h"

#include "master/frames/loading.h"
#include "proto/bundle/bundle.h"

#include <stdio.h>
#include <string.h>

static bool read_camera(struct view *view)
{
    struct frame_record record = {0};
    luts_drop(view->luts);
    view->luts = NULL;
    bool ok = store_read_frame(view->master->store, view->job_id, view->image.frame_index, &record, &view->err) &&
              camera_decode(&view->camera, record.camera.data, record.camera.size, &view->err) &&
              luts_attach(view->master, &record.scene, &view->camera, &view->luts, &view->err);
    rt_buffer_release(&record.camera);
    view->output_index = 0;
    while (view->output_index + 1 < view->camera.output_count &&
           strcmp(view->camera.outputs[view->output_index].name, view->image.name) != 0) {
        view->output_index++;
    }
    return ok;
}

static void look_up(void *context)
{
    struct view *view = context;
    struct store *store = view->master->store;
    view->ok = store_find_image(store, view->job_id, view->name, &view->image, &view->err) && read_camera(view);
    if (view->ok && view->image.done && view->wants_keepsake) {
        view->ok = store_read_keepsake(store, view->job_id, view->image.frame_index, view->keepsake_kind,
                                       &view->keepsake, &view->err);
    }
}

static void on_looked_up(void *context);

static void on_frame_loaded(void *context, const struct rt_error *err)
{
    struct view *view = context;
    if (err) {
        view->ok = false;
        view->err = *err;
    } else if (view->frame->stage == FRAME_FINISHED) {
        frame_drop(view->frame);
        view->frame = NULL;
        work_queue_add(view->master->store_queue, look_up, on_looked_up, view);
        return;
    }
    view->on_found(view);
}

static void on_looked_up(void *context)
{
    struct view *view = context;
    struct job *job = job_find_or_fail(view->master, view->job_id, &view->err);
    view->ok = view->ok && job;
    if (!view->ok || view->image.done) {
        view->on_found(view);
        return;
    }
    view->frame = frame_acquire(view->master, job, view->image.frame_index);
    frame_when_loaded(view->frame, on_frame_loaded, view);
}

void view_find(struct view *view, struct master *master, uint64_t job_id, const char *image_name)
{
    view->master = master;
    view->job_id = job_id;
    /* A name that is too long stays empty, which no image's is. */
    snprintf(view->name, sizeof view->name, "%s", strlen(image_name) < sizeof view->name ? image_name : "");
    work_queue_add(master->store_queue, look_up, on_looked_up, view);
}

void view_release(struct view *view)
{
    if (view->frame) {
        frame_drop(view->frame);
    }
    luts_drop(view->luts);
    rt_buffer_release(&view->keepsake);
}
