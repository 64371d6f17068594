/* worker/render/prepare/lighting.h: all that gives light in a scene, and how much of it each gives. */
#pragma once

#include "worker/render/prepare/environment.h"
#include "worker/render/prepare/lamps.h"
#include "worker/render/prepare/light_tree.h"
#include "worker/render/prepare/texturing.h"

struct lighting {
    struct source *sources; /* lamps, then the objects that glow; and past the count, the parts of those */
    uint32_t source_count;
    struct light_tree tree;
    uint32_t *object_sources; /* by object: its source, or RT_NONE */
    struct lamp_tree visible_lamps;
    bool has_visible_lamps, moves;
    bool is_swept; /* some source has keys */
    struct environment environment;
    struct derived_holder derived;
};

/* False if cancelled; release it either way. */
bool lighting_init(struct lighting *lighting, const struct rt_scene *scene, const struct texturing *texturing,
                   struct render_control *control);
void lighting_release(struct lighting *lighting);
