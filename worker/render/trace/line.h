/* worker/render/trace/line.h: a ray's origin and direction, in the world or in an instance's own space. */
#pragma once

#include "worker/render/bvh/layout.h"
#include "worker/render/lanes/vector.h"

/* The direction may have any length. */
struct line {
    struct vvec3 origin, direction;
};

LANE_INLINE vfloat component(const struct vvec3 *a, int axis)
{
    return ((const vfloat *)a)[axis];
}

/* 1 / |direction|, kept finite: 0 * inf would lose a ray that runs along a box's face. */
LANE_INLINE struct vvec3 safe_inverse_size(struct vvec3 direction)
{
    struct vvec3 size = v3_abs(direction);
    vfloat least = v3_largest(size) * 0x1p-40F;
    return (struct vvec3){1.0F / vmax(size.x, least), 1.0F / vmax(size.y, least), 1.0F / vmax(size.z, least)};
}

LANE_INLINE struct vvec3 turn_into(const struct instance *instance, struct vvec3 a)
{
    const float(*m)[3] = instance->own_from_world;
    return (struct vvec3){a.x * m[0][0] + a.y * m[0][1] + a.z * m[0][2], a.x * m[1][0] + a.y * m[1][1] + a.z * m[1][2],
                          a.x * m[2][0] + a.y * m[2][1] + a.z * m[2][2]};
}

/* As the instance sees it at time 0. */
LANE_INLINE struct vvec3 without_motion(const struct instance *instance, struct vvec3 origin, vfloat time)
{
    return rt_is_zero(instance->motion) ? origin : v3_sub(origin, v3_scale(v3_splat(instance->motion), time));
}

/* Distances along the line stay the same. */
LANE_INLINE struct line line_into(const struct instance *instance, struct line line, vfloat time)
{
    struct vvec3 origin = v3_sub(without_motion(instance, line.origin, time), v3_splat(instance->position));
    return (struct line){turn_into(instance, origin), turn_into(instance, line.direction)};
}
