/* Not an image, but how it is to be shown, for a client that makes a video of float files. */
#include "common/base/memory.h"
#include "common/film/developing.h"
#include "master/api/views/drawing.h"

static void encode(void *context)
{
    struct drawing *drawing = context;
    const struct view *view = &drawing->view;
    look_encode(&view->camera, view->output_index,
                rt_output_lut_number_count(&view->camera.outputs[view->output_index]), &drawing->bytes);
    drawing_seal(drawing);
}

static void answer(void *drawing)
{
    drawing_answer(drawing, NULL);
}

static void on_found(struct view *view)
{
    if (view->ok) {
        work_queue_add(view->master->view_queue, encode, answer, view);
    } else {
        answer(view);
    }
}

void views_get_look(struct master *master, uint64_t job_id, const char *image_name, on_picture_made *on_made,
                    void *context)
{
    struct drawing *drawing = rt_alloc(1, sizeof *drawing);
    *drawing = (struct drawing){.view.on_found = on_found, .on_made = on_made, .context = context};
    view_find(&drawing->view, master, job_id, image_name);
}
