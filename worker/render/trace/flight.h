/* worker/render/trace/flight.h: keys of the shutter at each lane's time. Tracing and shading get the same bits. */
#pragma once

#include "common/scene/sweep.h"
#include "worker/render/lanes/quad.h"
#include "worker/render/lanes/vector.h"

/* A share of the way from one key to the next. It is never 0 or 1, so that an infinite box stays one. */
struct instant {
    vint key;
    vfloat share;
};

/* Any time gives a key that is there, NaN included. */
LANE_INLINE struct instant instant_of(vfloat time, uint32_t step_count)
{
    vfloat place = vmax(time, vsplat(0)) * (float)step_count;
    vint key = vtruncate(vmin(place, vsplat((float)step_count - 1)));
    return (struct instant){key, vmin(vmax(place - vfloat_of(key), vsplat(0x1p-24F)), vsplat(1 - 0x1p-24F))};
}

/* Of floats, quads or lanes. Rounding keeps its order in a and in b, so a box between two boxes holds their content. */
#define BETWEEN(a, b, share) ((a) * (1.0F - (share)) + (b) * (share))

/* An affine map in each lane. */
struct vtransform {
    struct vvec3 rows[3], shift;
};

static __attribute__((noinline, unused)) struct vtransform flight_at(const struct rt_flight *flight, vfloat time)
{
    struct instant instant = instant_of(time, flight->step_count);
    vquad quads[3][LANES];
    for (int lane = 0; lane < LANES; lane++) {
        const struct rt_transform *key = &flight->keys[instant.key[lane]];
#pragma GCC unroll 3
        for (int row = 0; row < 3; row++) {
            quads[row][lane] = BETWEEN(quad_load(key[0].m[row]), quad_load(key[1].m[row]), instant.share[lane]);
        }
    }
    struct quad_lanes x = quads_transpose(quads[0]), y = quads_transpose(quads[1]), z = quads_transpose(quads[2]);
    return (struct vtransform){{{x.x, x.y, x.z}, {y.x, y.y, y.z}, {z.x, z.y, z.z}}, {x.w, y.w, z.w}};
}

LANE_INLINE struct vvec3 vtransform_vector(const struct vtransform *map, struct vvec3 a)
{
    return (struct vvec3){v3_dot(map->rows[0], a), v3_dot(map->rows[1], a), v3_dot(map->rows[2], a)};
}

/* The map of normals, whose rows are the columns of the inverse. It is not finite where space is flattened. */
LANE_INLINE struct vtransform vtransform_of_normals(const struct vtransform *map)
{
    const struct vvec3 *rows = map->rows;
    struct vvec3 first = v3_cross(rows[1], rows[2]);
    vfloat scale = 1.0F / v3_dot(rows[0], first);
    return (struct vtransform){.rows = {v3_scale(first, scale), v3_scale(v3_cross(rows[2], rows[0]), scale),
                                        v3_scale(v3_cross(rows[0], rows[1]), scale)}};
}

/* Undoes a map, given its map of normals. */
LANE_INLINE struct vvec3 vtransform_vector_back(const struct vtransform *of_normals, struct vvec3 a)
{
    const struct vvec3 *rows = of_normals->rows;
    return v3_add_scaled(v3_add_scaled(v3_scale(rows[0], a.x), rows[1], a.y), rows[2], a.z);
}
