/* worker/render/kernel/integrator/sort.h: reorders a group's traced rays, so that a packet shades like things.
 *
 * Scattered rays hit many objects or none, and a packet pays for each that one of its lanes needs. No lane's result
 * depends on its neighbours, so the order changes no pixel. */
#pragma once

#include "worker/render/kernel/integrator/group.h"
#include "worker/render/kernel/integrator/queue.h"

#define sort_hits ISA_NAME(sort_hits)

/* Takes the hits of the queue's rays from `first` on. Orders them by material and object with the misses last, and
 * reads their paths in that order. */
void sort_hits(struct group *group, const struct queue *queue, uint32_t first, uint32_t count);
