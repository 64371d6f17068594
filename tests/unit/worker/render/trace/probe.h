/* tests/unit/worker/render/trace/probe.h: tracing plain rays with any instruction set. */
#pragma once

#include "worker/render/bvh/world.h"

struct probe_ray {
    struct rt_vec3 origin, direction;
    float t_max, time;
    bool idle;
    int32_t passes;
    uint32_t seed;
};

/* Fields that have no meaning for the hit are 0, so that two hits compare as bytes. */
struct probe_hit {
    int32_t object, part;
    float t, u, v;
    uint32_t blocked, veiled; /* trace_any's answers */
};

enum { PROBE_SPREADS = 3, PROBE_GROUP_RAYS = 64 };

struct probe_request {
    const struct rt_scene *scene;
    const struct world *world;
    const struct probe_ray *rays;
    size_t ray_count;
    int spread;     /* enum ray_spread */
    int group_rays; /* or as many as a trace takes, if that is fewer */
};

void probe_portable(const struct probe_request *request, struct probe_hit *hits);
void probe_neon(const struct probe_request *request, struct probe_hit *hits);
void probe_avx2(const struct probe_request *request, struct probe_hit *hits);
void probe_avx512(const struct probe_request *request, struct probe_hit *hits);

/* Traces with every instruction set of this CPU, every hint and several group sizes, fails unless all give the same
 * bytes, and returns those. The caller frees them. */
struct probe_hit *probe_every_way(const struct rt_scene *scene, const struct world *world, const struct probe_ray *rays,
                                  size_t ray_count);
/* The same, in a world of its own. */
struct probe_hit *probe_scene(const struct rt_scene *scene, const struct probe_ray *rays, size_t ray_count);
void assert_same_hits(const struct probe_hit *hits, const struct probe_hit *expected, size_t count, const char *way);
