/* tests/bench/geometry/rays.h: the rays of a frame, in a form that favours neither tracer. */
#pragma once

#include "worker/render/bvh/world.h"

enum { BLOCK_RAYS = 64 };

/* The rays of 8 x 8 pixels in Morton order. An idle ray has a t_max of 0. */
struct ray_block {
    _Alignas(64) float origin[3][BLOCK_RAYS];
    float direction[3][BLOCK_RAYS];
    float t_max[BLOCK_RAYS];
};

/* The distance is below 0 for a miss, and any number above 0 for a blocked shadow ray. */
struct hit_block {
    _Alignas(64) float t[BLOCK_RAYS];
    int32_t object[BLOCK_RAYS], part[BLOCK_RAYS];
};

enum ray_kind { CAMERA_RAYS, SHADOW_RAYS, DIFFUSE_RAYS, RAY_KIND_COUNT };

struct ray_set {
    enum ray_kind kind;
    struct ray_block *blocks;
    size_t block_count, ray_count;
};

typedef void trace_set_function(const struct world *world, const struct ray_set *set, struct hit_block *hits);
trace_set_function trace_set_portable, trace_set_avx2, trace_set_avx512;

/* The first camera's rays, and from their hits one to the first light and one diffuse bounce. Meshes only. */
void make_ray_sets(struct ray_set sets[RAY_KIND_COUNT], const struct rt_scene *scene, const struct world *world);
