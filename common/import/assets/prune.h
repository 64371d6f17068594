/* common/import/assets/prune.h: which of a scene's images are needed, and doing without the others. */
#pragma once

#include "common/scene/scene.h"

/* For each image, whether an object, a light or the background uses it. The caller frees the result. */
bool *rt_scene_used_images(const struct rt_scene *scene);
/* Removes the images that are NULL and their textures, and renumbers the rest. */
void rt_scene_prune_images(struct rt_scene *scene);
