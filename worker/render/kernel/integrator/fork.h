/* worker/render/kernel/integrator/fork.h: the Whitted integrator's next rays: a reflection and a refraction. */
#pragma once

#include "worker/render/kernel/integrator/group.h"
#include "worker/render/kernel/integrator/queue.h"

#define fork_paths ISA_NAME(fork_paths)
#define fork_show_background ISA_NAME(fork_show_background)

/* Queues one ray of each sample, and stacks the other. */
void fork_paths(const struct group *group, int packet, struct queue *queue);
/* For RT_BACKGROUND_IN_REFLECTIONS, under either integrator: adds the background for rays past the depth limit. */
void fork_show_background(struct group *group, int packet);
