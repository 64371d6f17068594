/* The path tracer: energy, agreement between estimators, and convergence. */
#include "tests/unit/worker/render/kernel/studio.h"

#include <stdlib.h>

enum { BEST = RT_PATH_IMPORTANCE | RT_PATH_NEXT_EVENT | RT_PATH_MIS };

static const uint32_t estimators[] = {
    0, RT_PATH_IMPORTANCE, RT_PATH_NEXT_EVENT, RT_PATH_IMPORTANCE | RT_PATH_NEXT_EVENT, BEST, BEST | RT_PATH_ROULETTE,
};
enum { ESTIMATOR_COUNT = sizeof estimators / sizeof estimators[0] };

static struct rt_material lambert(float albedo)
{
    struct rt_material material = matte(albedo);
    material.brdf = RT_BRDF_MODIFIED_BLINN_PHONG;
    material.flags = RT_BRDF_NORMALIZED;
    return material;
}

/* Two balls that light each other, under an even sky of radiance 1. */
static void build_furnace(struct studio *studio, struct rt_material material)
{
    studio_resize(studio, 12, 12);
    studio_aim(studio, rt_vec3(0, 0, 5), GREY(0), 0.2F);
    add_sphere(studio, material, rt_vec3(-1, 0, 0), 1);
    add_sphere(studio, material, rt_vec3(1.05F, 0, 0), 1);
    add_light(studio, RT_LIGHT_ENVIRONMENT, GREY(0), 1);
}

static void white_furnace_keeps_its_energy_with_every_estimator(void **state)
{
    build_furnace(*state, lambert(1));
    for (int index = 0; index < ESTIMATOR_COUNT; index++) {
        studio_trace_paths(*state, estimators[index], 48, 256);
        assert_near(studio_mean(*state), 1, 0.01);
    }
}

static void white_layers_and_glass_vanish_in_the_furnace(void **state)
{
    struct studio *studio = *state;
    build_furnace(studio, glass(1.5F));
    studio_trace_paths(studio, BEST, 48, 128);
    assert_near(studio_mean(studio), 1, 0.005);
    static const float roughnesses[] = {0, 0.15F, 0.5F, 1};
    for (int index = 0; index < 12; index++) {
        studio->scene.materials[0] = studio->scene.materials[1] =
            layered(1, (float)(index % 3) / 2, roughnesses[index / 3]);
        assert_near(studio_mean(studio), 1, 0.015);
    }
}

static void white_layered_glass_vanishes_in_the_furnace(void **state)
{
    struct studio *studio = *state;
    build_furnace(studio, pane(0));
    const struct rt_material materials[] = {pane(0), pane(0.6F), solid(1.5F, 0), solid(1.33F, 0.3F), solid(1.5F, 1)};
    for (int index = 0; index < 10; index++) {
        studio->scene.materials[0] = studio->scene.materials[1] = materials[index / 2];
        studio_trace_paths(studio, index % 2 ? BEST : RT_PATH_NEXT_EVENT, RT_DEPTH_MAX, 128);
        assert_near(studio_mean(studio), 1, 0.025);
    }
}

static void build_glowing_room(struct studio *studio)
{
    struct rt_material wall = lambert(0.5F);
    wall.emission = GREY(1);
    add_sphere(studio, wall, GREY(0), 8)->flags = RT_OBJECT_TWO_SIDED;
}

static void closed_glowing_room_sums_the_geometric_series(void **state)
{
    struct studio *studio = *state;
    build_glowing_room(studio);
    studio_trace_paths(studio, RT_PATH_IMPORTANCE, 2, 16);
    assert_near(studio_mean(studio), 1.75, 1e-4);
    studio_trace_paths(studio, RT_PATH_IMPORTANCE | RT_PATH_NEXT_EVENT, 2, 4096);
    assert_near(studio_mean(studio), 1.875, 0.005);
    studio_trace_paths(studio, BEST | RT_PATH_ROULETTE, 2, 8192);
    assert_near(studio_mean(studio), 2, 0.02);
    studio->camera.sampling.count = 1024;
    studio->camera.transport.splitting = 7;
    assert_near(studio_mean(studio), 2, 0.02);
}

/* The camera sees 1, direct light adds a half, and each bounce half as much again. */
static void limits_count_bounces_by_kind_as_cycles_does(void **state)
{
    struct studio *studio = *state;
    struct rt_transport *transport = &studio->camera.transport;
    build_glowing_room(studio);
    studio_trace_paths(studio, BEST | RT_PATH_ROULETTE | RT_PATH_LIMITS, 2, 8192);
    assert_near(studio_mean(studio), 1.5, 0.005);
    transport->diffuse_max = 1;
    assert_near(studio_mean(studio), 1.75, 0.005);
    transport->diffuse_max = 9;
    assert_near(studio_mean(studio), 1.875, 0.01);
    add_sphere(studio, layered(1, 1, 0), GREY(0), 0.01F);
    assert_near(studio_mean(studio), 1, 1e-4);
    transport->glossy_max = 1;
    assert_near(studio_mean(studio), 1.75, 0.01);
}

static void clamps_cap_direct_and_indirect_light_apart(void **state)
{
    struct studio *studio = *state;
    build_glowing_room(studio);
    studio_trace_paths(studio, RT_PATH_IMPORTANCE, 3, 16);
    studio->camera.transport.indirect_clamp = 0.2F;
    assert_near(studio_mean(studio), 1 + 0.5 + 0.2 + 0.125, 1e-4);
    studio->camera.transport.direct_clamp = 0.3F;
    assert_near(studio_mean(studio), 0.3 + 0.3 + 0.2 + 0.125, 1e-4);
    studio->scene.materials[0].emission = GREY(0);
    add_light(studio, RT_LIGHT_POINT, GREY(0), 1e6F);
    studio->camera.transport.path_options = BEST;
    assert_near(studio_mean(studio), 0.3 + 3 * 0.2, 1e-4);
}

/* No ray can find a point lamp in a sharp mirror. */
static void blur_lets_a_lamp_light_the_floor_by_a_mirror(void **state)
{
    struct studio *studio = *state;
    add_plane(studio, lambert(1), GREY(0), rt_vec3(0, 0, 1));
    add_plane(studio, layered(1, 1, 0), rt_vec3(0, 0, 6), rt_vec3(0, 0, -1));
    struct rt_light *spot = add_light(studio, RT_LIGHT_SPOT, rt_vec3(0, 0, 1), 121 * (float)M_PI);
    spot->direction = rt_vec3(0, 0, 1);
    studio_trace_paths(studio, BEST, 1, 4096);
    assert_near(studio_mean(studio), 0, 0);
    studio->camera.transport.glossy_blur = 1e6F;
    double blurred = studio_mean(studio);
    studio->camera.transport.glossy_blur = 0;
    studio->scene.materials[1].roughness = (float)M_SQRT1_2;
    assert_true(blurred > 1);
    assert_near(blurred, studio_mean(studio), 1e-3);
}

static void build_still_life(struct studio *studio)
{
    studio_resize(studio, 8, 8);
    studio_aim(studio, rt_vec3(0, 2, 5), GREY(0), 0.25F);
    add_plane(studio, lambert(0.6F), rt_vec3(0, -1, 0), rt_vec3(0, 1, 0));
    add_sphere(studio, layered(0.8F, 0.3F, 0.6F), rt_vec3(-0.8F, -0.3F, 0), 0.7F);
    struct rt_material varnished = lambert(0.3F);
    varnished.kind = RT_MATERIAL_MIRROR;
    varnished.mirror = GREY(0.4F);
    add_sphere(studio, varnished, rt_vec3(0.8F, -0.3F, 0), 0.7F);
    add_sphere(studio, glowing(4), rt_vec3(3.5F, 2, 1), 1);
    add_quad(studio, glowing(3), rt_vec3(-3, 3, -1), rt_vec3(2, 0, 0), rt_vec3(0, 0, 3));
}

struct estimate {
    double mean, error;
};

static struct estimate estimate_over_seeds(struct studio *studio, uint32_t options)
{
    enum { SEEDS = 12 };
    studio_trace_paths(studio, options, 24, 64);
    double sum = 0, squares = 0;
    for (uint32_t seed = 0; seed < SEEDS; seed++) {
        studio->camera.sampling.seed = seed;
        double mean = studio_mean(studio);
        sum += mean;
        squares += mean * mean;
    }
    return (struct estimate){sum / SEEDS, sqrt((squares - sum * sum / SEEDS) / (SEEDS - 1) / SEEDS)};
}

static void assert_estimators_agree(struct studio *studio)
{
    struct estimate best = estimate_over_seeds(studio, BEST);

    assert_true(best.mean > 0.1 && best.error < 0.01 * best.mean);
    for (int index = 0; index < ESTIMATOR_COUNT; index++) {
        struct estimate other = estimate_over_seeds(studio, estimators[index]);
        assert_near(other.mean, best.mean, 4 * hypot(best.error, other.error));
    }
}

static void estimators_agree_within_their_noise(void **state)
{
    build_still_life(*state);
    assert_estimators_agree(*state);
}

static void estimators_agree_under_either_kind_of_sky(void **state)
{
    struct studio *studio = *state;
    build_still_life(studio);
    struct rt_light *sky = add_light(studio, RT_LIGHT_ENVIRONMENT, GREY(0), 1);
    sky->image_index = add_sunny_image(studio);
    assert_estimators_agree(studio);
    sky->mapping = RT_MAPPING_PROBE;
    assert_estimators_agree(studio);
}

/* The lamps shine through a tinted window, a frosted screen and a leaf, and into rough glass. */
static void estimators_agree_on_both_sides_of_glass(void **state)
{
    struct studio *studio = *state;
    build_still_life(studio);
    studio->scene.materials[1] = solid(1.5F, 0.5F);
    struct rt_material window = pane(0), leaf = layered(0.5F, 0, 0.5F);
    window.diffuse = GREY(0.7F);
    studio->scene.materials[3].emission = studio->scene.materials[4].emission = GREY(8);
    leaf.layers.translucency = 0.6F;
    add_quad(studio, window, rt_vec3(-9, 2.9F, -9), rt_vec3(11, 0, 0), rt_vec3(0, 0, 18));
    add_quad(studio, window, rt_vec3(2.2F, -1, -9), rt_vec3(0, 9, 0), rt_vec3(0, 0, 18));
    add_quad(studio, pane(0.7F), rt_vec3(0, 0, 1), rt_vec3(1.5F, 0, 0.5F), rt_vec3(0, 1, -1));
    add_quad(studio, leaf, rt_vec3(-1.5F, 0, -1), rt_vec3(1.5F, 0, 0), rt_vec3(0, 1, 1));
    assert_estimators_agree(studio);
    add_light(studio, RT_LIGHT_ENVIRONMENT, GREY(0), 0.5F);
    assert_estimators_agree(studio);
}

static void estimators_agree_among_many_lights(void **state)
{
    struct studio *studio = *state;
    build_still_life(studio);
    for (int index = 0; index < 20; index++) {
        add_sphere(studio, glowing(1 + (float)(index % 4)), rt_vec3((float)index - 10, 3.5F, 3), 0.4F);
    }
    assert_estimators_agree(studio);
}

static void a_thousand_lamps_add_up_with_one_shadow_ray(void **state)
{
    struct studio *studio = *state;
    add_plane(studio, matte(1), GREY(0), rt_vec3(0, 0, 1));
    for (int index = 0; index < 1000; index++) {
        struct rt_vec3 place = {(float)(index % 31) - 15, (float)(index % 37) - 18, 3};
        add_light(studio, index % 100 ? RT_LIGHT_POINT : RT_LIGHT_DIRECTIONAL, place, 1 + (float)(index % 3));
    }
    double exact = studio_mean(studio);
    studio_trace_paths(studio, BEST, 0, 8192);
    assert_near(studio_mean(studio), exact, 0.01 * exact);
}

/* The root mean square difference between two seeds, which needs no reference picture. */
static double noise_of(struct studio *studio, uint32_t samples)
{
    studio->camera.sampling.count = samples;
    studio->camera.sampling.seed = 1;
    picture first = studio_render(studio);
    studio->camera.sampling.seed = 2;
    picture second = studio_render(studio);
    size_t count = (size_t)first.rect.width * first.rect.height;
    double squares = 0;
    for (size_t index = 0; index < count; index++) {
        squares += pow(first.values[index] - second.values[index], 2);
    }
    free(first.values);
    free(second.values);
    return sqrt(squares / 2 / (double)count);
}

static void error_falls_at_least_with_the_root_of_the_samples(void **state)
{
    build_still_life(*state);
    studio_resize(*state, 24, 24);
    studio_trace_paths(*state, BEST, 4, 1);
    double few = noise_of(*state, 4), some = noise_of(*state, 32), many = noise_of(*state, 256);
    assert_true(many > 0);
    assert_true(some < few / sqrt(8));
    assert_true(many < some / sqrt(8));
}

static void noise_target_stops_pixels_once_they_are_under_it(void **state)
{
    struct studio *studio = *state;
    build_still_life(studio);
    studio_resize(studio, 12, 12);
    studio_trace_paths(studio, BEST, 4, 512);
    double mean = studio_mean(studio), least = noise_of(studio, 512), most = noise_of(studio, 32);
    studio->camera.sampling.noise_target = 100;
    assert_near(noise_of(studio, RT_SAMPLES_MAX), most, 0);
    studio->camera.sampling.noise_target = 0.08F;
    double stopped = noise_of(studio, 512);
    assert_true(stopped > least && stopped < most && stopped < 0.08 * mean * 2);
    assert_near(studio_mean(studio), mean, 0.03 * mean);
}

/* Its samples differ widely, but stratified they agree: judged one by one, they would go on to 100. */
static void noise_target_sees_what_stratification_gains(void **state)
{
    struct studio *studio = *state;
    add_plane(studio, matte(1), GREY(0), rt_vec3(0, 0, 1));
    add_light(studio, RT_LIGHT_ENVIRONMENT, GREY(0), 1);
    studio_trace_paths(studio, 0, 1, 64);
    double after_64 = studio_mean(studio);
    studio->camera.sampling.count = 32;
    double after_32 = studio_mean(studio);
    studio->camera.sampling.count = 1024;
    studio->camera.sampling.noise_target = 0.058F;
    assert_true(after_32 != after_64);
    assert_near(studio_mean(studio), after_64, 0);
}

static void a_light_on_the_surface_makes_no_bad_pixel(void **state)
{
    struct studio *studio = *state;
    add_plane(studio, matte(3e38F), GREY(0), rt_vec3(0, 0, 1));
    add_light(studio, RT_LIGHT_POINT, GREY(0), 1);
    add_light(studio, RT_LIGHT_POINT, rt_vec3(0, 0, 0.1F), 3e38F);
    assert_near(studio_mean(studio), 0, 0);
    studio->camera.sampling.value_max = 255;
    studio->camera.sampling.count = 4;
    assert_near(studio_mean(studio), 255, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        studio_test(white_furnace_keeps_its_energy_with_every_estimator),
        studio_test(white_layers_and_glass_vanish_in_the_furnace),
        studio_test(white_layered_glass_vanishes_in_the_furnace),
        studio_test(closed_glowing_room_sums_the_geometric_series),
        studio_test(limits_count_bounces_by_kind_as_cycles_does),
        studio_test(clamps_cap_direct_and_indirect_light_apart),
        studio_test(blur_lets_a_lamp_light_the_floor_by_a_mirror),
        studio_test(estimators_agree_within_their_noise),
        studio_test(estimators_agree_under_either_kind_of_sky),
        studio_test(estimators_agree_on_both_sides_of_glass),
        studio_test(estimators_agree_among_many_lights),
        studio_test(a_thousand_lamps_add_up_with_one_shadow_ray),
        studio_test(error_falls_at_least_with_the_root_of_the_samples),
        studio_test(noise_target_stops_pixels_once_they_are_under_it),
        studio_test(noise_target_sees_what_stratification_gains),
        studio_test(a_light_on_the_surface_makes_no_bad_pixel),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
