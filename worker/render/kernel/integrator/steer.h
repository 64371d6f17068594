/* worker/render/kernel/integrator/steer.h: bounces that follow either the material or the guide's beacons.
 *
 * A sample's density stays the material's own, since that is what light samples are weighed against. */
#pragma once

#include "worker/render/kernel/integrator/group.h"

#define steer_bounce ISA_NAME(steer_bounce)

/* As bsdf_sample_ray. Returns the share of each weight that is left of what the material alone would have given it. */
vfloat steer_bounce(const struct group *group, int packet, vmask lanes, struct bsdf_sample *sample);
