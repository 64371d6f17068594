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

void drawing_on_film_done(void *context, const struct rt_error *refusal)
{
    struct drawing *drawing = context;
    if (refusal) {
        drawing->view.err = *refusal;
        drawing->view.ok = rt_wrap(&drawing->view.err, "%s cannot be drawn", drawing->view.name);
    }
    drawing_answer(drawing, NULL);
}

bool drawing_fits(struct drawing *drawing, uint64_t bytes)
{
    struct view *view = &drawing->view;
    view->ok = memory_plan_check_film(&view->master->options.memory, bytes, &view->err) ||
               rt_wrap(&view->err, "%s is too large to draw", view->name);
    return view->ok;
}

void views_set_aside(struct master *master, uint64_t bytes)
{
    film_queue_set_aside(&master->films, bytes);
}

void views_give_back(struct master *master, uint64_t bytes)
{
    film_queue_give_back(&master->films, bytes);
}
