/* worker/render/prepare/solids.h: the objects whose layered material fills them.
 *
 * Where solids overlap, the space belongs to the one of least volume: ice in a drink, a bubble in glass, the wall of a
 * tumbler that the drink's mesh reaches into. */
#pragma once

#include "worker/render/bvh/world.h"
#include "worker/render/prepare/derived.h"

struct solid {
    float index;
    float dispersion; /* how much higher the index is in blue, at 486 nm, than in red, at 656 nm */
    struct rt_vec3 absorption;
    uint32_t material_index;
};

struct solids {
    struct solid *list;   /* by rising volume, with the air after the last */
    uint32_t *of_objects; /* places in the list, for the objects that are solids; NULL if none is */
    uint32_t count;
    bool disperse; /* some do */
    struct derived_holder derived;
};

void solids_init(struct solids *solids, const struct rt_scene *scene, struct derived_cache *cache);
void solids_release(struct solids *solids);
