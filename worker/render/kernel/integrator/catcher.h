/* worker/render/kernel/integrator/catcher.h: what rays make of holdouts and shadow catchers.
 *
 * A sample that meets a catcher is traced twice: in the scene, and in the bare scene, where every other object gives
 * its light but stops no ray. The shadow is what the first lacks of the second, over a pixel's samples. Both draw the
 * same random numbers, so their noise cancels wherever nothing is in the way. */
#pragma once

#include "worker/render/kernel/integrator/group.h"

#define catcher_sort_hits ISA_NAME(catcher_sort_hits)
#define catcher_blocks ISA_NAME(catcher_blocks)

/* Call once the group's rays are traced. It ends camera rays at holdouts and, in the bare scene, at all but catchers;
 * other rays of the bare scene go on to a catcher or the sky. Sets `mattes`. */
void catcher_sort_hits(struct group *group);
/* Of shadow rays that are aimed at these sources and blocked, those that are blocked in the bare scene too. */
vmask catcher_blocks(struct group *group, const struct ray_packet *ray, const vint *sources, vmask lanes);
