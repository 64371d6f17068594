/* What the scheduler promises, each shown by one simulated farm. Times are simulated. */
#include "tests/unit/unit.h"

#include "common/base/memory.h"
#include "tests/unit/master/farm.h"

static void even_workers_end_together(void **state)
{
    struct farm *farm = new_farm(state, 2);
    add_job(farm, 0, 1000, 6);
    assert_near(run(farm)[0].ended_ms, 3000, 15);
    assert_in_range(farm->result.lease_count, 50, 250);
}

static void leases_hide_a_long_round_trip(void **state)
{
    struct farm *farm = new_farm(state, 1);
    farm->workers[0].latency_ms = 100;
    add_job(farm, 0, 10000, 6);
    assert_in_range(run(farm)[0].ended_ms, 60000, 63000);
}

static void a_small_job_does_not_wait_behind_a_huge_one(void **state)
{
    struct farm *farm = new_farm(state, 4);
    add_job(farm, 0, 10000, 50)->is_background = true;
    add_job(farm, 20000, 40, 5);
    assert_in_range(run(farm)[1].ended_ms, 20000, 20800);
}

static void small_jobs_neither_wait_for_a_very_long_tile_nor_keep_it_from_ending(void **state)
{
    struct farm *farm = new_farm(state, 1);
    add_job(farm, 0, 3, 60000);
    const struct sim_job_spec *small = add_job(farm, 10000, 20, 5);
    for (; farm->scenario.job_count < 100; farm->scenario.job_count++) {
        farm->jobs[farm->scenario.job_count] = *small;
        farm->jobs[farm->scenario.job_count].arrival_ms = 10000 * (double)farm->scenario.job_count;
    }
    const struct sim_job_result *jobs = run(farm);
    assert_in_range(jobs[1].ended_ms, 10000, 11500);
    assert_in_range(jobs[0].ended_ms, 180000, 240000);
}

static void a_job_that_cannot_be_opened_holds_up_no_other(void **state)
{
    struct farm *farm = new_farm(state, 2);
    struct sim_job_spec *broken = add_job(farm, 0, 10, 5);
    broken->never_opens = broken->is_background = true;
    add_job(farm, 0, 10, 5);
    assert_in_range(run(farm)[1].ended_ms, 25, 1000);
}

static void a_job_resumed_while_its_image_is_encoded_holds_up_no_other(void **state)
{
    struct farm *farm = new_farm(state, 1);
    struct sim_job_spec *rendered = add_job(farm, 0, 10, 5);
    rendered->priority = 1;
    rendered->encode_ms = 60000;
    add_fault(farm, SIM_PAUSE, 0, 1000);
    farm->faults[0].duration_ms = 100;
    add_job(farm, 2000, 1000, 60);
    assert_in_range(run(farm)[1].ended_ms, 62000, 63000);
}

static void equals_share_the_time_whatever_their_tiles(void **state)
{
    struct farm *farm = new_farm(state, 3);
    add_job(farm, 0, 10000, 900)->is_background = true;
    add_job(farm, 0, 10000, 9);
    const struct sim_job_result *jobs = run(farm);
    assert_near(jobs[0].work_ms / jobs[1].work_ms, 1, 0.1);
}

static void a_stream_of_small_jobs_runs_oldest_first_and_starves_nobody(void **state)
{
    struct farm *farm = new_farm(state, 1);
    add_job(farm, 0, 100, 20);
    const struct sim_job_spec *small = add_job(farm, 0, 5, 20);
    for (; farm->scenario.job_count < JOBS_MAX; farm->scenario.job_count++) {
        farm->jobs[farm->scenario.job_count] = *small;
        farm->jobs[farm->scenario.job_count].arrival_ms = 100 * (double)farm->scenario.job_count;
    }
    const struct sim_job_result *jobs = run(farm);
    assert_true(jobs[0].ended_ms < farm->jobs[JOBS_MAX / 2].arrival_ms);
    for (size_t index = 2; index < JOBS_MAX; index++) {
        assert_true(jobs[index - 1].ended_ms < jobs[index].ended_ms);
    }
}

static void a_higher_priority_takes_workers_in_mid_tile(void **state)
{
    struct farm *farm = new_farm(state, 8);
    add_job(farm, 0, 100, 600000)->is_background = true;
    add_job(farm, 5000, 2, 10)->priority = 1;
    assert_in_range(run(farm)[1].ended_ms, 5000, 5050);
    /* Only as many as it can use: two workers' two leases. */
    assert_in_range(farm->result.tiles_requeued, 1, 4);
}

static void jobs_with_long_setups_do_not_thrash(void **state)
{
    struct farm *farm = new_farm(state, 1);
    add_job(farm, 0, 3000, 50)->setup_ms = 3000;
    add_job(farm, 0, 3000, 50)->setup_ms = 3000;
    run(farm);
    assert_in_range(farm->result.ended_ms, 300000, 345000);
}

static void short_frames_spread_over_workers(void **state)
{
    struct farm *farm = new_farm(state, 4);
    struct sim_job_spec *job = add_job(farm, 0, 50, 2);
    job->frame_count = 200;
    job->setup_ms = 30;
    assert_in_range(run(farm)[0].setup_count, 200, 215);
    assert_in_range(farm->result.ended_ms, 6500, 6900);
}

static void a_slow_worker_is_raced(void **state)
{
    struct farm *farm = new_farm(state, 4);
    farm->workers[0].speed = 0.01;
    add_job(farm, 0, 30, 1000);
    assert_in_range(run(farm)[0].ended_ms, 10000, 12000);
}

static void a_silent_workers_tiles_move_within_ten_seconds_on_a_busy_farm(void **state)
{
    struct farm *farm = new_farm(state, 2);
    add_job(farm, 0, 10000, 100)->is_background = true;
    add_job(farm, 0, 20, 100)->priority = 1;
    add_fault(farm, SIM_FREEZE, 0, 500);
    assert_in_range(run(farm)[1].ended_ms, 5000, 10500);
}

static void a_worker_that_only_pretends_is_overtaken_on_a_busy_farm(void **state)
{
    struct farm *farm = new_farm(state, 2);
    add_job(farm, 0, 10000, 100)->is_background = true;
    add_job(farm, 0, 20, 100);
    add_fault(farm, SIM_PRETEND, 0, 500);
    assert_in_range(run(farm)[1].ended_ms, 2000, 10500);
}

static void long_builds_and_tiles_are_left_alone(void **state)
{
    struct farm *farm = new_farm(state, 2);
    add_job(farm, 0, 10, 300000)->setup_ms = 200000;
    assert_near(run(farm)[0].ended_ms, 1700000, 100);
    assert_int_equal(farm->result.tiles_requeued, 0);
}

static void a_crashing_scene_fails_after_few_tries_on_a_large_farm(void **state)
{
    struct farm *farm = new_farm(state, WORKERS_MAX);
    add_job(farm, 0, 1000, 20)->is_poisoned = true;
    const struct sim_job_result *job = run(farm);
    assert_true(job->failed);
    assert_in_range(job->failure_count, 3, 3 * WORKERS_MAX);
}

static void small_workers_cannot_fail_a_job_that_one_can_render(void **state)
{
    struct farm *farm = new_farm(state, 20);
    for (size_t index = 1; index < 20; index++) {
        farm->workers[index].is_small = true;
    }
    add_job(farm, 0, 100, 100)->is_large = true;
    assert_false(run(farm)[0].failed);
}

static void a_frame_that_opens_late_is_still_the_first_to_end(void **state)
{
    struct farm *farm = new_farm(state, 1);
    struct sim_job_spec *job = add_job(farm, 0, 100, 10);
    job->frame_count = 2;
    job->first_open_ms = 5;
    assert_in_range(run(farm)[0].first_frame_ms, 1000, 1100);
}

static void add_copies(struct farm *farm, const struct sim_job_spec *job, size_t count)
{
    while (count-- > 0) {
        farm->jobs[farm->scenario.job_count++] = *job;
    }
}

static void add_bulky_jobs(struct farm *farm, size_t count, double setup_ms)
{
    struct sim_job_spec *bulky = add_job(farm, 0, 10, 10);
    bulky->is_bulky = bulky->is_background = true;
    bulky->priority = 1;
    bulky->setup_ms = setup_ms;
    add_copies(farm, bulky, count - 1);
    farm->workers[0].is_cramped = true;
}

static void a_job_passes_any_number_that_the_worker_cannot_cache(void **state)
{
    struct farm *farm = new_farm(state, 1);
    add_job(farm, 0, 100, 10);
    add_bulky_jobs(farm, 600, 5);
    assert_in_range(run(farm)[0].ended_ms, 1000, 10000);
}

static void slow_retries_take_a_small_share_and_cut_no_tile_short(void **state)
{
    struct farm *farm = new_farm(state, 1);
    add_job(farm, 2e6, 4, 200000);
    add_bulky_jobs(farm, 150, 5000);
    assert_in_range(run(farm)[0].ended_ms - 2e6, 800000, 1000000);
}

static void jobs_that_waited_for_room_all_end_once_there_is_some(void **state)
{
    struct farm *farm = new_farm(state, 1);
    add_copies(farm, add_job(farm, 0, 2, 10), 600);
    farm->faults[farm->scenario.fault_count++] = (struct sim_fault){SIM_UNABLE, 0, 200000, 0};
    run(farm);
    assert_in_range(farm->result.ended_ms, 200000, 290000);
}

static struct farm *new_fragile_farm(void **state, size_t worker_count)
{
    struct farm *farm = new_farm(state, worker_count);
    for (size_t index = 0; index < worker_count; index++) {
        farm->workers[index].is_fragile = true;
        farm->workers[index].restart_ms = 200 + 70 * (double)index;
    }
    struct sim_job_spec *heavy = add_job(farm, 0, 100, 100);
    heavy->is_heavy = true;
    heavy->setup_ms = 1500;
    return farm;
}

static void a_job_that_takes_its_worker_with_it_fails_and_its_neighbours_do_not(void **state)
{
    struct farm *farm = new_fragile_farm(state, 1);
    add_job(farm, 0, 3, 5000)->setup_ms = 100;
    add_job(farm, 0, 300, 10);
    const struct sim_job_result *jobs = run(farm);
    assert_true(jobs[0].failed && !jobs[1].failed && !jobs[2].failed);
    assert_in_range(jobs[0].kill_count, 4, 5);
}

static void an_animation_that_takes_a_whole_farm_with_it_fails(void **state)
{
    struct farm *farm = new_fragile_farm(state, 30);
    farm->jobs[0].frame_count = 1000;
    const struct sim_job_result *job = run(farm);
    assert_true(job->failed);
    assert_in_range(job->kill_count, 5, 6 * 30);
}

static void fragile_workers_cannot_fail_a_job_that_a_slow_one_can_render(void **state)
{
    struct farm *farm = new_fragile_farm(state, 4);
    farm->workers[3] = (struct sim_worker_spec){.speed = 0.02};
    farm->jobs[0].tile_count = 8;
    assert_false(run(farm)[0].failed);
}

/* Each worker, over and over. */
static void add_outages(struct farm *farm, enum sim_fault_kind kind, size_t round_count, double period_ms)
{
    for (size_t round = 1; round <= round_count; round++) {
        for (size_t target = 0; target < farm->scenario.worker_count; target++) {
            farm->faults[farm->scenario.fault_count++] =
                (struct sim_fault){kind, (double)round * period_ms, 100, target};
        }
    }
}

static void workers_killed_between_tiles_fail_no_job(void **state)
{
    struct farm *farm = new_farm(state, 1);
    add_job(farm, 0, 200, 100);
    add_outages(farm, SIM_KILL, 200, 400);
    assert_false(run(farm)[0].failed);
}

static void workers_preempted_in_long_tiles_fail_no_job(void **state)
{
    struct farm *farm = new_farm(state, 2);
    add_job(farm, 0, 2, 100000);
    add_outages(farm, SIM_KILL, 20, 60000);
    assert_false(run(farm)[0].failed);
}

static void a_farm_that_loses_power_in_a_long_build_counts_as_one_loss(void **state)
{
    struct farm *farm = new_farm(state, WORKERS_MAX);
    add_job(farm, 0, 1000, 10)->setup_ms = 100000;
    add_outages(farm, SIM_KILL, 4, 60000);
    assert_false(run(farm)[0].failed);
}

static void a_flapping_network_fails_no_job(void **state)
{
    struct farm *farm = new_farm(state, 3);
    add_job(farm, 0, 10, 10)->setup_ms = 5000;
    add_outages(farm, SIM_CUT, 50, 1000);
    assert_false(run(farm)[0].failed);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(even_workers_end_together, free_farm),
        cmocka_unit_test_teardown(leases_hide_a_long_round_trip, free_farm),
        cmocka_unit_test_teardown(a_small_job_does_not_wait_behind_a_huge_one, free_farm),
        cmocka_unit_test_teardown(small_jobs_neither_wait_for_a_very_long_tile_nor_keep_it_from_ending, free_farm),
        cmocka_unit_test_teardown(a_job_that_cannot_be_opened_holds_up_no_other, free_farm),
        cmocka_unit_test_teardown(a_job_resumed_while_its_image_is_encoded_holds_up_no_other, free_farm),
        cmocka_unit_test_teardown(equals_share_the_time_whatever_their_tiles, free_farm),
        cmocka_unit_test_teardown(a_stream_of_small_jobs_runs_oldest_first_and_starves_nobody, free_farm),
        cmocka_unit_test_teardown(a_higher_priority_takes_workers_in_mid_tile, free_farm),
        cmocka_unit_test_teardown(jobs_with_long_setups_do_not_thrash, free_farm),
        cmocka_unit_test_teardown(short_frames_spread_over_workers, free_farm),
        cmocka_unit_test_teardown(a_slow_worker_is_raced, free_farm),
        cmocka_unit_test_teardown(a_silent_workers_tiles_move_within_ten_seconds_on_a_busy_farm, free_farm),
        cmocka_unit_test_teardown(a_worker_that_only_pretends_is_overtaken_on_a_busy_farm, free_farm),
        cmocka_unit_test_teardown(long_builds_and_tiles_are_left_alone, free_farm),
        cmocka_unit_test_teardown(a_crashing_scene_fails_after_few_tries_on_a_large_farm, free_farm),
        cmocka_unit_test_teardown(small_workers_cannot_fail_a_job_that_one_can_render, free_farm),
        cmocka_unit_test_teardown(a_frame_that_opens_late_is_still_the_first_to_end, free_farm),
        cmocka_unit_test_teardown(a_job_passes_any_number_that_the_worker_cannot_cache, free_farm),
        cmocka_unit_test_teardown(slow_retries_take_a_small_share_and_cut_no_tile_short, free_farm),
        cmocka_unit_test_teardown(jobs_that_waited_for_room_all_end_once_there_is_some, free_farm),
        cmocka_unit_test_teardown(a_job_that_takes_its_worker_with_it_fails_and_its_neighbours_do_not, free_farm),
        cmocka_unit_test_teardown(an_animation_that_takes_a_whole_farm_with_it_fails, free_farm),
        cmocka_unit_test_teardown(fragile_workers_cannot_fail_a_job_that_a_slow_one_can_render, free_farm),
        cmocka_unit_test_teardown(workers_killed_between_tiles_fail_no_job, free_farm),
        cmocka_unit_test_teardown(workers_preempted_in_long_tiles_fail_no_job, free_farm),
        cmocka_unit_test_teardown(a_farm_that_loses_power_in_a_long_build_counts_as_one_loss, free_farm),
        cmocka_unit_test_teardown(a_flapping_network_fails_no_job, free_farm),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
