/* worker/render/trace/shapes.h: planes, spheres and cylinders.
 *
 * Each test gives the first distance above 0, or with a side of 1 the second; else one that is NaN or not above 0. */
#pragma once

#include "worker/render/trace/line.h"
#include "worker/render/trace/trace.h"

/* The stretch of a line that lies inside a shape. Its ends are NaN if there is none. */
struct span {
    vfloat enter, leave;
};

LANE_INLINE vfloat end_ahead(struct span span, int side)
{
    vmask outside = vgt(span.enter, vsplat(0));
    return side ? vselect(outside, span.leave, vsplat(-1)) : vselect(outside, span.enter, span.leave);
}

LANE_INLINE vfloat plane_distance(const struct plane *plane, const struct ray_packet *rays)
{
    struct vvec3 normal = v3_splat(plane->normal);
    vfloat offset = vsplat(plane->offset);
    if (__builtin_expect(plane->flight != NULL, 0)) {
        struct line line = {v3_add_scaled(rays->origin, v3_splat(plane->motion), -rays->time), rays->direction};
        line = line_into_flight(plane->flight, line, rays->time);
        return (offset - v3_dot(normal, line.origin)) / v3_dot(normal, line.direction);
    }
    if (plane->speed != 0) {
        offset += rays->time * plane->speed;
    }
    return (offset - v3_dot(normal, rays->origin)) / v3_dot(normal, rays->direction);
}

/* Where a line passes a sphere at the origin. Measuring from there, as in Haines et al., "Precision Improvements for
 * Ray/Sphere Intersection", 2019, keeps a small and distant sphere round. */
struct approach {
    vfloat t, half_chord_squared;
};

LANE_INLINE vfloat inverse_square(struct vvec3 direction)
{
    return 1.0F / v3_dot(direction, direction);
}

LANE_INLINE struct approach approach_sphere(struct line line, vfloat inverse_length_squared, vfloat radius)
{
    vfloat behind = v3_dot(line.origin, line.direction) * inverse_length_squared;
    struct vvec3 nearest = v3_sub(line.origin, v3_scale(line.direction, behind));
    return (struct approach){-behind, (radius * radius - v3_dot(nearest, nearest)) * inverse_length_squared};
}

LANE_INLINE struct span approach_span(struct approach approach)
{
    vfloat half_chord = vsqrt(approach.half_chord_squared);
    return (struct span){approach.t - half_chord, approach.t + half_chord};
}

/* For a ray near the surface, the squares of the radius and of its distance from the centre cancel: they need doubles.
 */
LANE_INLINE vfloat huge_sphere_distance(struct line line, struct rt_vec3 center, float radius, int side)
{
    typedef double wide __attribute__((vector_size(LANES * sizeof(double))));
#define WIDE(a) __builtin_convertvector(a, wide)
    wide x = WIDE(line.origin.x) - (double)center.x, dx = WIDE(line.direction.x);
    wide y = WIDE(line.origin.y) - (double)center.y, dy = WIDE(line.direction.y);
    wide z = WIDE(line.origin.z) - (double)center.z, dz = WIDE(line.direction.z);
#undef WIDE
    wide a = dx * dx + dy * dy + dz * dz, b = x * dx + y * dy + z * dz;
    wide c = x * x + y * y + z * z - (double)radius * radius;
    vfloat root = vsqrt(__builtin_convertvector(b * b - a * c, vfloat)), along = __builtin_convertvector(b, vfloat);
    vfloat q = -(along + vflip_sign(root, along));
    vfloat one = __builtin_convertvector(c, vfloat) / q, other = q / __builtin_convertvector(a, vfloat);
    return end_ahead((struct span){vmin(one, other), vmax(one, other)}, side);
}

/* The overlap of an endless tube and a slab, so that no ray slips between the side and a cap. */
LANE_INLINE vfloat cylinder_distance(struct line line, float radius, float half_height, int side, vint *part)
{
    struct line across = {{line.origin.x, line.origin.y, vsplat(0)}, {line.direction.x, line.direction.y, vsplat(0)}};
    struct span tube = approach_span(approach_sphere(across, inverse_square(across.direction), vsplat(radius)));
    vmask parallel = vle(v3_dot(across.direction, across.direction), line.direction.z * line.direction.z * 0x1p-60F);
    vmask within = parallel & vle(v3_dot(across.origin, across.origin), vsplat(radius * radius));
    tube.enter = vselect(parallel, vselect(within, vsplat(-INFINITY), vsplat(INFINITY)), tube.enter);
    tube.leave = vselect(parallel, -tube.enter, tube.leave);

    vfloat top = (half_height - line.origin.z) / line.direction.z,
           bottom = (-half_height - line.origin.z) / line.direction.z;
    struct span span = {vmax(vmin(top, bottom), tube.enter), vmin(vmax(top, bottom), tube.leave)};
    vfloat t = end_ahead(span, side);
    vmask at_top = veq(t, top) & (vnot(veq(t, bottom)) | vgt(line.origin.z, vsplat(0)));
    *part = viselect(at_top, visplat(CYLINDER_TOP),
                     viselect(veq(t, bottom), visplat(CYLINDER_BOTTOM), visplat(CYLINDER_SIDE)));
    return vselect(vle(span.enter, span.leave), t, vsplat(-1));
}

/* For an instance that is no mesh. */
LANE_INLINE vfloat round_instance_distance(const struct instance *instance, struct line line, vfloat time, int side,
                                           vint *part)
{
    *part = visplat(0);
    if (instance->kind == INSTANCE_HUGE_SPHERE) {
        line.origin = without_motion(instance, line.origin, time);
        return huge_sphere_distance(line, instance->position, instance->radius, side);
    }
    line = line_into(instance, line, time);
    if (instance->kind == INSTANCE_CYLINDER) {
        return cylinder_distance(line, instance->radius, instance->half_height, side, part);
    }
    return end_ahead(approach_span(approach_sphere(line, inverse_square(line.direction), vsplat(instance->radius))),
                     side);
}
