/* worker/render/kernel/light/stance.h: which way a lit point faces and gleams, as two words that its ray can carry.
 *
 * Lights are chosen by these words alone, so a bounce ray knows the chance of any light that it finds. */
#pragma once

#include "worker/render/kernel/sampling/maths.h"

/* Of a point that takes light from all sides. */
enum { STANCE_OPEN = 0 };

LANE_INLINE vint stance_part(vfloat coordinate)
{
    return vtruncate(vclamp(coordinate, -1, 1) * 511.0F) & 1023;
}

LANE_INLINE vint stance_of(struct vvec3 normal, vmask is_open)
{
    vint stance = stance_part(normal.x) << 20 | stance_part(normal.y) << 10 | stance_part(normal.z);
    return viselect(is_open, visplat(STANCE_OPEN), stance);
}

/* Nearly unit, or zero for STANCE_OPEN. */
LANE_INLINE struct vvec3 stance_normal(vint stance)
{
    vuint bits = (vuint)stance;
    struct vvec3 whole = {vfloat_of((vint)(bits << 2) >> 22), vfloat_of((vint)(bits << 12) >> 22),
                          vfloat_of((vint)(bits << 22) >> 22)};
    return v3_scale(whole, vsplat(1.0F / 511));
}

/* A highlight. */
struct gleam {
    struct vvec3 view;
    vfloat alpha;
    vfloat share; /* of the light that the surface reflects */
};

LANE_INLINE vint gleam_packed(const struct gleam *gleam)
{
    struct vvec3 view = v3_scale(v3_clamp(gleam->view, -1, 1), vsplat(127));
    vint alpha = vtruncate(vclamp(vsqrt(gleam->alpha) * 16.0F, 1, 15)),
         share = vtruncate(vclamp(gleam->share, 0, 0.9F) * 16.0F);
    vuint word =
        (vuint)vtruncate(view.x) << 24 | ((vuint)vtruncate(view.y) & 255) << 16 | ((vuint)vtruncate(view.z) & 255) << 8;
    return (vint)word | alpha << 4 | share;
}

LANE_INLINE struct gleam gleam_unpacked(vint word)
{
    struct vvec3 view = {vfloat_of(word >> 24), vfloat_of((vint)((vuint)word << 8) >> 24),
                         vfloat_of((vint)((vuint)word << 16) >> 24)};
    vfloat roughness = vfloat_of((word >> 4 & 15) + 1) * (1.0F / 16);
    return (struct gleam){v3_scale(view, vsplat(1.0F / 127)), roughness * roughness,
                          vfloat_of(word & 15) * (1.0F / 16)};
}
