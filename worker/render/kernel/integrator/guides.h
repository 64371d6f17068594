/* worker/render/kernel/integrator/guides.h: the albedo and normal that show a denoiser where a picture's detail is.
 *
 * They come from the first rough surface of each path, by the weight with which glass and mirrors pass it on. */
#pragma once

#include "worker/render/kernel/integrator/group.h"

#define guides_gather ISA_NAME(guides_gather)

/* Sets the packet's guide, once its radiance holds the light that its rays find by themselves. */
void guides_gather(struct group *group, int packet);

/* A background has detail but no albedo, so its light stands in, pressed into 0 to 1. */
LANE_INLINE struct vvec3 guide_of_background(struct vvec3 light)
{
    return v3_scale(light, 1.0F / (1.0F + v3_largest(v3_abs(light))));
}
