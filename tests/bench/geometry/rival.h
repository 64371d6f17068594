/* tests/bench/geometry/rival.h: Embree at medium quality in its watertight ("robust") mode. */
#pragma once

#include "tests/bench/geometry/rays.h"

struct rival;

enum rival_mode { RIVAL_SINGLE, RIVAL_PACKETS_8, RIVAL_PACKETS_16, RIVAL_STREAM };

extern const char *const rival_mode_names[];
extern const unsigned rival_mode_count; /* Embree 4 has no streams */
extern const char rival_version[];

/* Copies the scene's meshes into one list of triangles in world space, which is what Embree traces fastest. */
struct rival *rival_new(const struct rt_scene *scene, unsigned thread_count);
void rival_free(struct rival *rival);
/* Builds the BVH from nothing, and returns the seconds that took. */
double rival_build(struct rival *rival);
/* Fills in only the distances. */
void rival_trace(const struct rival *rival, enum rival_mode mode, const struct ray_set *set, struct hit_block *hits);
