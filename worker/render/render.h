/* worker/render/render.h: the renderer, as rtworker and `rtctl render` both use it.
 *
 * A pixel is a pure function of the scene, the camera and its coordinates. Call these from one thread at a time. */
#pragma once

#include "common/base/pool.h"
#include "common/scene/scene.h"
#include "common/scene/tile.h"
#include "worker/render/control.h"
#include "worker/render/isa.h"

struct renderer;
struct render_scene;

struct render_cost {
    uint64_t ray_count;
    uint64_t thread_ns; /* summed over the threads that worked on it */
};

struct render_request {
    const struct rt_camera *camera; /* validated; it need not be one of the scene's */
    const struct rt_rect *rects;    /* inside the frame; started in this order */
    size_t rect_count;
    /* Runs on the thread that finishes the tile, so several may run at once. The tile is borrowed. */
    void (*on_tile)(void *context, size_t rect_index, const struct rt_tile *tile, struct render_cost cost);
    void *context;
};

/* Borrows the pool. Fails if this CPU lacks the instruction set. */
struct renderer *renderer_new(struct rt_pool *pool, enum render_isa isa, struct rt_error *err);
/* Free its scenes first. */
void renderer_free(struct renderer *renderer);
enum render_isa renderer_isa(const struct renderer *renderer);

/* Builds what tracing needs, and borrows the validated scene until render_scene_free. A mesh's BVH is shared by all
 * live scenes that hold the mesh: to keep it across frames, make the next scene before freeing the last.
 * NULL if cancelled. The control may be NULL, here and below. */
struct render_scene *render_scene_new(struct renderer *renderer, const struct rt_scene *scene,
                                      struct render_control *control);
void render_scene_free(struct render_scene *scene);

/* False if cancelled, in which case some tiles were not delivered. */
bool render_tiles(struct render_scene *scene, const struct render_request *request, struct render_control *control);
