/* Farms of more workers than the scheduler wakes at once. */
#include "tests/unit/unit.h"

#include "common/base/memory.h"
#include "tests/unit/master/simulator/simulator.h"

#include <stdlib.h>

enum { WORKER_COUNT = 600, TILE_COUNT = 600, TILE_MS = 1000 };

struct crowd {
    struct sim_worker_spec workers[WORKER_COUNT];
    float tile_ms[TILE_COUNT];
    struct sim_job_spec jobs[2];
    struct sim_scenario scenario;
    struct sim_result result;
};

static const struct sim_job_result *run(struct crowd *crowd)
{
    crowd->result = simulate(&crowd->scenario);
    if (crowd->result.violation) {
        fail_msg("%s", crowd->result.violation);
    }
    return crowd->result.jobs;
}

static void new_work_reaches_every_idle_worker_before_the_next_tick(void **state)
{
    struct crowd *crowd = *state;
    assert_true(run(crowd)->ended_ms < crowd->jobs[0].arrival_ms + TILE_MS + 20);
}

static void work_that_only_the_last_in_line_can_take_reaches_it(void **state)
{
    struct crowd *crowd = *state;
    crowd->jobs[0].tile_count = crowd->jobs[0].patch_count = 1;
    crowd->jobs[0].patch_ms = TILE_MS;
    crowd->workers[WORKER_COUNT / 2].can_denoise = true;
    assert_true(run(crowd)->ended_ms < crowd->jobs[0].arrival_ms + 2 * TILE_MS + 150);
}

static void a_higher_job_takes_all_workers_in_mid_tile(void **state)
{
    struct crowd *crowd = *state;
    crowd->scenario.job_count = 2;
    crowd->jobs[1] = crowd->jobs[0];
    crowd->jobs[0].frame_count = 10;
    crowd->jobs[1].arrival_ms += 2.5 * TILE_MS;
    crowd->jobs[1].priority = 1;
    assert_true(run(crowd)[1].ended_ms < crowd->jobs[1].arrival_ms + TILE_MS + 150);
}

static void a_large_scene_costs_the_master_one_copy_and_the_farm_two_in_time(void **state)
{
    struct crowd *crowd = *state;
    crowd->scenario.master.bytes_per_ms = 125e3;
    crowd->jobs[0].scene_bytes = 1e9;
    double copy_ms = 8000, elapsed_ms = run(crowd)->ended_ms - crowd->jobs[0].arrival_ms;
    assert_true(crowd->result.uplink_ms < 1.1 * copy_ms);
    assert_true(elapsed_ms > 2 * copy_ms && elapsed_ms < 2 * copy_ms + 2 * TILE_MS);
}

static int set_up(void **state)
{
    struct crowd *crowd = *state = rt_alloc(1, sizeof *crowd);
    for (size_t index = 0; index < WORKER_COUNT; index++) {
        crowd->workers[index] = (struct sim_worker_spec){.speed = 1, .latency_ms = 0.2};
    }
    for (size_t index = 0; index < TILE_COUNT; index++) {
        crowd->tile_ms[index] = TILE_MS;
    }
    crowd->jobs[0] =
        (struct sim_job_spec){.arrival_ms = 510, .frame_count = 1, .tile_count = TILE_COUNT, .tile_ms = crowd->tile_ms};
    crowd->scenario = (struct sim_scenario){.master = {.core_count = 1},
                                            .workers = crowd->workers,
                                            .jobs = crowd->jobs,
                                            .worker_count = WORKER_COUNT,
                                            .job_count = 1,
                                            .deadline_ms = 1e6};
    return 0;
}

static int tear_down(void **state)
{
    struct crowd *crowd = *state;
    free(crowd->result.jobs);
    free(crowd);
    return 0;
}

#define CROWD_TEST(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        CROWD_TEST(new_work_reaches_every_idle_worker_before_the_next_tick),
        CROWD_TEST(work_that_only_the_last_in_line_can_take_reaches_it),
        CROWD_TEST(a_higher_job_takes_all_workers_in_mid_tile),
        CROWD_TEST(a_large_scene_costs_the_master_one_copy_and_the_farm_two_in_time),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
