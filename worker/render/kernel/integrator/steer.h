/* worker/render/kernel/integrator/steer.h: bounces that follow either the material or the guide's beacons, and second
 * ones towards its lenses.
 *
 * They share their light by the balance heuristic. A sample's density stays the material's own, since that is what
 * light samples are weighed against. */
#pragma once

#include "worker/render/kernel/integrator/group.h"

/* As bsdf_sample_ray's, with the share of its weight that is left of what the material alone would have given it. */
struct steered {
    struct bsdf_sample sample;
    vfloat left;
};

#define steer_bounce ISA_NAME(steer_bounce)

/* Returns the lanes that have a second ray. Only camera rays may. */
vmask steer_bounce(const struct group *group, int packet, vmask lanes, struct steered *first, struct steered *second);
