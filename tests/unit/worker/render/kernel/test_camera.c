/* Where a pixel's samples go in the pixel, the lens and time, and the passes that come with them. */
#include "tests/unit/worker/render/kernel/studio.h"

#include <stdlib.h>

/* A glowing sheet at z = 0 that covers everything to the right of x. */
static struct rt_object *add_edge(struct studio *studio, float x)
{
    return add_quad(studio, glowing(1), rt_vec3(x, -100, 0), rt_vec3(200, 0, 0), rt_vec3(0, 200, 0));
}

/* The one pixel then spans -1 to 1 at z = 0. */
static void widen(struct studio *studio)
{
    studio_aim(studio, rt_vec3(0, 0, 5), GREY(0), 0.2F);
}

static void one_sample_goes_through_the_centre(void **state)
{
    struct studio *studio = *state;
    widen(studio);
    add_sphere(studio, glowing(1), GREY(0), 1e-3F);
    assert_near(studio_mean(studio), 1, 0);
}

static void grid_samples_sit_at_cell_centres(void **state)
{
    struct studio *studio = *state;
    widen(studio);
    add_sphere(studio, glowing(1), rt_vec3(2.0F / 3, -2.0F / 3, 0), 1e-3F);
    studio->camera.sampling = (struct rt_sampling){.count = 9, .pattern = RT_PATTERN_GRID};
    assert_near(studio_mean(studio), 1.0 / 9, 1e-7);
    studio->camera.sampling = (struct rt_sampling){.count = 36, .pattern = RT_PATTERN_GRID, .grid_side = 3};
    assert_near(studio_mean(studio), 1.0 / 9, 1e-7);
}

static double error_of_edge(struct studio *studio, enum rt_sample_pattern pattern, uint32_t count)
{
    double squares = 0;
    for (uint32_t seed = 0; seed < 32; seed++) {
        studio->camera.sampling = (struct rt_sampling){.count = count, .pattern = pattern, .seed = seed};
        squares += pow(studio_mean(studio) - 0.3, 2);
    }
    return sqrt(squares / 32);
}

static void any_count_is_stratified_unless_random(void **state)
{
    struct studio *studio = *state;
    widen(studio);
    add_edge(studio, 0.4F);
    static const uint32_t counts[] = {36, 50, 101, 900};
    for (int index = 0; index < 4; index++) {
        double independent = sqrt(0.3 * 0.7 / counts[index]);
        assert_true(error_of_edge(studio, RT_PATTERN_JITTERED, counts[index]) < independent / 3);
        assert_near(error_of_edge(studio, RT_PATTERN_RANDOM, counts[index]), independent, independent * 0.4);
        assert_true(error_of_edge(studio, RT_PATTERN_GRID, counts[index]) < 0.6 / sqrt(counts[index]));
    }
}

static void lens_blurs_all_but_the_focal_plane(void **state)
{
    struct studio *studio = *state;
    add_edge(studio, 0.125F);
    studio->camera.sampling.count = 256;
    studio->camera.view.lens_side = 1;
    studio->camera.view.focus_distance = 5;
    assert_near(studio_mean(studio), 0, 0);
    studio->camera.view.focus_distance = 10;
    assert_near(studio_mean(studio), 0.25, 0.005);
}

static void motion_blurs_objects_and_their_shadows(void **state)
{
    struct studio *studio = *state;
    studio->camera.sampling.count = 256;
    struct rt_object *sheet = add_edge(studio, -1);
    sheet->motion = rt_vec3(4, 0, 0);
    assert_near(studio_mean(studio), 0.25, 0.005);
    studio->camera.sampling.shutter = RT_SHUTTER_STILL;
    assert_near(studio_mean(studio), 1, 0);

    studio->camera.sampling.shutter = RT_SHUTTER_OPEN;
    studio->scene.materials[0] = matte(0);
    sheet->world_from_object = rt_translation(rt_vec3(0, 0, 6));
    add_plane(studio, matte(1), GREY(0), rt_vec3(0, 0, 1));
    add_light(studio, RT_LIGHT_DIRECTIONAL, GREY(0), 1);
    assert_near(studio_mean(studio), 0.75, 0.005);
}

static void camera_and_lights_move_too(void **state)
{
    struct studio *studio = *state;
    studio->camera.sampling.count = 256;
    add_edge(studio, 1);
    studio->camera.view.motion = rt_vec3(2, 0, 0);
    assert_near(studio_mean(studio), 0.5, 0.005);

    studio->camera.view.motion = GREY(0);
    add_plane(studio, matte(1), GREY(0), rt_vec3(0, 0, 1));
    add_light(studio, RT_LIGHT_POINT, rt_vec3(0, 0, 1), 1)->motion = rt_vec3(0, 0, 1);
    assert_near(studio_mean(studio), 0.5, 0.001);
}

static void rolling_shutter_reads_rows_from_the_top(void **state)
{
    struct studio *studio = *state;
    studio_resize(studio, 1, 10);
    studio->camera.sampling.shutter = RT_SHUTTER_ROLLING;
    add_edge(studio, -0.35F)->motion = rt_vec3(1, 0, 0);
    picture frame = studio_render(studio);
    for (int row = 0; row < 10; row++) {
        assert_near(frame.values[row], row <= 3, 0);
    }
    free(frame.values);
}

static void samples_are_capped_before_they_are_averaged(void **state)
{
    struct studio *studio = *state;
    widen(studio);
    add_edge(studio, 0);
    studio->camera.sampling = (struct rt_sampling){.count = 16, .value_max = 0.5F};
    assert_near(studio_mean(studio), 0.25, 0);
}

static void passes_describe_the_first_hit(void **state)
{
    struct studio *studio = *state;
    widen(studio);
    studio->scene.settings.background = GREY(100);
    studio->camera.sampling.count = 64;
    add_sphere(studio, matte(1), rt_vec3(0, 0, 50), 1);
    add_edge(studio, -0.5F);
    studio->scene.materials[1] = matte(0.5F);
    studio->camera.outputs[0].transparent = true;
    for (enum rt_channel channel = RT_CHANNEL_DEPTH; channel <= RT_CHANNEL_ID; channel++) {
        studio_add_pass(studio, channel);
    }
    const double expected[] = {0, 0, 0, 0.75, 5, 0, 0, 0.75, 0.375, 0.375, 0.375};
    for (uint32_t plane = 0; plane < 11; plane++) {
        assert_near(studio_mean_of(studio, plane), expected[plane], 1e-5);
    }
    studio->camera.sampling.count = 1;
    assert_near(studio_mean_of(studio, 11), 2, 0);
}

static void neighbouring_pixels_are_uncorrelated(void **state)
{
    struct studio *studio = *state;
    enum { SIDE = 96 };
    studio_resize(studio, SIDE, SIDE);
    add_edge(studio, -0.5F)->motion = rt_vec3(1, 0, 0);
    picture frame = studio_render(studio);
    static const int steps[] = {1, 8, 32, SIDE, SIDE + 1, 32 * SIDE};
    for (int index = 0; index < 6; index++) {
        int agreeing = 0, count = SIDE * SIDE - steps[index];
        for (int pixel = 0; pixel < count; pixel++) {
            agreeing += frame.values[pixel] == frame.values[pixel + steps[index]];
        }
        assert_near((double)agreeing / count, 0.5, 0.025);
    }
    free(frame.values);
}

static void orthographic_rays_are_parallel_and_may_be_shifted(void **state)
{
    struct studio *studio = *state;
    studio_aim(studio, rt_vec3(0, 0, 500), GREY(0), 1);
    studio->camera.view.is_orthographic = true;
    studio->camera.sampling.count = 256;
    add_edge(studio, 0.5F);
    add_plane(studio, glowing(9), rt_vec3(0, 0, 501), rt_vec3(0, 0, 1));
    assert_near(studio_mean(studio), 0.25, 1e-6);
    studio->camera.view.x_left += 1;
    studio->camera.view.x_right += 1;
    assert_near(studio_mean(studio), 0.75, 1e-6);
}

/* The pixel looks 45 degrees off the gaze, where depth is not distance. */
static void clipping_goes_by_depth(void **state)
{
    struct studio *studio = *state;
    struct rt_view *view = &studio->camera.view;
    view->x_left += 1;
    view->x_right += 1;
    add_plane(studio, glowing(1), rt_vec3(0, 0, 3), rt_vec3(0, 0, 1));
    add_plane(studio, glowing(2), GREY(0), rt_vec3(0, 0, 1));
    studio_add_pass(studio, RT_CHANNEL_DEPTH);
    view->clip_near = 1.9F;
    assert_near(studio_mean(studio), 1, 0);
    view->clip_near = 2.1F;
    view->clip_far = 5.1F;
    assert_near(studio_mean(studio), 2, 0);
    assert_near(studio_mean_of(studio, 3), 5, 1e-5);
    view->clip_far = 4.9F;
    assert_near(studio_mean(studio), 0, 0);
}

/* Half-way to the focus the beam has a radius of 1, and the edge cuts a segment of 120 degrees from it. */
static void a_round_lens_blurs_by_a_disc(void **state)
{
    struct studio *studio = *state;
    studio->camera.view.lens_side = 4;
    studio->camera.view.lens_is_round = true;
    studio->camera.view.focus_distance = 10;
    studio->camera.sampling.count = 4096;
    add_edge(studio, 0.5F);
    assert_near(studio_mean(studio), 0.1955, 0.002);
}

/* An edge one deviation from the centre of a pixel that is 2 wide. */
static void a_pixel_filter_reaches_past_the_pixel(void **state)
{
    struct studio *studio = *state;
    widen(studio);
    add_edge(studio, 1.5F);
    studio->camera.sampling = (struct rt_sampling){.count = 4096, .filter = RT_PIXEL_GAUSSIAN, .filter_width = 3};
    assert_near(studio_mean(studio), 0.1587, 0.003);
    /* The share of the Blackman-Harris window of width 6 that lies past 0.75. */
    studio->camera.sampling.filter = RT_PIXEL_BLACKMAN_HARRIS;
    assert_near(studio_mean(studio), 0.1893, 0.01);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        studio_test(one_sample_goes_through_the_centre),
        studio_test(grid_samples_sit_at_cell_centres),
        studio_test(any_count_is_stratified_unless_random),
        studio_test(lens_blurs_all_but_the_focal_plane),
        studio_test(motion_blurs_objects_and_their_shadows),
        studio_test(camera_and_lights_move_too),
        studio_test(rolling_shutter_reads_rows_from_the_top),
        studio_test(samples_are_capped_before_they_are_averaged),
        studio_test(passes_describe_the_first_hit),
        studio_test(neighbouring_pixels_are_uncorrelated),
        studio_test(orthographic_rays_are_parallel_and_may_be_shifted),
        studio_test(clipping_goes_by_depth),
        studio_test(a_round_lens_blurs_by_a_disc),
        studio_test(a_pixel_filter_reaches_past_the_pixel),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
