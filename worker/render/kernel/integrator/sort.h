/* worker/render/kernel/integrator/sort.h: reorders a group's traced rays, so that a packet shades like things.
 *
 * Scattered rays hit many objects or none, and a packet pays for each that one of its lanes needs. No lane's result
 * depends on its neighbours, so the order changes no pixel. */
#pragma once

#include "worker/render/kernel/integrator/group.h"

#define sort_hits ISA_NAME(sort_hits)

/* Orders the first `count` paths and their hits by material and object, with the misses last. */
void sort_hits(struct group *group, uint32_t count);
