#include "worker/render/kernel/surface/terminator.h"

#include "worker/render/kernel/surface/shape.h"

/* The way from the point up to a corner's tangent plane, or nothing if the point is above it. */
LANE_INLINE struct vvec3 up_to_tangent_plane(struct vvec3 point, struct vvec3 corner, struct vvec3 normal,
                                             vmask flipped)
{
    vfloat depth = v3_dot(v3_sub(corner, point), normal);
    return v3_scale(normal, vonly(vabove_zero(vnegate_where(flipped, depth)), depth));
}

struct vvec3 terminator_bulge(const struct stage *stage, const struct hit_packet *hits, const vfloat *time,
                              const struct vvec3 *side, vmask lanes)
{
    struct vvec3 bulge = v3_zero();
    for (unsigned rest = vbits(lanes); rest;) {
        int32_t index;
        vmask alike = take_alike(&rest, lanes, &hits->object, &index);
        struct object_hits on = {
            stage,        stage->scene,  &stage->scene->objects[index], &stage->placements[index], hits,
            .time = time, .lanes = alike};
        struct triangle_corners at = hits_corners(&on, CORNER_POSITION), normals = hits_corners(&on, CORNER_NORMAL);
        struct vvec3 point = corners_blend(&at, hits->u, hits->v);
        struct vvec3 normal = world_normal(&on, corners_blend(&normals, hits->u, hits->v));
        vmask flipped = vlt(v3_dot(normal, *side), vsplat(0));
        struct triangle_corners ways = {up_to_tangent_plane(point, at.a, normals.a, flipped),
                                        up_to_tangent_plane(point, at.b, normals.b, flipped),
                                        up_to_tangent_plane(point, at.c, normals.c, flipped)};
        bulge = v3_select(alike, world_vector(on.object, on.placement, corners_blend(&ways, hits->u, hits->v), time),
                          bulge);
    }
    return v3_only(vabove_zero(v3_dot(bulge, *side)), bulge);
}
