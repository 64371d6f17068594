/* tests/unit/worker/render/trace/reference.h: brute force in doubles, by textbook formulas that share no code with
 * trace/. */
#pragma once

#include "tests/unit/worker/render/trace/probe.h"

struct probe_hit reference_trace(const struct rt_scene *scene, const struct probe_ray *ray);
