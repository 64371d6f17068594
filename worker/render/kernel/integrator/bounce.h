/* worker/render/kernel/integrator/bounce.h: the path tracer's next ray: one a hit, unless roulette ends the path. */
#pragma once

#include "worker/render/kernel/integrator/group.h"
#include "worker/render/kernel/integrator/queue.h"

#define bounce_paths ISA_NAME(bounce_paths)

void bounce_paths(struct group *group, int packet, struct queue *queue);
