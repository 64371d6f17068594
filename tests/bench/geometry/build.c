/* bench_build [THREADS]: the time to build a BVH, beside Embree's at medium quality on as many threads. */
#include "common/base/clock.h"
#include "common/base/cpus.h"
#include "common/base/log.h"
#include "tests/bench/geometry/rival.h"
#include "tests/bench/geometry/scenes.h"

#include <stdio.h>
#include <stdlib.h>

enum { ROUNDS = 5 };

static double build_seconds(struct world_builder *builder, const struct rt_scene *scene)
{
    uint64_t start_ns = rt_now_ns();
    struct world *world = world_new(builder, scene, NULL);
    double seconds = (double)(rt_now_ns() - start_ns) / 1e9;
    world_free(world);
    return seconds;
}

/* Takes the scene. Turn about, and the best time of each counts. */
static void measure(const char *name, struct rt_scene scene, struct rt_pool *pool)
{
    struct world_builder *builder = world_builder_new(pool, RENDER_ISA_PORTABLE);
    struct rival *rival = rival_new(&scene, rt_pool_thread_count(pool));
    double our_s = INFINITY, rival_s = INFINITY;
    for (int round = 0; round < ROUNDS; round++) {
        our_s = fmin(our_s, build_seconds(builder, &scene));
        rival_s = fmin(rival_s, rival_build(rival));
    }
    printf("%-14s %9llu %10.2f %10.2f %6.2fx\n", name, (unsigned long long)scene_triangle_count(&scene), our_s * 1e3,
           rival_s * 1e3, rival_s / our_s);
    rival_free(rival);
    world_builder_free(builder);
    rt_scene_release(&scene);
}

int main(int argc, char **argv)
{
    struct rt_error err;
    struct rt_pool *pool =
        rt_pool_new(argc > 1 ? (unsigned)strtoul(argv[1], NULL, 10) % RT_THREADS_MAX : rt_usable_cpu_count(), &err);
    if (!pool) {
        rt_log_error("%s", err.message);
        return 1;
    }
    printf("%u threads, Embree %s\n%-14s %9s %10s %10s %7s\n", rt_pool_thread_count(pool), rival_version, "scene",
           "triangles", "rtfarm ms", "Embree ms", "speed");
    for (uint32_t count = 10000; count <= 1000000; count *= 10) {
        measure("ball", ball_scene(count, false), pool);
        measure("shuffled ball", ball_scene(count, true), pool);
    }
    rt_pool_free(pool);
    return 0;
}
