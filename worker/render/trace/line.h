/* worker/render/trace/line.h: a ray's origin and direction, in the world or in an instance's own space. */
#pragma once

#include "worker/render/bvh/layout.h"
#include "worker/render/trace/flight.h"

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

/* At an instant when the object is all but flat, the line is swapped for a finite one that passes far from it. */
static __attribute__((noinline, unused)) struct line line_into_flight(const struct rt_flight *flight, struct line line,
                                                                      vfloat time)
{
    struct vtransform map = flight_at(flight, time), of_normals = vtransform_of_normals(&map);
    struct vvec3 origin = vtransform_vector_back(&of_normals, v3_sub(line.origin, map.shift));
    struct vvec3 direction = vtransform_vector_back(&of_normals, line.direction);
    vfloat square = v3_dot(direction, direction);
    vmask is_sound = vgt(square, vsplat(0x1p-100F)) & vlt(square + v3_dot(origin, origin), vsplat(0x1p100F));
    struct vvec3 away = v3_splat(rt_vec3(1, 1, 1));
    return (struct line){v3_select(is_sound, origin, v3_scale(away, vsplat(0x1p50F))),
                         v3_select(is_sound, direction, away)};
}

/* Distances along the line stay the same. */
LANE_INLINE struct line line_into(const struct instance *instance, struct line line, vfloat time)
{
    line.origin = without_motion(instance, line.origin, time);
    if (__builtin_expect(instance->flight != NULL, 0)) {
        line = line_into_flight(instance->flight, line, time);
    }
    struct vvec3 origin = v3_sub(line.origin, v3_splat(instance->position));
    return (struct line){turn_into(instance, origin), turn_into(instance, line.direction)};
}
