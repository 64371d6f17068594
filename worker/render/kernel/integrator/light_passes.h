/* worker/render/kernel/integrator/light_passes.h: sorts a sample's light by what its first surface did with it.
 *
 * These act only while group->sorts_light, which is for camera rays. What their children bring is sorted by
 * PATH_BEGAN_THROUGH and the bounce's diffuse share. */
#pragma once

#include "worker/render/kernel/integrator/group.h"

/* Call when the radiance holds the light that the rays find by themselves, with the ambient light. */
LANE_INLINE void light_passes_start(struct group *group, int packet, struct vvec3 ambient)
{
    struct sorted_light *light = &group->sorted[packet];
    *light = (struct sorted_light){0};
    light->by_pass[LIGHT_DIFFUSE] = ambient;
    light->by_pass[LIGHT_EMISSION] = v3_sub(group->radiance[packet], ambient);
}

LANE_INLINE void light_passes_add(struct vvec3 *by_pass, struct vvec3 gain, vmask through, struct vvec3 diffuse_share)
{
    struct vvec3 reflected = v3_only(vnot(through), gain), diffuse = v3_mul(reflected, diffuse_share);
    by_pass[LIGHT_DIFFUSE] = v3_add(by_pass[LIGHT_DIFFUSE], diffuse);
    by_pass[LIGHT_GLOSSY] = v3_add(by_pass[LIGHT_GLOSSY], v3_sub(reflected, diffuse));
    by_pass[LIGHT_TRANSMISSION] = v3_add(by_pass[LIGHT_TRANSMISSION], v3_only(through, gain));
}

/* For light that arrives from a sampled direction, in the given lanes. */
LANE_INLINE void light_passes_add_direct(struct group *group, int packet, const struct vvec3 *direction, vmask lanes,
                                         struct vvec3 gain)
{
    const struct bsdf *bsdf = &group->bsdfs[packet];
    vmask through = bsdf->transmits & vlt(v3_dot(*direction, bsdf->surface->normal), vsplat(0));
    light_passes_add(group->sorted[packet].by_pass, v3_only(lanes, gain), through,
                     bsdf_diffuse_share(bsdf, direction, lanes));
}
