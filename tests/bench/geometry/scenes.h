/* tests/bench/geometry/scenes.h: generated scenes, each with a camera and a light. */
#pragma once

#include "common/scene/scene.h"

/* One rough ball on a floor. Shuffled triangles neither pair up nor lie near their neighbours in memory. */
struct rt_scene ball_scene(uint32_t triangle_count, bool shuffled);
/* Turned and scaled copies of one ball, on a square grid. */
struct rt_scene crowd_scene(uint32_t instance_count, uint32_t triangles_each);
uint64_t scene_triangle_count(const struct rt_scene *scene);
