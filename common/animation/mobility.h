/* common/animation/mobility.h: which parts of a scene any of its clips could change. */
#pragma once

#include "common/scene/scene.h"

struct rt_mobility {
    bool *node_moves;      /* or is shown and hidden, itself or through a parent */
    bool *node_has_tracks; /* for its light or camera */
    bool *deformer_moves;
};

/* Each array has an entry for index 0 in any scene. */
void rt_mobility_init(struct rt_mobility *mobility, const struct rt_scene *scene);
void rt_mobility_release(struct rt_mobility *mobility);
