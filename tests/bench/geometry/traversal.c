/* bench_traversal [SCENE...]: rays a second on one thread, beside the fastest of Embree's watertight modes.
 *
 * Takes the meshes of each scene, or generates scenes. Both tracers get the same rays and must agree on the hits. */
#include "common/base/clock.h"
#include "common/base/log.h"
#include "common/base/memory.h"
#include "common/import/import.h"
#include "tests/bench/geometry/rival.h"
#include "tests/bench/geometry/scenes.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ROUNDS = 3 };

struct contest {
    const struct world *world;
    const struct rival *rival;
    struct hit_block *hits[2];
};

struct score {
    double our_s, rival_s;
    enum rival_mode rival_mode;
};

struct totals {
    double coherent_log, diffuse_log;
    int scene_count;
};

static trace_set_function *widest_tracer(void)
{
#ifdef __x86_64__
    if (render_isa_available(RENDER_ISA_AVX2)) {
        return render_isa_available(RENDER_ISA_AVX512) ? trace_set_avx512 : trace_set_avx2;
    }
#endif
    return trace_set_portable;
}

/* A few rays graze an edge or a surface, and two tracers may then differ. */
static void require_agreement(const struct contest *contest, const struct ray_set *set, enum rival_mode mode)
{
    size_t differences = 0;
    for (size_t index = 0; index < set->block_count * BLOCK_RAYS; index++) {
        float ours = contest->hits[0][index / BLOCK_RAYS].t[index % BLOCK_RAYS];
        float theirs = contest->hits[1][index / BLOCK_RAYS].t[index % BLOCK_RAYS];
        differences +=
            (ours < 0) != (theirs < 0) || (set->kind != SHADOW_RAYS && fabsf(ours - theirs) > 0.01F * fabsf(ours));
    }
    if (differences > set->ray_count / 1000) {
        rt_log_error("%zu of %zu hits differ from those of Embree's %s mode", differences, set->ray_count,
                     rival_mode_names[mode]);
        exit(1);
    }
}

static double cpu_seconds(void)
{
    return (double)rt_clock_ns(CLOCK_THREAD_CPUTIME_ID) / 1e9;
}

/* Turn about, and the best time of each counts. */
static struct score race(const struct contest *contest, const struct ray_set *set)
{
    struct score score = {INFINITY, INFINITY, RIVAL_SINGLE};
    for (int round = 0; round < ROUNDS; round++) {
        double start_s = cpu_seconds();
        widest_tracer()(contest->world, set, contest->hits[0]);
        score.our_s = fmin(score.our_s, cpu_seconds() - start_s);
        for (enum rival_mode mode = 0; mode < rival_mode_count; mode++) {
            start_s = cpu_seconds();
            rival_trace(contest->rival, mode, set, contest->hits[1]);
            double seconds = cpu_seconds() - start_s;
            score = seconds < score.rival_s ? (struct score){score.our_s, seconds, mode} : score;
            require_agreement(contest, set, mode);
        }
    }
    printf(" | %6.1f %6.1f %-8s", set->ray_count / score.our_s / 1e6, set->ray_count / score.rival_s / 1e6,
           rival_mode_names[score.rival_mode]);
    return score;
}

/* Takes the scene. */
static void measure(const char *name, struct rt_scene scene, struct totals *totals)
{
    struct world_builder *builder = world_builder_new(NULL, RENDER_ISA_PORTABLE);
    struct world *world = world_new(builder, &scene, NULL);
    struct rival *rival = rival_new(&scene, 1);
    rival_build(rival);
    struct ray_set sets[RAY_KIND_COUNT];
    make_ray_sets(sets, &scene, world);
    size_t block_count = sets[CAMERA_RAYS].block_count;
    struct contest contest = {
        world,
        rival,
        {rt_alloc_bulk(block_count, sizeof(struct hit_block)), rt_alloc_bulk(block_count, sizeof(struct hit_block))}};
    printf("%-24.24s %9llu", name, (unsigned long long)scene_triangle_count(&scene));
    struct score scores[RAY_KIND_COUNT];
    for (enum ray_kind kind = 0; kind < RAY_KIND_COUNT; kind++) {
        scores[kind] = race(&contest, &sets[kind]);
        free(sets[kind].blocks);
    }
    double coherent = (scores[CAMERA_RAYS].rival_s + scores[SHADOW_RAYS].rival_s) /
                      (scores[CAMERA_RAYS].our_s + scores[SHADOW_RAYS].our_s);
    double diffuse = scores[DIFFUSE_RAYS].rival_s / scores[DIFFUSE_RAYS].our_s;
    printf(" | %9.2fx %6.2fx\n", coherent, diffuse);
    *totals = (struct totals){totals->coherent_log + log(coherent), totals->diffuse_log + log(diffuse),
                              totals->scene_count + 1};
    free(contest.hits[0]);
    free(contest.hits[1]);
    rival_free(rival);
    world_free(world);
    world_builder_free(builder);
    rt_scene_release(&scene);
}

static struct rt_scene meshes_of(const char *path)
{
    struct rt_error err = {0};
    struct rt_scene scene = {0};
    struct rt_importer *importer = rt_importer_new(NULL);
    bool read = rt_import(importer, &scene, path, &err);
    rt_importer_free(importer);
    uint32_t kept_count = 0;
    for (uint32_t index = 0; index < scene.object_count; index++) {
        if (scene.objects[index].shape == RT_SHAPE_MESH) {
            scene.objects[kept_count++] = scene.objects[index];
        }
    }
    scene.object_count = kept_count;
    if (!read || kept_count == 0 || scene.light_count == 0) {
        rt_log_error("%s", read ? "a scene needs a mesh and a light" : err.message);
        exit(1);
    }
    return scene;
}

int main(int argc, char **argv)
{
    printf("Millions of rays a second: rtfarm, then Embree %s in its fastest mode\n", rival_version);
    printf("%-24s %9s | %-22s | %-22s | %-22s | cam+shadow diffuse\n", "scene", "triangles", "camera", "shadow",
           "diffuse");
    struct totals totals = {0};
    for (int index = 1; index < argc; index++) {
        measure(basename(argv[index]), meshes_of(argv[index]), &totals);
    }
    if (argc == 1) {
        measure("ball", ball_scene(10000, false), &totals);
        measure("ball", ball_scene(1000000, false), &totals);
        measure("shuffled ball", ball_scene(100000, true), &totals);
        measure("crowd", crowd_scene(100, 400), &totals);
        measure("crowd", crowd_scene(900, 1600), &totals);
    }
    printf("geometric mean: camera and shadow rays %.2fx, diffuse rays %.2fx\n",
           exp(totals.coherent_log / totals.scene_count), exp(totals.diffuse_log / totals.scene_count));
    return 0;
}
