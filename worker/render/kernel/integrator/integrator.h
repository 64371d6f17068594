/* worker/render/kernel/integrator/integrator.h: one step of a group's paths: trace, shade, and queue what follows. */
#pragma once

#include "worker/render/kernel/integrator/group.h"
#include "worker/render/kernel/integrator/queue.h"

#define rules_of ISA_NAME(rules_of)
#define integrator_start ISA_NAME(integrator_start)
#define integrator_continue ISA_NAME(integrator_continue)

struct rules rules_of(const struct stage *stage, const struct rt_camera *camera, const struct guide *guide);
/* Takes the group's paths, of which the first ray_count are real, and leaves in `radiance` what each adds to its
 * sample. A camera ray that misses adds only the environment: the background is the caller's. */
void integrator_start(struct group *group, uint32_t ray_count, struct queue *queue);
/* The same for rays that wait in the queue. They may come back in another order. */
void integrator_continue(struct group *group, uint32_t first, uint32_t ray_count, struct queue *queue);
