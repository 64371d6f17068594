/* worker/render/bvh/layout.h: the inside of a world, for bvh/ and trace/ alone. */
#pragma once

#include "worker/render/bvh/filters.h"

enum instance_kind {
    INSTANCE_MESH,
    INSTANCE_MESH_IN_PLACE, /* still and untransformed, so rays enter it as they are */
    INSTANCE_SPHERE,
    INSTANCE_HUGE_SPHERE, /* round, and too large for floats to tell which side of it a leaving ray starts on */
    INSTANCE_CYLINDER,    /* about its own z axis */
};

/* An object that is traced in its own space, where a point p lies at own_from_world * (p - position - time * motion).
 */
struct instance {
    float own_from_world[3][3];
    struct rt_vec3 position, motion;
    uint32_t owner;
    uint64_t kind; /* enum instance_kind; this wide so that the struct has no padding */
    union {
        const struct tree *tree;
        struct {
            float radius, half_height;
        };
    };
};

/* The points p with normal . p = offset + time * speed. */
struct plane {
    struct rt_vec3 normal;
    float offset, speed;
    uint32_t owner;
};

struct sphere {
    struct rt_vec3 center;
    float radius;
    uint32_t owner;
};

/* Testing this many spheres costs less than preparing rays for a tree. */
enum { LOOSE_SPHERES_MAX = 4 };

struct world {
    struct tree tree; /* of baked triangles, spheres and instances */
    struct instance *instances;
    struct plane *planes;
    struct sphere loose_spheres[LOOSE_SPHERES_MAX];
    uint32_t instance_count, plane_count, loose_sphere_count;
    uint32_t depth;    /* of the tree and the deepest mesh together */
    size_t item_count; /* of the tree and the meshes together */
    float box_pad;     /* BOX_PAD, or more where an instance's transform magnifies rounding */
    struct world_builder *builder;
    struct mesh_tree **mesh_trees; /* by the scene's mesh index; NULL where no instance needs one */
    uint32_t mesh_count;
    uint16_t *filters; /* by object; NULL if none has one */
    coverage_function *coverage_at;
    const void *coverage_context;
};
