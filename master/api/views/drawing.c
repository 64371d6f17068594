#include "master/api/views/drawing.h"

#include <stdlib.h>

void drawing_seal(struct drawing *drawing)
{
    drawing->hash = hash_of(drawing->bytes.data, drawing->bytes.size);
}

void drawing_answer(struct drawing *drawing, const char *path)
{
    struct view *view = &drawing->view;
    struct picture picture = {.path = path,
                              .data = drawing->bytes.data,
                              .size = path ? view->image.file.size : drawing->bytes.size,
                              .hash = path ? view->image.file.hash : drawing->hash,
                              .finished = view->image.done};
    drawing->on_made(drawing->context, view->ok ? &picture : NULL, &view->err);
    view_release(view);
    rt_buffer_release(&drawing->bytes);
    free(drawing);
}

void drawing_on_film_done(void *context, bool ran)
{
    struct drawing *drawing = context;
    if (!ran) {
        drawing->view.ok = rt_fail(&drawing->view.err, RT_CANCELLED, "the master is stopping");
    }
    drawing_answer(drawing, NULL);
}

bool drawing_fits(struct drawing *drawing, uint64_t bytes)
{
    struct view *view = &drawing->view;
    view->ok = bytes <= view->master->options.machine_bytes ||
               rt_fail(&view->err, RT_LIMIT, "%s is too large to draw in the master's memory", view->name);
    return view->ok;
}
