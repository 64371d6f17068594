/* worker/render/bvh/filters.h: which hits on an object a ray may pass by. */
#pragma once

#include "worker/render/bvh/tree.h"
#include "worker/render/bvh/world.h"

/* An object's filter holds its RT_OBJECT_NO_* flags, and these. */
enum { FILTER_ALPHA = 1 << 14, FILTER_PANE = 1 << 15 };

uint16_t filter_of(const struct rt_scene *scene, uint32_t object_index);
/* The object's index with the flags that do not depend on how it is placed. */
uint32_t owner_of(const struct rt_scene *scene, uint32_t object_index);
