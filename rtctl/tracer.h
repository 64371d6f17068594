/* rtctl/tracer.h: rendering in this process, through the same functions as the farm. */
#pragma once

#include "common/base/options.h"
#include "common/image/film.h"
#include "worker/render/render.h"

struct tracer_options {
    unsigned thread_count; /* 0 for every CPU that this process may use */
    enum render_isa isa;
};

/* --threads and --isa, as an argp child whose input is a struct tracer_options. */
extern const struct argp tracer_options_argp;

struct tracer {
    struct rt_pool *pool;
    struct renderer *renderer;
    struct render_scene *scene;
    /* If set, hears the share of the frame that is done, from one tracing thread at a time. */
    void (*on_progress)(void *context, double share);
    void *context;
};

bool tracer_init(struct tracer *tracer, struct tracer_options options, struct rt_error *err);
void tracer_release(struct tracer *tracer);
/* Borrows the scene until the next call, and keeps the BVHs that it shares with the last. NULL lets go of it. */
void tracer_load(struct tracer *tracer, const struct rt_scene *scene);
/* Renders the loaded scene. A tile side of 0 picks one. The caller frees the film. */
struct rt_film *tracer_render(struct tracer *tracer, const struct rt_camera *camera, uint32_t tile_side);
