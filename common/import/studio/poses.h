/* common/import/studio/poses.h: the times at which to look at a clip so as to know all the room that it takes. */
#pragma once

#include "common/scene/scene.h"

/* The objects that can move, or else the others, with no light. It borrows all but its `objects`: free only those. */
struct rt_scene poses_part(const struct rt_scene *scene, bool moving);
/* Rising: even steps, and as many of the keys' times as the part's size allows. The caller frees them. */
float *poses_times(const struct rt_scene *moving_part, uint32_t playing, size_t *count);
