/* Seeded schedules of faults. RTFARM_SCHEDULES sets how many, and RTFARM_FIRST_SEED where they start. */
#include "tests/unit/unit.h"

#include "tests/unit/master/simulator/simulator.h"

#include <stdlib.h>

enum { WORKERS_MAX = 10, JOBS_MAX = 6, FAULTS_MAX = 24, TILES_MAX = 80, BACKGROUND_TILES = 200 };

#define FAULT_PERIOD_MS 40000.0

struct schedule {
    unsigned short random[3];
    struct sim_worker_spec workers[WORKERS_MAX];
    struct sim_job_spec jobs[JOBS_MAX + 1];
    struct sim_fault faults[FAULTS_MAX];
    float tile_ms[JOBS_MAX][TILES_MAX], background_tile_ms[BACKGROUND_TILES];
    struct sim_scenario scenario;
};

static uint32_t below(struct schedule *schedule, size_t bound)
{
    return (uint32_t)(erand48(schedule->random) * (double)bound);
}

static bool one_in(struct schedule *schedule, size_t count)
{
    return below(schedule, count) == 0;
}

/* Evenly over the orders of magnitude. */
static double between(struct schedule *schedule, double low, double high)
{
    return low * pow(high / low, erand48(schedule->random));
}

static void draw_workers(struct schedule *schedule)
{
    schedule->scenario.worker_count = 1 + below(schedule, WORKERS_MAX);
    for (size_t index = 0; index < schedule->scenario.worker_count; index++) {
        struct sim_worker_spec *worker = &schedule->workers[index];
        worker->speed = between(schedule, index == 0 ? 1 : 0.1, 4);
        worker->latency_ms = between(schedule, 0.05, 150);
        worker->join_ms = one_in(schedule, 3) ? between(schedule, 100, 20000) : 0;
        worker->is_small = index > 0 && one_in(schedule, 6);
        worker->is_cramped = index > 0 && one_in(schedule, 4);
        worker->is_fragile = one_in(schedule, 3);
        worker->restart_ms = between(schedule, 100, 30000);
        worker->can_denoise = index == 0 || one_in(schedule, 2);
    }
}

/* Returns the time that one worker would take. */
static double draw_job(struct schedule *schedule, size_t index)
{
    struct sim_job_spec *job = &schedule->jobs[index];
    job->arrival_ms = between(schedule, 1, 30000);
    job->priority = one_in(schedule, 3) ? below(schedule, 3) : 0;
    job->frame_count = one_in(schedule, 2) ? 1 : 1 + below(schedule, 6);
    job->tile_count = (uint32_t)between(schedule, 1, TILES_MAX);
    job->coarse_count = one_in(schedule, 2) ? below(schedule, 6) : 0;
    job->setup_ms = between(schedule, 1, one_in(schedule, 10) ? 15000 : 300);
    job->encode_ms = between(schedule, 1, 500);
    job->frames_share_scene = one_in(schedule, 2);
    job->is_large = one_in(schedule, 8);
    job->is_bulky = one_in(schedule, 6);
    job->is_heavy = one_in(schedule, 10);
    job->is_poisoned = one_in(schedule, 12);
    job->pose_ms = job->frames_share_scene && one_in(schedule, 2) ? between(schedule, 0.1, 3000) : 0;
    job->patch_count = one_in(schedule, 3) ? 1 + below(schedule, 3) : 0;
    job->patch_ms = between(schedule, 20, 40000);
    job->crashes_denoiser = job->patch_count > 0 && one_in(schedule, 8);
    job->tile_ms = schedule->tile_ms[index];
    double typical_ms = between(schedule, 2, 600),
           frame_ms = job->setup_ms + job->pose_ms + job->patch_count * job->patch_ms;
    for (uint32_t tile = 0; tile < job->tile_count; tile++) {
        double tile_ms = typical_ms * between(schedule, 0.1, one_in(schedule, 40) ? 60 : 3);
        schedule->tile_ms[index][tile] = (float)tile_ms;
        frame_ms += tile_ms;
    }
    return frame_ms * job->frame_count;
}

/* It outlasts the deadline and keeps every worker busy, so another job ends only if it is not starved. */
static void add_endless_job(struct schedule *schedule)
{
    for (size_t tile = 0; tile < BACKGROUND_TILES; tile++) {
        schedule->background_tile_ms[tile] = 1000;
    }
    schedule->jobs[schedule->scenario.job_count++] = (struct sim_job_spec){
        .priority = one_in(schedule, 4) ? -1 : 0,
        .frame_count = (uint32_t)(schedule->scenario.deadline_ms * WORKERS_MAX * 4 / 1000 / BACKGROUND_TILES),
        .tile_count = BACKGROUND_TILES,
        .tile_ms = schedule->background_tile_ms,
        .frames_share_scene = true,
        .is_background = true};
}

/* The first worker always recovers. Any other may stay as it is for ever. */
static void draw_faults(struct schedule *schedule)
{
    struct sim_scenario *scenario = &schedule->scenario;
    scenario->fault_count = below(schedule, FAULTS_MAX + 1);
    for (struct sim_fault *fault = schedule->faults; fault < schedule->faults + scenario->fault_count; fault++) {
        fault->kind = below(schedule, SIM_FAULT_KIND_COUNT);
        bool is_of_worker = fault->kind < SIM_PAUSE;
        fault->target = below(schedule, is_of_worker ? scenario->worker_count : scenario->job_count);
        fault->start_ms = erand48(schedule->random) * FAULT_PERIOD_MS;
        bool lasts = is_of_worker && fault->target > 0 && one_in(schedule, 2);
        fault->duration_ms = lasts ? INFINITY : between(schedule, 10, FAULT_PERIOD_MS);
    }
}

static void draw_schedule(struct schedule *schedule, uint32_t seed)
{
    uint64_t mixed = (seed + 1) * 0x9e3779b97f4a7c15U;
    *schedule = (struct schedule){.random = {mixed >> 48, mixed >> 32, mixed >> 16}};
    schedule->scenario = (struct sim_scenario){.master = {.core_count = 1},
                                               .workers = schedule->workers,
                                               .jobs = schedule->jobs,
                                               .faults = schedule->faults,
                                               .job_count = 1 + below(schedule, JOBS_MAX)};
    draw_workers(schedule);
    double work_ms = 0;
    for (size_t index = 0; index < schedule->scenario.job_count; index++) {
        work_ms += draw_job(schedule, index);
    }
    /* A crashing job waits for each worker's tries, and the slowest can take minutes over a tile. */
    schedule->scenario.deadline_ms = 100 * FAULT_PERIOD_MS + 30 * work_ms;
    draw_faults(schedule);
    if (one_in(schedule, 2)) {
        add_endless_job(schedule);
    }
}

static bool has_small_worker(const struct sim_scenario *scenario)
{
    bool found = false;
    for (size_t index = 0; index < scenario->worker_count; index++) {
        found |= scenario->workers[index].is_small;
    }
    return found;
}

static const char *judge_job(const struct sim_scenario *scenario, size_t index, const struct sim_job_result *result)
{
    const struct sim_job_spec *job = &scenario->jobs[index];
    bool is_doomed = job->is_poisoned || job->crashes_denoiser;
    if (is_doomed && !result->failed) {
        return "a job that crashes every renderer or denoiser did not fail";
    }
    if (!result->failed && result->patch_count != job->patch_count * job->frame_count) {
        return "a patch did not count exactly once";
    }
    if (result->failed && !is_doomed && result->kill_count == 0 && !(job->is_large && has_small_worker(scenario))) {
        return "a sound job failed";
    }
    /* A worker that connects anew, or a job that is resumed, starts with a clean sheet. */
    if (result->failure_count > 8 * scenario->worker_count * (1 + scenario->fault_count)) {
        return "a job was tried too often";
    }
    return job->is_background && result->ended_ms > 0 ? "the endless job ended" : NULL;
}

static uint32_t setting(const char *name, uint32_t fallback)
{
    const char *text = getenv(name);
    return text ? (uint32_t)strtoul(text, NULL, 10) : fallback;
}

static void every_job_ends_and_every_tile_counts_once(void **state)
{
    (void)state;
    uint32_t first_seed = setting("RTFARM_FIRST_SEED", 0), count = setting("RTFARM_SCHEDULES", 1000);
    uint64_t requeued_count = 0, raced_count = 0;
    for (uint32_t seed = first_seed; seed - first_seed < count; seed++) {
        struct schedule schedule;
        draw_schedule(&schedule, seed);
        struct sim_result result = simulate(&schedule.scenario);
        for (size_t index = 0; !result.violation && index < schedule.scenario.job_count; index++) {
            result.violation = judge_job(&schedule.scenario, index, &result.jobs[index]);
        }
        free(result.jobs);
        if (result.violation) {
            fail_msg("seed %u, at %.0f ms: %s", seed, result.ended_ms, result.violation);
        }
        requeued_count += result.tiles_requeued;
        raced_count += result.tiles_raced;
    }
    assert_true(count < 100 || (requeued_count > count && raced_count > count));
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_job_ends_and_every_tile_counts_once)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
