/* worker/tracer/process/held_scenes.h: the scenes that the tracing process holds ready, BVHs and all.
 *
 * The last few are kept while memory allows, so frames and jobs that share a mesh share its BVH. One thread only. */
#pragma once

#include "worker/render/render.h"
#include "worker/tracer/process/orders.h"

struct held_scenes;

/* Borrows both, and lasts as long as the process. */
struct held_scenes *held_scenes_new(struct renderer *renderer, struct tracer_shared *shared);
/* Loads and builds the scene unless it is held. It lasts until the next call. NULL sets the end's outcome. */
struct render_scene *held_scenes_get(struct held_scenes *scenes, const struct blob_ref *manifest,
                                     struct trace_end *end);
/* Gives all their memory back to the system. */
void held_scenes_clear(struct held_scenes *scenes);
