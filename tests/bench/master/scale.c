/* The real scheduler on simulated farms of up to 10,000 workers, with tile costs recorded from a scene.
 * Prints a table for plot_scale.py. docs/scaling.md describes the model. */
#include "common/base/log.h"
#include "common/base/memory.h"
#include "master/frames/tiling.h"
#include "tests/bench/master/recording.h"
#include "tests/unit/master/simulator/simulator.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { WORKERS_MAX = 10000, MASTER_CORE_COUNT = 8, SOCKET_THREAD_COUNT = MASTER_CORE_COUNT / 2 };

#define LINK_BYTES_PER_MS 125e3 /* 1 Gbit/s */
/* The master's costs are those that load.py measures, rounded up. */
#define LOOP_MESSAGE_MS 0.008
#define LOOP_TILE_MS 0.015
#define SOCKET_MESSAGE_MS 0.025
#define SOCKET_TILE_MS 0.040
#define ASSEMBLY_MS_PER_PIXEL 5e-5
#define ASSEMBLY_MS_PER_TILE 0.003

/* What stands in for the recorded scene's own in an animation. */
#define LARGE_SCENE_BYTES 1e9
#define LARGE_SCENE_SETUP_MS 10e3
#define LARGE_SCENE_POSE_MS 100.0

struct shot {
    uint32_t frame_count;
    double frame_minutes; /* on a worker of speed 1 */
};

static const struct shot SHOTS[] = {{1440, 60}, {240, 60}, {360, 10}, {1, 1000}};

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

/* With as many samples as take that long, and tiled as the master would tile its last frame. */
static struct sim_job_spec make_job(const struct recording *recording, struct shot shot)
{
    double frame_ms = shot.frame_minutes * 60e3;
    bool is_still = shot.frame_count == 1;
    struct rt_camera camera = recording->camera, coarse;
    camera.sampling.count = (uint32_t)fmin(camera.sampling.count * frame_ms / recording->frame_ms, RT_SAMPLES_MAX);
    uint32_t side = tiling_choose_side(&camera, shot.frame_count - 1), tile_count = rt_tile_count(camera.region, side);
    return (struct sim_job_spec){
        .frame_count = shot.frame_count,
        .tile_count = tile_count,
        .coarse_count = tiling_coarse_camera(&camera, &coarse) ? rt_tile_count(coarse.region, TILING_COARSE_SIDE) : 0,
        .tile_ms = recording_scale(recording, side, frame_ms),
        .tile_bytes = (double)side * side * 3 * sizeof(float),
        .frames_share_scene = true,
        .scene_bytes = is_still ? recording->scene_bytes : LARGE_SCENE_BYTES,
        .setup_ms = is_still ? recording->setup_ms : LARGE_SCENE_SETUP_MS,
        .pose_ms = is_still ? 0 : LARGE_SCENE_POSE_MS,
        .encode_ms = ASSEMBLY_MS_PER_PIXEL * camera.width * camera.height + ASSEMBLY_MS_PER_TILE * tile_count};
}

static bool print_row(const struct recording *recording, struct shot shot, const struct sim_worker_spec *workers,
                      size_t worker_count)
{
    struct sim_job_spec job = make_job(recording, shot);
    struct sim_scenario scenario = {.master = {.bytes_per_ms = LINK_BYTES_PER_MS,
                                               .tile_ms = LOOP_TILE_MS,
                                               .message_ms = LOOP_MESSAGE_MS,
                                               .socket_tile_ms = SOCKET_TILE_MS / SOCKET_THREAD_COUNT,
                                               .socket_message_ms = SOCKET_MESSAGE_MS / SOCKET_THREAD_COUNT,
                                               .core_count = MASTER_CORE_COUNT - SOCKET_THREAD_COUNT - 1},
                                    .workers = workers,
                                    .jobs = &job,
                                    .worker_count = worker_count,
                                    .job_count = 1,
                                    .deadline_ms = INFINITY};
    struct sim_result result = simulate(&scenario);
    free(result.jobs);
    free((void *)job.tile_ms);
    if (result.violation) {
        rt_log_error("%s", result.violation);
        return false;
    }
    double ideal_ms = shot.frame_minutes * 60e3 * shot.frame_count / total_speed(workers, worker_count);
    double ms = result.ended_ms, copy_count = result.uplink_ms * LINK_BYTES_PER_MS / job.scene_bytes;
    printf("%u\t%g\t%.3g\t%u\t%zu\t%.1f\t%.3f\t%.1f\t%.3f\t%.3f\t%.3f\t%.3f\n", shot.frame_count, shot.frame_minutes,
           job.scene_bytes / 1e6, job.tile_count, worker_count, ms / 1e3, ideal_ms / ms, copy_count,
           result.downlink_ms / ms, result.sockets_ms / ms, result.loop_ms / ms, result.encode_ms / ms);
    fflush(stdout);
    return true;
}

int main(int argc, char **argv)
{
    static struct sim_worker_spec workers[WORKERS_MAX];
    bool ok = argc > 2;
    for (int index = 2; index < argc; index++) {
        ok &= strtoul(argv[index], NULL, 10) - 1 < WORKERS_MAX;
    }
    if (!ok) {
        rt_log_error("usage: bench_scale SCENE WORKERS..., each count from 1 to %d", WORKERS_MAX);
        return 2;
    }
    struct recording recording;
    struct rt_error err;
    if (!recording_make(&recording, argv[1], &err)) {
        rt_log_error("%s", err.message);
        return EXIT_FAILURE;
    }
    draw_workers(workers);
    puts("frames\tframe_minutes\tscene_mb\ttiles\tworkers\tseconds\tefficiency\tscene_"
         "copies\tlink\tsockets\tloop\tencoding");
    for (int index = 2; index < argc; index++) {
        for (size_t shot = 0; ok && shot < RT_COUNT_OF(SHOTS); shot++) {
            ok = print_row(&recording, SHOTS[shot], workers, strtoul(argv[index], NULL, 10));
        }
    }
    free(recording.tile_ms);
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}
