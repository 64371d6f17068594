/* worker/render/kernel/light/shapes.h: points and balls that shine, as another point sees them. */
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
