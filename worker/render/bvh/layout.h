/* worker/render/bvh/layout.h: the inside of a world, for bvh/ and trace/ alone. */
#pragma once

#include "worker/render/bvh/filters.h"

/* Meshes come first. */
enum instance_kind {
    INSTANCE_MESH,
    INSTANCE_MESH_IN_PLACE, /* still and untransformed, so rays enter it as they are */
    INSTANCE_BENT_MESH,     /* has a tree for each key of its bend */
    INSTANCE_SPHERE,
    INSTANCE_HUGE_SPHERE, /* round, and too large for floats to tell which side of it a leaving ray starts on */
    INSTANCE_CYLINDER,    /* about its own z axis */
};

/* An object that is traced in its own space, where a point p lies at own_from_world * (p - position - time * motion).
 * With a flight, its map is undone first, and these are the object's own. */
struct instance {
    float own_from_world[3][3];
    struct rt_vec3 position, motion;
    uint32_t owner;
    uint32_t kind; /* enum instance_kind */
    uint32_t bend_step_count;
    const struct rt_flight *flight;
    union {
        const struct tree *tree;
        struct {
            float radius, half_height;
        };
    };
};

/* The points p with normal . p = offset + time * speed. With a flight they are in the object's space, where the
 * motion takes the place of the speed. */
struct plane {
    struct rt_vec3 normal;
    float offset, speed;
    uint32_t owner;
    struct rt_vec3 motion;
    const struct rt_flight *flight;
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
    uint32_t depth;      /* of the tree and the deepest mesh together */
    size_t item_count;   /* of the tree and the meshes together */
    bool has_only_pairs; /* in its tree */
    float box_pad;       /* BOX_PAD, or more where an instance's transform magnifies rounding */
    struct world_builder *builder;
    struct mesh_tree **mesh_trees; /* by the scene's mesh index; NULL where no instance needs one */
    uint32_t mesh_count;
    uint16_t *filters; /* by object; NULL if none has one */
    coverage_function *coverage_at;
    const void *coverage_context;
};
