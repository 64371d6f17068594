/* worker/render/kernel/guide/aim.h: directions from a point towards a guide's beacons.
 *
 * A beacon is chosen by what it may give the point, and then a spot is drawn evenly from its volume. */
#pragma once

#include "worker/render/kernel/sampling/random.h"
#include "worker/render/prepare/guide.h"

struct beacon_view {
    const struct guide *guide;
    struct vvec3 position;
    struct vvec3 in_balls[BEACONS_MAX]; /* the position in each beacon's own space */
    vfloat sizes[BEACONS_MAX];          /* the share of the point's light that each covers */
    vfloat total;                       /* of those, times their radiance */
};

#define beacons_view ISA_NAME(beacons_view)
#define beacons_draw ISA_NAME(beacons_draw)
#define beacons_density ISA_NAME(beacons_density)

void beacons_view(struct beacon_view *view, const struct guide *guide, const struct vvec3 *position,
                  const vint *stance);
/* These two are for lanes whose total is above 0. Directions are unit. `depth` is one more random number. */
struct vvec3 beacons_draw(const struct beacon_view *view, const struct draw *draw, const vuint *depth);
vfloat beacons_density(const struct beacon_view *view, const struct vvec3 *direction);

/* Of the guide's share_max. Points that get little from the beacons seldom aim at them. */
LANE_INLINE vfloat beacons_appeal(const struct beacon_view *view)
{
    return vonly(vgt(view->total, vsplat(0.01F)), view->total / (view->total + 0.25F));
}
