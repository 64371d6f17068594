/* tests/unit/worker/render/trace/shapes.h: seeded meshes, objects and rays for tests and benchmarks. */
#pragma once

#include "tests/unit/worker/render/trace/probe.h"

/* Each advances the state. */
uint32_t random_below(uint64_t *state, uint32_t limit);
float random_between(uint64_t *state, float lo, float hi);
struct rt_vec3 random_point(uint64_t *state, float reach);
struct rt_vec3 random_direction(uint64_t *state);

/* Its arrays are zeroed. */
struct rt_mesh *mesh_with_room(uint32_t vertex_count, uint32_t triangle_count);
/* A square that reaches that far along x and z, and faces up. Its first triangle has the corner at -x, +z. */
struct rt_mesh *floor_mesh(float reach, float y);
/* Unconnected triangles of about that size in the cube from -1 to 1. */
struct rt_mesh *soup_mesh(uint64_t *state, uint32_t triangle_count, float size);
/* A closed ball of 4 * rings * rings triangles, some without area, whose radius waves about 1 by the roughness. */
struct rt_mesh *ball_mesh(uint32_t rings, float roughness);
/* Keeps the surface, but parts the halves of its quads and turns each triangle's corners. */
void shuffle_triangles(uint64_t *state, struct rt_mesh *mesh);

/* These return the new object, untransformed and still, which is valid until the next is added. */
struct rt_object *add_instance(struct rt_scene *scene, uint32_t mesh_index);
struct rt_object *add_mesh(struct rt_scene *scene, struct rt_mesh *mesh);
struct rt_object *add_shape(struct rt_scene *scene, enum rt_shape shape, struct rt_vec3 center, float radius);

struct probe_ray ray_towards(struct rt_vec3 origin, struct rt_vec3 target);
