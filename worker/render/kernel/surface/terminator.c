#include "worker/render/kernel/surface/terminator.h"

#include "worker/render/kernel/surface/shape.h"

/* The way from the point up to a corner's tangent plane, or nothing if the point is above it. */
LANE_INLINE struct vvec3 up_to_tangent_plane(struct vvec3 point, struct vvec3 corner, struct vvec3 normal,
                                             vmask flipped)
{
    vfloat depth = v3_dot(v3_sub(corner, point), normal);
    return v3_scale(normal, vonly(vabove_zero(vnegate_where(flipped, depth)), depth));
}

struct vvec3 terminator_bulge(const struct stage *stage, const struct hit_packet *hits, const struct vvec3 *side,
                              vmask lanes)
{
    struct vvec3 bulge = v3_zero();
    for (unsigned rest = vbits(lanes); rest;) {
        int32_t index;
        vmask alike = take_alike(&rest, lanes, &hits->object, &index);
        const struct rt_object *object = &stage->scene->objects[index];
        const struct rt_mesh *mesh = stage->scene->meshes[object->mesh_index];
        struct triangle_corners at = mesh_corners(mesh, mesh->positions, &hits->part, alike);
        struct triangle_corners normals = mesh_corners(mesh, mesh->normals, &hits->part, alike);
        struct vvec3 point = corners_blend(&at, hits->u, hits->v);
        struct vvec3 normal = world_normal(&stage->placements[index], corners_blend(&normals, hits->u, hits->v));
        vmask flipped = vlt(v3_dot(normal, *side), vsplat(0));
        struct triangle_corners ways = {up_to_tangent_plane(point, at.a, normals.a, flipped),
                                        up_to_tangent_plane(point, at.b, normals.b, flipped),
                                        up_to_tangent_plane(point, at.c, normals.c, flipped)};
        bulge = v3_select(alike, transform_vector(&object->world_from_object, corners_blend(&ways, hits->u, hits->v)),
                          bulge);
    }
    return v3_only(vabove_zero(v3_dot(bulge, *side)), bulge);
}
