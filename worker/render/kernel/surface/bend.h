/* worker/render/kernel/surface/bend.h: the triangles of a mesh that bends while the shutter is open. */
#pragma once

#include "worker/render/kernel/sampling/maths.h"
#include "worker/render/trace/flight.h"

struct triangle_corners {
    struct vvec3 a, b, c;
};

enum corner_value { CORNER_POSITION, CORNER_NORMAL };

static inline const struct rt_vec3 *corner_values(const struct rt_mesh *mesh, enum corner_value value)
{
    return value == CORNER_POSITION ? mesh->positions : mesh->normals;
}

LANE_INLINE vquad bend_vertex(const struct rt_bend *bend, enum corner_value value, uint32_t vertex, int32_t key,
                              float share)
{
    return BETWEEN(quad_of_triple(&corner_values(bend->keys[key], value)[vertex], 0),
                   quad_of_triple(&corner_values(bend->keys[key + 1], value)[vertex], 0), share);
}

LANE_INLINE struct triangle_corners corners_of_quads(vquad quads[3][LANES])
{
    struct quad_lanes a = quads_transpose(quads[0]), b = quads_transpose(quads[1]), c = quads_transpose(quads[2]);
    return (struct triangle_corners){{a.x, a.y, a.z}, {b.x, b.y, b.z}, {c.x, c.y, c.z}};
}

#define bend_corners ISA_NAME(bend_corners)
#define bend_carry ISA_NAME(bend_carry)

/* Of each lane's triangle at its time. `lanes` is not empty. */
struct triangle_corners bend_corners(const struct rt_bend *bend, enum corner_value value, const vint *triangles,
                                     const vfloat *time, vmask lanes);
/* Where a vector that is fixed to a triangle points, once that has moved. Unchanged where either has no area. */
struct vvec3 bend_carry(const struct triangle_corners *from, const struct triangle_corners *to, struct vvec3 vector);
