/* worker/render/trace/triangle.h: the watertight test of Woop, Benthin and Wald, "Watertight Ray/Triangle
 * Intersection", 2013, on pairs of triangles. The lanes may hold many rays or many pairs: the bits are the same.
 *
 * Corners are sheared into a space where the ray is the z axis. A corner lands on the same point for every triangle
 * that has it, and an edge's two triangles see exactly opposite areas, so no ray slips between them. */
#pragma once

#include "worker/render/trace/line.h"

/* The ray's longest axis comes last, and the other two keep their order. */
struct axis_order {
    vmask along_x, along_z;
};

struct sheared_ray {
    struct vvec3 origin; /* in the axis order */
    vfloat slope_x, slope_y, inverse_z;
    vfloat back_sign; /* the sign of a triangle's area when the ray meets its back */
};

/* A triangle's hit. Its weights are those of its second and third corner. */
struct crossing {
    vfloat t, u, v, area, doubt;
    vmask inside;
    vmask doubtful; /* t is nearer to 0 than `doubt`, and may be all rounding: see distance_by_plane */
};

LANE_INLINE struct axis_order axis_order_of(struct vvec3 direction)
{
    struct vvec3 size = v3_abs(direction);
    vmask along_x = vge(size.x, vmax(size.y, size.z));
    return (struct axis_order){along_x, vnot(along_x) & vgt(size.z, size.y)};
}

LANE_INLINE struct vvec3 in_axis_order(struct axis_order order, struct vvec3 a)
{
    return (struct vvec3){vselect(order.along_x, a.y, a.x), vselect(order.along_z, a.y, a.z),
                          vselect(order.along_x, a.x, vselect(order.along_z, a.z, a.y))};
}

/* Which of x, y and z comes at a place of the order, for rays that run along one axis. */
static inline int ordered_axis(int longest_axis, int place)
{
    return place == 2 ? longest_axis : place + (place >= longest_axis);
}

LANE_INLINE struct sheared_ray shear_ray(struct axis_order order, struct vvec3 origin, struct vvec3 direction)
{
    struct vvec3 ordered = in_axis_order(order, direction);
    vfloat inverse_z = 1.0F / ordered.z;
    vfloat handedness = vselect(order.along_x | order.along_z, vsplat(1), vsplat(-1));
    return (struct sheared_ray){in_axis_order(order, origin), ordered.x * inverse_z, ordered.y * inverse_z, inverse_z,
                                vflip_sign(handedness, inverse_z)};
}

LANE_INLINE struct vvec3 shear_corner(const struct sheared_ray *ray, struct vvec3 ordered_corner)
{
    struct vvec3 p = v3_sub(ordered_corner, ray->origin);
    return (struct vvec3){p.x - ray->slope_x * p.z, p.y - ray->slope_y * p.z, p.z};
}

/* Twice the signed area between the ray and an edge. Rounding may make it 0, but never gives it the wrong sign. */
LANE_INLINE vfloat edge_area(struct vvec3 from, struct vvec3 to)
{
    return from.x * to.y - from.y * to.x;
}

/* Accurate even for a sliver, whose weights would otherwise put the hit far from the ray. */
LANE_INLINE vfloat fine_edge_area(struct vvec3 from, struct vvec3 to)
{
    return edge_area(from, to) + (vproduct_error(from.x, to.y) - vproduct_error(from.y, to.x));
}

/* The lanes that may cross ABC, and ACD. Most tests end here. */
LANE_INLINE void screen_pair(const struct vvec3 corners[PAIR_CORNERS], vmask *first, vmask *second)
{
    struct vvec3 a = corners[0], b = corners[1], c = corners[2], d = corners[3];
    vfloat diagonal = edge_area(c, a);
    *first = vge(vmin(diagonal * edge_area(a, b), diagonal * edge_area(b, c)), vsplat(0));
    *second = vle(vmax(diagonal * edge_area(c, d), diagonal * edge_area(d, a)), vsplat(0));
}

/* Takes sheared corners. The distance is NaN if the triangle is seen edge on. */
LANE_INLINE struct crossing cross_triangle(const struct sheared_ray *ray, struct vvec3 a, struct vvec3 b,
                                           struct vvec3 c)
{
    vfloat for_a = fine_edge_area(b, c), for_b = fine_edge_area(c, a), for_c = fine_edge_area(a, b);
    vfloat area = for_a + for_b + for_c, scale = 1.0F / area;
    vfloat w = for_a * scale, u = for_b * scale, v = for_c * scale;
    vfloat depth = w * a.z + u * b.z + v * c.z, doubt = vmax(vmax(w * a.z, u * b.z), v * c.z) * 0x1p-20F;
    return (struct crossing){.t = depth * ray->inverse_z,
                             .u = u,
                             .v = v,
                             .area = area,
                             .doubt = doubt * ray->inverse_z,
                             .inside = vge(vmin(vmin(w, u), v), vsplat(0)),
                             .doubtful = vlt(vabs(depth), doubt)};
}

/* Crosses ABC in the lanes of `first`, and ACD in the others. */
LANE_INLINE struct crossing cross_pair(const struct sheared_ray *ray, const struct vvec3 corners[PAIR_CORNERS],
                                       vmask first)
{
    return cross_triangle(ray, corners[0], v3_select(first, corners[1], corners[2]),
                          v3_select(first, corners[2], corners[3]));
}

#define distance_by_plane_of ISA_NAME(distance_by_plane_of)
__attribute__((cold, pure)) float distance_by_plane_of(const float *pair, size_t stride, bool first,
                                                       const float line[2][3], float doubt);

/* A ray that leaves a vast floor starts nearer to it than floats can tell from its far corners. The triangle's plane
 * in doubles can. Gives one lane's distance, from 0 to the doubt. */
LANE_INLINE float distance_by_plane(const float *pair, size_t stride, bool first, const struct line *line,
                                    unsigned lane, float doubt)
{
    const float own[2][3] = {{line->origin.x[lane], line->origin.y[lane], line->origin.z[lane]},
                             {line->direction.x[lane], line->direction.y[lane], line->direction.z[lane]}};
    return distance_by_plane_of(pair, stride, first, own, doubt);
}

/* A hit's part while it is traced: the triangle's index, then which of its corners is A. It sorts as the index does. */
LANE_INLINE vint turned_part(vint code, vmask first)
{
    vint part = (vint)((vuint)code >> CODE_TRIANGLE_SHIFT << CODE_TURN_BITS);
    return part +
           viselect(first, code & CODE_TURN_MASK, (code >> CODE_TURN_BITS & CODE_TURN_MASK) + (1 << CODE_TURN_BITS));
}

/* All bits are set where the ray meets the triangle's back. */
LANE_INLINE vint is_back(const struct sheared_ray *ray, vfloat area, vint owner)
{
    return ~((vint)area ^ (vint)ray->back_sign ^ (vint)((vuint)owner * (0x80000000U / OWNER_MIRRORED))) >> 31;
}
