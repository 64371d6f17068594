/* master/api/views/drawing.h: a view that ends in a picture. */
#pragma once

#include "master/api/views/picture.h"
#include "master/api/views/view.h"

/* It starts a block from rt_alloc, which its answer frees. */
struct drawing {
    struct view view;
    on_picture_made *on_made;
    void *context;
    struct rt_buffer bytes;
    struct hash hash;
};

/* On any thread, once the bytes are whole. */
void drawing_seal(struct drawing *drawing);
/* With the view's error if it has one, or else the file at the path, or else the bytes. */
void drawing_answer(struct drawing *drawing, const char *path);
/* The last of a drawing's film_steps. */
void drawing_on_film_done(void *context, const struct rt_error *refusal);
/* Whether the master can spare this much memory for it. If not, the view has failed. */
bool drawing_fits(struct drawing *drawing, uint64_t bytes);
