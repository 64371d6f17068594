/* The real scheduler on simulated farms of up to 10,000 workers, with tile costs recorded from the scenes given.
 * Prints a table for plot_scale.py. docs/scaling.md describes the model. */
#include "common/base/file.h"
#include "common/base/log.h"
#include "common/base/memory.h"
#include "master/frames/tiling.h"
#include "tests/bench/master/recording.h"
#include "tests/unit/master/simulator/simulator.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { WORKERS_MAX = 10000, REFERENCE_WORKER_COUNT = 1000, ANIMATION_FRAME_COUNT = 360, MASTER_CORE_COUNT = 8 };

/* The master's costs are those that load.py measures, rounded up. */
#define LINK_BYTES_PER_MS 1.25e6 /* 10 Gbit/s */
#define MESSAGE_MS 0.012
#define TILE_MS_PER_BYTE 2e-6
#define ASSEMBLY_MS_PER_PIXEL 5e-5
#define ASSEMBLY_MS_PER_TILE 0.003

#define STILL_MS 60e3            /* on the reference farm */
#define ANIMATION_FRAME_MS 600e3 /* on one worker */

/* Most within a factor of two of this machine's core, and near. One in fifty is ten times slower; one in ten is far. */
static void draw_workers(struct sim_worker_spec *workers)
{
    unsigned short random[3] = {1, 2, 3};
    for (size_t index = 0; index < WORKERS_MAX; index++) {
        workers[index].speed = index % 50 == 49 ? 0.1 : 0.5 * pow(4, erand48(random));
        workers[index].latency_ms = index % 10 == 5 ? 40 : 0.1 * pow(20, erand48(random));
    }
}

static double total_speed(const struct sim_worker_spec *workers, size_t count)
{
    double speed = 0;
    for (size_t index = 0; index < count; index++) {
        speed += workers[index].speed;
    }
    return speed;
}

/* With as many samples as take that long, and tiled as the master would. */
static struct sim_job_spec make_job(const struct recording *recording, uint32_t frame_count, double frame_ms)
{
    struct rt_camera camera = recording->camera, coarse;
    camera.sampling.count = (uint32_t)fmin(camera.sampling.count * frame_ms / recording->frame_ms, RT_SAMPLES_MAX);
    uint32_t side = tiling_choose_side(&camera), tile_count = rt_tile_count(camera.region, side);
    return (struct sim_job_spec){
        .frame_count = frame_count,
        .tile_count = tile_count,
        .coarse_count = tiling_coarse_camera(&camera, &coarse) ? rt_tile_count(coarse.region, TILING_COARSE_SIDE) : 0,
        .tile_ms = recording_scale(recording, side, frame_ms),
        .tile_bytes = (double)side * side * 3 * sizeof(float),
        .scene_bytes = recording->scene_bytes,
        .setup_ms = recording->setup_ms,
        .encode_ms = ASSEMBLY_MS_PER_PIXEL * camera.width * camera.height + ASSEMBLY_MS_PER_TILE * tile_count};
}

static bool sweep(const char *scene_name, const struct recording *recording, const struct sim_worker_spec *workers,
                  uint32_t frame_count, double frame_ms)
{
    static const size_t worker_counts[] = {100, 300, REFERENCE_WORKER_COUNT, 3000, WORKERS_MAX};
    struct sim_job_spec job = make_job(recording, frame_count, frame_ms);
    struct sim_scenario scenario = {
        .master = {LINK_BYTES_PER_MS, MESSAGE_MS + TILE_MS_PER_BYTE * job.tile_bytes, MESSAGE_MS, MASTER_CORE_COUNT},
        .workers = workers,
        .jobs = &job,
        .job_count = 1,
        .deadline_ms = INFINITY};
    const char *violation = NULL;
    for (size_t index = 0; !violation && index < RT_COUNT_OF(worker_counts); index++) {
        scenario.worker_count = worker_counts[index];
        struct sim_result result = simulate(&scenario);
        double ideal_ms = frame_ms * frame_count / total_speed(workers, scenario.worker_count), ms = result.ended_ms;
        printf("%s\t%.2f\t%u\t%u\t%zu\t%.1f\t%.3f\t%.3f\t%.3f\t%.3f\t%.3f\n", scene_name, job.scene_bytes / 1e6,
               frame_count, job.tile_count, scenario.worker_count, ms / 1e3, ideal_ms / ms, result.uplink_ms / ms,
               result.downlink_ms / ms, result.loop_ms / ms, result.encode_ms / ms);
        fflush(stdout);
        violation = result.violation;
        free(result.jobs);
    }
    free((void *)job.tile_ms);
    if (violation) {
        rt_log_error("%s", violation);
    }
    return !violation;
}

int main(int argc, char **argv)
{
    static struct sim_worker_spec workers[WORKERS_MAX];
    if (argc < 2) {
        rt_log_error("usage: bench_scale SCENE...");
        return 2;
    }
    draw_workers(workers);
    puts("scene\tscene_mb\tframes\ttiles\tworkers\tseconds\tefficiency\tfan_out\ttile_link\ttile_loop\tencoding");
    bool ok = true;
    for (int index = 1; ok && index < argc; index++) {
        struct recording recording;
        struct rt_error err;
        if (!recording_make(&recording, argv[index], &err)) {
            rt_log_error("%s", err.message);
            return EXIT_FAILURE;
        }
        const char *name = rt_path_last_part(argv[index]);
        ok = sweep(name, &recording, workers, 1, STILL_MS * total_speed(workers, REFERENCE_WORKER_COUNT)) &&
             sweep(name, &recording, workers, ANIMATION_FRAME_COUNT, ANIMATION_FRAME_MS);
        free(recording.tile_ms);
    }
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}
