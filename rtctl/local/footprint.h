/* rtctl/local/footprint.h: how much a scene holds. */
#pragma once

#include "common/scene/scene.h"

/* Leaves out the meshes and images that the other scene, which may be NULL, holds in the same place. */
size_t footprint_of_scene(const struct rt_scene *scene, const struct rt_scene *other);
/* Pixels times samples: the measure by which frames are weighed against each other. */
double footprint_samples(const struct rt_camera *frame);
