/* worker/render/kernel/integrator/scatter.h: decides which rays follow a hit. */
#pragma once

#include "worker/render/kernel/integrator/group.h"
#include "worker/render/kernel/integrator/queue.h"

#define scatter_packet ISA_NAME(scatter_packet)

/* Queues the next ray of each sample that has one. Adds to the packet's radiance where the
 * depth limit shows the background. */
void scatter_packet(struct group *group, int packet, struct queue *queue);
