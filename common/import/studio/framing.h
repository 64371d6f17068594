/* common/import/studio/framing.h: a view that holds every model it has been shown, however it turns about its upright.
 */
#pragma once

#include "common/scene/scene.h"

/* Set the upright, and zero the rest. */
struct framing {
    struct rt_vec3 upright;
    struct rt_box bounds; /* of all the models, once there is one */
    struct extent *extents;
    size_t count, capacity;
};

struct rt_box framing_bounds(const struct rt_scene *model);
/* The box holds the model. Poses that are given the same box are framed as tightly as one model. */
void framing_add(struct framing *framing, const struct rt_scene *model, struct rt_box bounds);
/* A three-quarter view, turned towards the broad side of a flat model. */
struct rt_camera framing_camera(const struct framing *framing);
void framing_release(struct framing *framing);
