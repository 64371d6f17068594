/* worker/render/kernel/integrator/integrator.h: one step of a group's paths: trace, shade, and queue what follows. */
#pragma once

#include "worker/render/kernel/integrator/group.h"
#include "worker/render/kernel/integrator/queue.h"

#define rules_of ISA_NAME(rules_of)
#define integrator_step ISA_NAME(integrator_step)

struct rules rules_of(const struct stage *stage, const struct rt_camera *camera, const struct guide *guide);
/* Takes the group's paths, of which the first ray_count are real, and leaves in `radiance` what each adds to its
 * sample. A camera ray that misses adds only the environment: the background is the caller's. Scattered
 * paths may come back in another order. */
void integrator_step(struct group *group, uint32_t ray_count, struct queue *queue);
