/* worker/render/kernel/surface/shape.h: the geometry of one object at the points where rays hit it, in object space. */
#pragma once

#include "worker/render/kernel/surface/bend.h"
#include "worker/render/lanes/quad.h"
#include "worker/render/prepare/stage.h"
#include "worker/render/trace/trace.h"

/* The lanes of a packet that hit one object. */
struct object_hits {
    const struct stage *stage;
    const struct rt_scene *scene;
    const struct rt_object *object;
    const struct object_space *placement;
    const struct hit_packet *hits;
    const struct vvec3 *position;  /* in world space */
    const struct vvec3 *direction; /* of the rays */
    const vfloat *time;
    const vfloat *footprint; /* the width of the rays' cones, in world space */
    vmask lanes;
};

/* Neither is of unit length. */
struct shape_normals {
    struct vvec3 flat, smooth;
    vfloat extent;                   /* of the triangle or shape, with which the rounding error of a hit grows */
    struct triangle_corners corners; /* of a mesh */
};

LANE_INLINE struct vvec3 object_point(const struct rt_object *object, const struct object_space *placement,
                                      struct vvec3 world_point, vfloat time)
{
    if (placement->moves) {
        world_point = v3_add_scaled(world_point, v3_splat(object->motion), -time);
    }
    if (__builtin_expect(placement->flight != NULL, 0)) {
        struct vtransform map = flight_at(placement->flight, time), of_normals = vtransform_of_normals(&map);
        return vtransform_vector_back(&of_normals, v3_sub(world_point, map.shift));
    }
    return placement->transformed ? transform_point(&placement->object_from_world, world_point) : world_point;
}

LANE_INLINE struct vvec3 world_vector(const struct rt_object *object, const struct object_space *placement,
                                      struct vvec3 vector, const vfloat *time)
{
    if (__builtin_expect(placement->flight != NULL, 0)) {
        struct vtransform map = flight_at(placement->flight, *time);
        return vtransform_vector(&map, vector);
    }
    return transform_vector(&object->world_from_object, vector);
}

LANE_INLINE struct vvec3 world_normal(const struct object_hits *on, struct vvec3 normal)
{
    const struct object_space *placement = on->placement;
    if (__builtin_expect(placement->flight != NULL, 0)) {
        struct vtransform map = flight_at(placement->flight, *on->time), of_normals = vtransform_of_normals(&map);
        return vtransform_vector(&of_normals, normal);
    }
    return placement->transformed ? transform_normal(&placement->object_from_world, normal) : normal;
}

/* The vertices of each lane's triangle. Lanes outside the mask take those of a lane in it. */
struct lane_vertices {
    const uint32_t *of_lanes[LANES];
    bool are_alike; /* then only the first is set */
};

/* `lanes` is not empty. */
LANE_INLINE void find_vertices(const struct rt_mesh *mesh, const vint *triangles, vmask lanes,
                               struct lane_vertices *vertices)
{
    unsigned rest = vbits(lanes);
    int32_t first;
    take_alike(&rest, lanes, triangles, &first);
    vertices->of_lanes[0] = mesh->triangles[first];
    vertices->are_alike = !rest;
    if (rest) {
        int32_t own[LANES];
        vstore(own, (vfloat)viselect(lanes, *triangles, visplat(first)));
#pragma GCC unroll 16
        for (int lane = 0; lane < LANES; lane++) {
            vertices->of_lanes[lane] = mesh->triangles[own[lane]];
        }
    }
}

/* With no branch between them, the lanes wait for their cache misses together. */
LANE_INLINE struct vvec3 values_at_corner(const struct rt_vec3 *values, const struct lane_vertices *vertices,
                                          int corner)
{
    vquad quads[LANES];
#pragma GCC unroll 16
    for (int lane = 0; lane < LANES; lane++) {
        quads[lane] = quad_of_triple(&values[vertices->of_lanes[lane][corner]], 0);
    }
    struct quad_lanes rows = quads_transpose(quads);
    return (struct vvec3){rows.x, rows.y, rows.z};
}

/* A vertex attribute at the corners of each lane's triangle. `lanes` is not empty. */
LANE_INLINE struct triangle_corners mesh_corners(const struct rt_mesh *mesh, const struct rt_vec3 *values,
                                                 const vint *triangles, vmask lanes)
{
    struct lane_vertices vertices;
    find_vertices(mesh, triangles, lanes, &vertices);
    if (vertices.are_alike) {
        const uint32_t *at = vertices.of_lanes[0];
        return (struct triangle_corners){v3_splat(values[at[0]]), v3_splat(values[at[1]]), v3_splat(values[at[2]])};
    }
    return (struct triangle_corners){values_at_corner(values, &vertices, 0), values_at_corner(values, &vertices, 1),
                                     values_at_corner(values, &vertices, 2)};
}

/* Of the triangles that were hit, at the rays' times. */
LANE_INLINE struct triangle_corners hits_corners(const struct object_hits *on, enum corner_value value)
{
    if (__builtin_expect(on->placement->bend != NULL, 0)) {
        return bend_corners(on->placement->bend, value, &on->hits->part, on->time, on->lanes);
    }
    const struct rt_mesh *mesh = on->scene->meshes[on->object->mesh_index];
    return mesh_corners(mesh, corner_values(mesh, value), &on->hits->part, on->lanes);
}

LANE_INLINE struct vvec3 corners_blend(const struct triangle_corners *corners, vfloat u, vfloat v)
{
    return v3_combine(corners->a, 1.0F - u - v, corners->b, u, corners->c, v);
}

LANE_INLINE struct shape_normals mesh_normals(const struct object_hits *on)
{
    const struct rt_mesh *mesh = on->scene->meshes[on->object->mesh_index];
    struct triangle_corners corners = hits_corners(on, CORNER_POSITION);
    struct vvec3 ab = v3_sub(corners.b, corners.a), ac = v3_sub(corners.c, corners.a), flat = v3_cross(ab, ac);
    /* The product of a sliver's edges can round to zero. Any normal will do for something so thin. */
    flat.z = vselect(vabove_zero(v3_magnitude(flat)), flat.z, vsplat(1));
    struct shape_normals normals = {flat, flat, vmax(v3_magnitude(ab), v3_magnitude(ac)), corners};
    if (mesh->normals) {
        corners = hits_corners(on, CORNER_NORMAL);
        struct vvec3 smooth = corners_blend(&corners, on->hits->u, on->hits->v);
        normals.smooth = v3_select(vabove_zero(v3_magnitude(smooth)), smooth, flat);
    }
    return normals;
}

LANE_INLINE struct shape_normals shape_normals_at(const struct object_hits *on)
{
    const struct rt_object *object = on->object;
    if (object->shape == RT_SHAPE_MESH) {
        return mesh_normals(on);
    }
    struct vvec3 axis = v3_splat(object->axis);
    if (object->shape == RT_SHAPE_PLANE) {
        return (struct shape_normals){.flat = axis, .smooth = axis, .extent = v3_magnitude(v3_splat(object->center))};
    }
    struct vvec3 out = v3_sub(object_point(object, on->placement, *on->position, *on->time), v3_splat(object->center));
    if (object->shape == RT_SHAPE_SPHERE) {
        return (struct shape_normals){.flat = out, .smooth = out, .extent = vsplat(2 * object->radius)};
    }
    struct vvec3 cap = v3_negate_where(vieq(on->hits->part, visplat(CYLINDER_BOTTOM)), axis);
    out = v3_select(vieq(on->hits->part, visplat(CYLINDER_SIDE)), v3_add_scaled(out, axis, -v3_dot(out, axis)), cap);
    return (struct shape_normals){.flat = out, .smooth = out, .extent = vsplat(2 * object->radius + object->height)};
}
