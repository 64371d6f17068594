/* What the scheduler promises of animated and denoised jobs. Times are simulated. */
#include "tests/unit/unit.h"

#include "tests/unit/master/farm.h"

static struct sim_job_spec *add_animation(struct farm *farm, uint32_t frame_count, float frame_ms, double pose_ms)
{
    struct sim_job_spec *job = add_job(farm, 0, 40, frame_ms / 40);
    job->frame_count = frame_count;
    job->frames_share_scene = true;
    job->setup_ms = 50 + pose_ms;
    job->pose_ms = pose_ms;
    return job;
}

static struct sim_job_spec *add_denoised(struct farm *farm, uint32_t frame_count, float frame_ms, double patch_ms)
{
    struct sim_job_spec *job = add_animation(farm, frame_count, frame_ms, 0);
    job->patch_count = 1;
    job->patch_ms = patch_ms;
    return job;
}

static void a_dear_pose_is_made_about_once(void **state)
{
    struct farm *farm = new_farm(state, 16);
    add_animation(farm, 320, 400, 200);
    const struct sim_job_result *job = run(farm);
    assert_in_range(job->pose_count, 320 - 16, 320 * 1.1);
    assert_true(job->ended_ms < 1.1 * 320 * (400 + 200) / 16);
}

static void long_frames_with_a_cheap_pose_are_shared_and_end_in_order(void **state)
{
    struct farm *farm = new_farm(state, 8);
    add_animation(farm, 16, 40000, 2);
    const struct sim_job_result *job = run(farm);
    assert_true(job->first_frame_ms < 2 * 40000 / 8.0);
    assert_true(job->ended_ms < 1.05 * 16 * 40000 / 8);
}

static void long_frames_end_in_order_after_a_long_setup_too(void **state)
{
    struct farm *farm = new_farm(state, 8);
    add_animation(farm, 16, 400000, 2)->setup_ms = 10000;
    assert_true(run(farm)->first_frame_ms < 400000 / 3.0);
}

static void nobody_poses_a_frame_that_would_be_over_by_then(void **state)
{
    struct farm *farm = new_farm(state, 8);
    add_animation(farm, 17, 200, 3000);
    assert_in_range(run(farm)->pose_count, 17 - 8, 17 - 8 + 2);
}

static void one_denoiser_keeps_up_while_the_others_trace(void **state)
{
    struct farm *farm = new_farm(state, 4);
    farm->workers[2].can_denoise = true;
    add_denoised(farm, 100, 1200, 300);
    const struct sim_job_result *job = run(farm);
    assert_true(job->first_frame_ms < 2000);
    assert_true(job->ended_ms < 1.1 * 100 * (1200 + 300) / 4);
}

static void the_patches_of_a_large_frame_are_shared(void **state)
{
    struct farm *farm = new_farm(state, 4);
    for (size_t index = 0; index < 4; index++) {
        farm->workers[index].can_denoise = true;
    }
    add_denoised(farm, 1, 400, 20000)->patch_count = 4;
    assert_true(run(farm)->ended_ms < 21000);
    assert_int_equal(farm->result.tiles_requeued + farm->result.tiles_raced, 0);
}

static void tracing_runs_only_so_far_ahead_of_a_missing_denoiser(void **state)
{
    struct farm *farm = new_farm(state, 2);
    add_denoised(farm, 1000, 40, 10)->is_background = true;
    add_job(farm, 60000, 10, 10);
    assert_in_range(run(farm)->traced_frame_count, 64, 70);
}

static void jobs_that_wait_for_a_denoiser_hold_up_no_other(void **state)
{
    struct farm *farm = new_farm(state, 2);
    farm->workers[1] = (struct sim_worker_spec){.speed = 1, .join_ms = 100000, .can_denoise = true};
    const struct sim_job_spec *first = add_denoised(farm, 1, 10, 10);
    while (farm->scenario.job_count < 300) {
        farm->jobs[farm->scenario.job_count++] = *first;
    }
    add_job(farm, 50000, 10, 10);
    const struct sim_job_result *jobs = run(farm);
    assert_true(jobs[300].ended_ms < 51000);
    assert_true(jobs[0].ended_ms > 100000 && jobs[299].ended_ms < 110000);
}

static void a_job_that_crashes_the_only_denoiser_fails_after_three_tries(void **state)
{
    struct farm *farm = new_farm(state, 4);
    farm->workers[3].can_denoise = true;
    add_denoised(farm, 1, 400, 100)->crashes_denoiser = true;
    const struct sim_job_result *job = run(farm);
    assert_true(job->failed);
    assert_int_equal(job->failure_count, 3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(a_dear_pose_is_made_about_once, free_farm),
        cmocka_unit_test_teardown(long_frames_with_a_cheap_pose_are_shared_and_end_in_order, free_farm),
        cmocka_unit_test_teardown(long_frames_end_in_order_after_a_long_setup_too, free_farm),
        cmocka_unit_test_teardown(nobody_poses_a_frame_that_would_be_over_by_then, free_farm),
        cmocka_unit_test_teardown(one_denoiser_keeps_up_while_the_others_trace, free_farm),
        cmocka_unit_test_teardown(the_patches_of_a_large_frame_are_shared, free_farm),
        cmocka_unit_test_teardown(tracing_runs_only_so_far_ahead_of_a_missing_denoiser, free_farm),
        cmocka_unit_test_teardown(jobs_that_wait_for_a_denoiser_hold_up_no_other, free_farm),
        cmocka_unit_test_teardown(a_job_that_crashes_the_only_denoiser_fails_after_three_tries, free_farm),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
