/* worker/tracer/process/held_scenes.h: the scenes that the tracing process holds ready, BVHs and all.
 *
 * The last few are kept while memory allows, so frames and jobs that share a mesh share its BVH. One thread only. */
#pragma once

#include "worker/render/render.h"
#include "worker/tracer/process/orders.h"

struct held_scenes;

/* Borrows all three, and lasts as long as the process. */
struct held_scenes *held_scenes_new(struct renderer *renderer, struct rt_pool *pool, struct tracer_shared *shared);
/* Loads the scene unless it is held, and poses it for the camera, which it may aim. The result lasts until the next
 * call. NULL sets the end's outcome. */
struct render_scene *held_scenes_get(struct held_scenes *scenes, const struct blob_ref *manifest,
                                     struct rt_camera *camera, struct trace_end *end);
/* Gives all their memory back to the system. */
void held_scenes_clear(struct held_scenes *scenes);
