/* tests/unit/worker/render/kernel/movers.h: tracks of one second, and what they move. Nodes go by their index. */
#pragma once

#include "tests/unit/worker/render/kernel/studio.h"

#define X rt_vec3(1, 0, 0)
#define Y rt_vec3(0, 1, 0)
#define Z rt_vec3(0, 0, 1)

/* Its keys are evenly spaced. This also opens the camera's shutter for the whole second. */
void add_track(struct studio *studio, struct rt_target target, enum rt_interpolation interpolation, uint32_t key_count,
               const float *values);
uint32_t add_node(struct studio *studio, uint32_t parent_index, struct rt_vec3 place);
uint32_t add_slider(struct studio *studio, struct rt_vec3 way);
uint32_t add_spinner(struct studio *studio, struct rt_vec3 axis, double turns);
/* Vertices past x = 0.5 follow the node, and the rest stay. */
void skin(struct studio *studio, struct rt_object *object, uint32_t node);
/* A square of many cells from the corner, with coordinates, and normals that lean as on a cylinder. */
struct rt_object *add_grid(struct studio *studio, struct rt_material material, struct rt_vec3 corner, float side);
