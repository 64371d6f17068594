/* rtctl/local/renderer.h: rendering in this process, through the same functions as the farm. */
#pragma once

#include "common/animation/pose.h"
#include "common/cli/options.h"
#include "common/film/film.h"
#include "worker/render/posed_scene.h"

struct local_renderer_options {
    unsigned thread_count; /* 0 for every CPU that this process may use */
    enum render_isa isa;
};

/* --threads and --isa, as an argp child whose input is a struct local_renderer_options. */
extern const struct argp local_renderer_options_argp;

struct local_renderer {
    struct rt_pool *pool;
    struct renderer *renderer;
    const struct rt_scene *loaded;
    struct posed_scene posed; /* what was last prepared, which may be of the scene before */
    bool is_current;
    bool denoises; /* or else denoised outputs stay noisy, which will do for a measurement */
    /* If set, hears the share of the frame that is done, from one tracing thread at a time. */
    void (*on_progress)(void *context, double share);
    void *context;
};

bool local_renderer_init(struct local_renderer *renderer, struct local_renderer_options options, struct rt_error *err);
void local_renderer_release(struct local_renderer *renderer);
/* Borrows the scene until another has been loaded and prepared, or NULL is loaded. */
void local_renderer_load(struct local_renderer *renderer, const struct rt_scene *scene);
/* Poses the loaded scene for the camera and builds what tracing needs, keeping the BVHs that it shares with the last.
 * Aims a camera that follows a node. */
bool local_renderer_prepare(struct local_renderer *renderer, struct rt_camera *camera, struct rt_error *err);
/* Prepares and renders it. A tile side of 0 picks one. The caller frees the film. */
struct rt_film *local_renderer_render(struct local_renderer *renderer, const struct rt_camera *camera,
                                      uint32_t tile_side, struct rt_error *err);
