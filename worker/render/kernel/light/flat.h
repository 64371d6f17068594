/* worker/render/kernel/light/flat.h: a rectangle or a disc as a point sees it, in its own axes about that point.
 *
 * Samples go to a window: the lamp's rectangle, or the square round a disc, cut to what its spread lets reach the
 * point. From nearby they are even by solid angle: compare Urena et al., "An Area-Preserving Parametrization for
 * Spherical Rectangles", 2013. From afar, the area gives nearly the same for less work and less rounding. */
#pragma once

#include "worker/render/kernel/light/shapes.h"

struct extent {
    vfloat middle, half;
};

struct flat_view {
    struct basis axes; /* w points at its plane */
    struct vvec3 center;
    vfloat half_width, half_height;
    vfloat beam_radius; /* about the point's foot, in the plane */
    struct extent x, y; /* the window */
    vfloat area;
    vfloat first_angle, solid_angle; /* the first lies between the foot and the window's left edge */
    vmask is_seen, is_round, is_near;
    vmask is_whole_disc; /* which is sampled in place of the window */
};

/* The signed solid angle of the window's strip from the foot to x. */
LANE_INLINE vfloat strip_angle(const struct flat_view *flat, vfloat x)
{
    vfloat z = flat->center.z, low = flat->y.middle - flat->y.half, high = flat->y.middle + flat->y.half;
    vfloat square = x * x + z * z;
    return vatan2(x * high, z * vsqrt(square + high * high)) - vatan2(x * low, z * vsqrt(square + low * low));
}

LANE_INLINE struct extent extent_within(struct extent extent, vfloat reach)
{
    vfloat low = vmax(extent.middle - extent.half, -reach), high = vmin(extent.middle + extent.half, reach);
    vmask is_cut = vlt(reach, vabs(extent.middle) + extent.half);
    return (struct extent){vselect(is_cut, (low + high) * 0.5F, extent.middle),
                           vselect(is_cut, vpositive(high - low) * 0.5F, extent.half)};
}

LANE_INLINE struct flat_view flat_view_of(const struct picks *picks, struct vvec3 to_center)
{
    struct source_row across = picks_row(picks, across), along = picks_row(picks, along);
    struct flat_view flat = {
        .axes = {across.vector, along.vector, v3_negate(picks_row(picks, direction).vector)},
        .half_width = across.last,
        .half_height = along.last,
        .beam_radius = vsplat(INFINITY),
        .is_round = vhas_bits(picks->traits, SOURCE_ROUND),
    };
    flat.center = frame_to_local(&flat.axes, to_center);
    flat.x = (struct extent){flat.center.x, flat.half_width};
    flat.y = (struct extent){flat.center.y, flat.half_height};
    if (picks->any_traits & SOURCE_NARROWED) {
        flat.beam_radius =
            picks_choose(picks, SOURCE_NARROWED, flat.center.z * picks_row(picks, position).last, flat.beam_radius);
        flat.x = extent_within(flat.x, flat.beam_radius);
        flat.y = extent_within(flat.y, flat.beam_radius);
    }
    vfloat window_area = 4.0F * flat.x.half * flat.y.half, disc_area = PI * flat.half_width * flat.half_width;
    flat.is_seen = vabove_zero(flat.center.z) & vabove_zero(window_area);
    /* A disc loses the samples that fall in its window's corners, so it must be nearer to gain. */
    vfloat near2 =
        (flat.x.half * flat.x.half + flat.y.half * flat.y.half) * vselect(flat.is_round, vsplat(1), vsplat(9));
    struct vvec3 middle = {flat.x.middle, flat.y.middle, flat.center.z};
    flat.is_near = flat.is_seen & vlt(v3_dot(middle, middle), near2);
    if (vany(flat.is_near)) {
        flat.first_angle = strip_angle(&flat, flat.x.middle - flat.x.half);
        flat.solid_angle = strip_angle(&flat, flat.x.middle + flat.x.half) - flat.first_angle;
        flat.is_near &= vgt(flat.solid_angle, vsplat(0.002F));
    }
    flat.is_whole_disc = flat.is_round & vnot(flat.is_near) & vle(disc_area, window_area);
    flat.area = vselect(flat.is_whole_disc, disc_area, window_area);
    return flat;
}

/* Takes a point of the plane. */
LANE_INLINE vmask flat_holds(const struct flat_view *flat, struct vvec3 point)
{
    vfloat x = point.x - flat->center.x, y = point.y - flat->center.y;
    vmask in_disc = vle(x * x + y * y, flat->half_width * flat->half_width);
    vmask in_rectangle = vle(vabs(x), flat->half_width) & vle(vabs(y), flat->half_height);
    return (flat->is_round & in_disc) | (vnot(flat->is_round) & in_rectangle);
}

/* What the spread leaves of the radiance from a point of the plane. */
LANE_INLINE vfloat flat_share(const struct flat_view *flat, struct vvec3 point)
{
    return vpositive(1.0F - vsqrt(point.x * point.x + point.y * point.y) / flat->beam_radius);
}

LANE_INLINE vfloat flat_density(const struct flat_view *flat, vfloat distance)
{
    vfloat by_area = distance * distance * (distance / flat->center.z) / flat->area;
    return vonly(flat->is_seen, vselect(flat->is_near, 1.0F / flat->solid_angle, by_area));
}

/* Inverts strip_angle for x, and then goes evenly by the sine along that column. */
LANE_INLINE struct vvec3 flat_point_by_angle(const struct flat_view *flat, struct draw draw)
{
    vfloat z = flat->center.z, low = flat->y.middle - flat->y.half, high = flat->y.middle + flat->y.half;
    vfloat low_sine = low / vsqrt(low * low + z * z), high_sine = high / vsqrt(high * high + z * z);
    struct angle strip = angle_of_turns((flat->first_angle + fraction_of(draw.u) * flat->solid_angle) * (1 / (2 * PI)));
    vfloat rise = high_sine - low_sine * strip.cos;
    vfloat cosine2 = rise * rise - strip.sin * strip.sin * (z * z / (low * low + z * z));
    vfloat x = z * strip.sin / vsqrt(vmax(cosine2, vsplat(1e-20F)));
    x = vmin(vmax(x, flat->x.middle - flat->x.half), flat->x.middle + flat->x.half);
    vfloat square = x * x + z * z, from = low / vsqrt(square + low * low), to = high / vsqrt(square + high * high);
    vfloat sine = from + fraction_of(draw.v) * (to - from);
    vfloat y = sine * vsqrt(square / vmax(1.0F - sine * sine, vsplat(1e-20F)));
    return (struct vvec3){x, vmin(vmax(y, low), high), z};
}

LANE_INLINE struct sight flat_sample(const struct flat_view *flat, struct draw draw, vfloat *share)
{
    struct vvec3 point = {flat->x.middle + 2.0F * offset_of(draw.u) * flat->x.half,
                          flat->y.middle + 2.0F * offset_of(draw.v) * flat->y.half, flat->center.z};
    if (vany(flat->is_whole_disc)) {
        struct vvec3 spot = direction_at(flat->half_width * vsqrt(fraction_of(draw.u)), vsplat(0), draw.v);
        point = v3_select(flat->is_whole_disc, v3_add(flat->center, spot), point);
    }
    if (vany(flat->is_near)) {
        point = v3_select(flat->is_near, flat_point_by_angle(flat, draw), point);
    }
    vmask misses = flat->is_round & vnot(flat->is_whole_disc) & vnot(flat_holds(flat, point));
    vfloat distance = v3_length(point);
    *share = flat_share(flat, point);
    return (struct sight){basis_to_world(&flat->axes, v3_scale(point, 1.0F / distance)), distance,
                          vonly(vnot(misses), flat_density(flat, distance))};
}
