/* worker/render/bvh/placement.h: one object of a scene, in the form in which it is traced. */
#pragma once

#include "worker/render/bvh/item.h"
#include "worker/render/bvh/layout.h"

struct plane place_plane(const struct rt_scene *scene, uint32_t object_index);
/* False unless the object is a sphere that stays round, stands still and is of ordinary size. */
bool place_plain_sphere(struct sphere *sphere, const struct rt_scene *scene, uint32_t object_index);
struct bounds sphere_bounds(const struct sphere *sphere);

struct placement {
    struct instance instance;
    struct bounds bounds; /* over the whole shutter */
    float box_pad;
};

/* The tree is the mesh's, not empty, or the first of a bend's; NULL for a sphere or cylinder. */
struct placement place_instance(const struct rt_scene *scene, uint32_t object_index, const struct tree *tree);
