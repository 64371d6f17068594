/* worker/render/kernel/light/shapes.h: balls, rectangles and discs as a point sees them. */
#pragma once

#include "worker/render/kernel/light/picks.h"

/* A glowing object blocks rays too, and a lamp often lies flat on a wall, so shadow rays stop short of it. */
#define SHORT_OF_SOURCE 0.999F

/* A direction towards a light, and how far it is to its surface. */
struct sight {
    struct vvec3 direction;
    vfloat distance;
    vfloat density; /* by solid angle; 0 if the sample missed */
};

struct ball_view {
    struct vvec3 to_center;
    vfloat distance, radius;
    vfloat height; /* 1 - the cosine of the half angle; 2 from inside */
    vmask inside;
};

LANE_INLINE struct ball_view ball_view_of(struct vvec3 to_center, vfloat radius)
{
    vfloat square = v3_dot(to_center, to_center), sin2 = radius * radius / square;
    vmask inside = vge(sin2, vsplat(1));
    return (struct ball_view){to_center, vsqrt(square), radius,
                              vselect(inside, vsplat(2), sin2 / (1.0F + vsqrt(1.0F - sin2))), inside};
}

LANE_INLINE vfloat cap_density(vfloat height)
{
    return 1.0F / (2 * PI * height);
}

LANE_INLINE struct sight ball_sample(const struct ball_view *ball, struct draw draw)
{
    struct vvec3 axis = v3_scale(ball->to_center, 1.0F / ball->distance), pole = {vsplat(0), vsplat(0), vsplat(1)};
    struct basis frame = frame_about(v3_select(vabove_zero(ball->distance), axis, pole));
    struct vvec3 local = cap_direction(draw, ball->height);
    vfloat miss2 = ball->distance * ball->distance * (local.x * local.x + local.y * local.y);
    vfloat half_chord = vsqrt(vpositive(ball->radius * ball->radius - miss2));
    return (struct sight){basis_to_world(&frame, local),
                          ball->distance * local.z + vnegate_where(vnot(ball->inside), half_chord),
                          cap_density(ball->height)};
}

/* A rectangle, or the square round a disc, in its own axes with the point at the origin.
 *
 * From nearby it is sampled evenly by solid angle: compare Urena et al., "An Area-Preserving Parametrization for
 * Spherical Rectangles", 2013. From afar, its area gives nearly the same for less work and less rounding. */
struct flat_view {
    struct basis axes; /* w points at its plane */
    struct vvec3 center;
    vfloat half_width, half_height, area;
    vfloat first_angle, solid_angle; /* the first lies between the point's foot and the left edge */
    vmask is_round, is_near;
};

/* The signed solid angle of the strip from the foot to x. */
LANE_INLINE vfloat strip_angle(const struct flat_view *flat, vfloat x)
{
    vfloat z = flat->center.z, low = flat->center.y - flat->half_height, high = flat->center.y + flat->half_height;
    vfloat square = x * x + z * z;
    return vatan2(x * high, z * vsqrt(square + high * high)) - vatan2(x * low, z * vsqrt(square + low * low));
}

LANE_INLINE struct flat_view flat_view_of(const struct picks *picks, struct vvec3 to_center)
{
    struct source_row across = picks_row(picks, across), along = picks_row(picks, along);
    struct flat_view flat = {
        .axes = {across.vector, along.vector, v3_negate(picks_row(picks, direction).vector)},
        .half_width = across.last,
        .half_height = along.last,
        .is_round = vhas_bits(picks->traits, SOURCE_ROUND),
    };
    flat.center = frame_to_local(&flat.axes, to_center);
    flat.area = across.last * along.last * vselect(flat.is_round, vsplat(PI), vsplat(4));
    /* A disc loses the samples that fall in its square's corners, so it must be nearer to gain. */
    vfloat near2 = (across.last * across.last + along.last * along.last) * vselect(flat.is_round, vsplat(1), vsplat(9));
    flat.is_near = vlt(v3_dot(to_center, to_center), near2) & vabove_zero(flat.center.z);
    if (vany(flat.is_near)) {
        flat.first_angle = strip_angle(&flat, flat.center.x - flat.half_width);
        flat.solid_angle = strip_angle(&flat, flat.center.x + flat.half_width) - flat.first_angle;
        flat.is_near &= vgt(flat.solid_angle, vsplat(0.002F));
    }
    return flat;
}

/* Takes a place relative to the centre. */
LANE_INLINE vmask flat_holds(const struct flat_view *flat, vfloat x, vfloat y)
{
    vmask in_disc = vle(x * x + y * y, flat->half_width * flat->half_width);
    vmask in_rectangle = vle(vabs(x), flat->half_width) & vle(vabs(y), flat->half_height);
    return (flat->is_round & in_disc) | (vnot(flat->is_round) & in_rectangle);
}

LANE_INLINE vfloat flat_density(const struct flat_view *flat, vfloat distance)
{
    vfloat by_area = distance * distance * (distance / flat->center.z) / flat->area;
    return vonly(vabove_zero(flat->center.z), vselect(flat->is_near, 1.0F / flat->solid_angle, by_area));
}

/* Inverts strip_angle for x, and then goes evenly by the sine along that column. */
LANE_INLINE struct vvec3 flat_point_by_angle(const struct flat_view *flat, struct draw draw)
{
    vfloat z = flat->center.z, low = flat->center.y - flat->half_height, high = flat->center.y + flat->half_height;
    vfloat low_sine = low / vsqrt(low * low + z * z), high_sine = high / vsqrt(high * high + z * z);
    struct angle strip = angle_of_turns((flat->first_angle + fraction_of(draw.u) * flat->solid_angle) * (1 / (2 * PI)));
    vfloat rise = high_sine - low_sine * strip.cos;
    vfloat cosine2 = rise * rise - strip.sin * strip.sin * (z * z / (low * low + z * z));
    vfloat x = z * strip.sin / vsqrt(vmax(cosine2, vsplat(1e-20F)));
    x = vmin(vmax(x, flat->center.x - flat->half_width), flat->center.x + flat->half_width);
    vfloat square = x * x + z * z, from = low / vsqrt(square + low * low), to = high / vsqrt(square + high * high);
    vfloat sine = from + fraction_of(draw.v) * (to - from);
    vfloat y = sine * vsqrt(square / vmax(1.0F - sine * sine, vsplat(1e-20F)));
    return (struct vvec3){x, vmin(vmax(y, low), high), z};
}

LANE_INLINE struct sight flat_sample(const struct flat_view *flat, struct draw draw)
{
    struct vvec3 spot = {2.0F * offset_of(draw.u), 2.0F * offset_of(draw.v), vsplat(0)};
    if (vany(flat->is_round)) {
        spot = v3_select(flat->is_round, direction_at(vsqrt(fraction_of(draw.u)), vsplat(0), draw.v), spot);
    }
    struct vvec3 point = {flat->center.x + spot.x * flat->half_width, flat->center.y + spot.y * flat->half_height,
                          flat->center.z};
    vmask misses = vmask_if(false);
    if (vany(flat->is_near)) {
        point = v3_select(flat->is_near, flat_point_by_angle(flat, draw), point);
        misses =
            flat->is_near & flat->is_round & vnot(flat_holds(flat, point.x - flat->center.x, point.y - flat->center.y));
    }
    vfloat distance = v3_length(point);
    return (struct sight){basis_to_world(&flat->axes, v3_scale(point, 1.0F / distance)), distance,
                          vonly(vnot(misses), flat_density(flat, distance))};
}

LANE_INLINE vfloat spot_share(const struct picks *picks, struct vvec3 to_light)
{
    struct source_row axis = picks_row(picks, direction);
    vfloat ramp = vclamp((-v3_dot(to_light, axis.vector) - axis.last) * picks_row(picks, across).last, 0, 1);
    if (picks->any_traits & SOURCE_SMOOTH_EDGE) {
        ramp = picks_choose(picks, SOURCE_SMOOTH_EDGE, ramp * ramp * (3.0F - 2.0F * ramp), ramp);
    }
    if (picks->any_traits & SOURCE_SQUARED_EDGE) {
        ramp = picks_choose(picks, SOURCE_SQUARED_EDGE, ramp * ramp, ramp);
    }
    if (picks->any_traits & SOURCE_TWICE_SQUARED_EDGE) {
        ramp = picks_choose(picks, SOURCE_TWICE_SQUARED_EDGE, ramp * ramp, ramp);
    }
    return ramp;
}

/* The share of a point or spot lamp's light that its cone and its range let through. */
LANE_INLINE vfloat bulb_share(const struct picks *picks, struct vvec3 to_light, vfloat center_distance)
{
    vfloat share = vsplat(1);
    if (picks->any_traits & SOURCE_SPOT) {
        share = picks_choose(picks, SOURCE_SPOT, spot_share(picks, to_light), share);
    }
    if (picks->any_traits & SOURCE_RANGED) {
        vfloat way = center_distance * picks_row(picks, motion).last, square = way * way;
        share = picks_choose(picks, SOURCE_RANGED, share * vpositive(1.0F - square * square), share);
    }
    return share;
}
