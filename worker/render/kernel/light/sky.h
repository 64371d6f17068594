/* worker/render/kernel/light/sky.h: looks at the environment light, and samples it. */
#pragma once

#include "worker/render/kernel/light/light.h"
#include "worker/render/kernel/light/stance.h"

struct sky {
    const struct environment *environment;
    float bright_share; /* of samples that go by the image's brightness; the rest go by the surface's cosine */
};

/* With MIS, bounce rays already cover the directions that the surface favours. */
static inline struct sky sky_of(const struct environment *environment, bool with_mis)
{
    return (struct sky){environment, !environment->image ? 0.0F : with_mis ? 1.0F : 0.5F};
}

/* Of a vector of any length. */
LANE_INLINE vint nearest_facing(struct vvec3 normal)
{
    struct vvec3 size = v3_abs(normal);
    vmask is_under = vlt(normal.y, vsplat(0));
    vfloat scale = 0.5F * (FACING_SIDE - 1) / (size.x + size.y + size.z);
    vfloat x = vflip_sign(size.x + vonly(is_under, size.y), normal.x) * scale + 0.5F * FACING_SIDE;
    vfloat z = vflip_sign(size.z + vonly(is_under, size.y), normal.z) * scale + 0.5F * FACING_SIDE;
    return vtruncate(vclamp(z, 0, FACING_SIDE - 1)) * FACING_SIDE + vtruncate(vclamp(x, 0, FACING_SIDE - 1));
}

#define sky_radiance ISA_NAME(sky_radiance)
#define sky_sample ISA_NAME(sky_sample)

/* If density is not NULL, it gets that of sky_sample from a surface with that stance and cosine to the direction.
 * Here and below, the light is that of the given lanes alone. */
struct vvec3 sky_radiance(const struct sky *sky, const struct vvec3 *direction, vfloat cosine, const vint *stance,
                          vmask lanes, vfloat *density);
void sky_sample(const struct sky *sky, const struct vvec3 *normal, const vint *stance, struct draw draw, vmask lanes,
                struct light_sample *sample);
