/* worker/render/kernel/integrator/shadows.h: the rays that tell how much of a sampled light arrives. */
#pragma once

#include "worker/render/kernel/integrator/group.h"

/* One shadow ray a lane, and what it brings if nothing is in its way. */
struct shadows {
    struct ray_packet rays[GROUP_PACKETS];
    struct vvec3 starts[GROUP_PACKETS]; /* from which lights are aimed at, if the rays may start elsewhere */
    struct vvec3 gains[GROUP_PACKETS];
    vint sources[GROUP_PACKETS]; /* at which they are aimed; -1 for the sky. For the bare scene */
    bool moves_starts;
};

LANE_INLINE const struct vvec3 *shadows_origin(const struct shadows *shadows, int packet)
{
    return shadows->moves_starts ? &shadows->starts[packet] : &shadows->rays[packet].origin;
}

#define shadows_start ISA_NAME(shadows_start)
#define shadows_cast ISA_NAME(shadows_cast)

/* Returns a bit for each packet that has a lane to light. */
unsigned shadows_start(struct shadows *shadows, const struct group *group);
/* Takes rays whose direction, t_max and active lanes are set, and adds what they bring to the group's radiance. */
void shadows_cast(struct shadows *shadows, struct group *group, enum ray_spread spread);
