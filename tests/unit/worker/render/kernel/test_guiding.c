/* Scouts, beacons and lenses. A frame with few paths has no scouts, and stands for plain sampling. */
#include "tests/unit/worker/render/kernel/chi_square.h"
#include "tests/unit/worker/render/kernel/studio.h"
#include "worker/render/kernel/guide/aim.h"
#include "worker/render/kernel/guide/lens.h"
#include "worker/render/kernel/light/stance.h"
#include "worker/render/scouting.h"

#include <stdlib.h>

enum { BEST_OPTIONS = RT_PATH_IMPORTANCE | RT_PATH_NEXT_EVENT | RT_PATH_MIS | RT_PATH_ROULETTE, SIDE = 48 };
enum { SCOUTED_SAMPLES = 128, PLAIN_SAMPLES = 64 };

static struct vvec3 draw_beacons(const void *view, uint32_t first_draw)
{
    struct draw draw = draw_at(first_draw);
    vuint depth = draw_at(first_draw + 2 * DRAWS).u;
    return beacons_draw(view, &draw, &depth);
}

static vfloat density_of_beacons(const void *view, struct vvec3 direction)
{
    return beacons_density(view, &direction);
}

/* One beacon is slanted and flat, and the other holds the point. */
static void beacon_samples_match_their_density(void **state)
{
    (void)state;
    struct guide guide = {.beacon_count = 2};
    guide.beacons[0].world_from_ball = (struct rt_transform){{{1, 0, 0, 1}, {0.5F, 0.9F, 0, 0}, {0.2F, 0, 0.4F, 1.2F}}};
    guide.beacons[1].world_from_ball = (struct rt_transform){{{2, 0, 0, -0.5F}, {0, 1, 0, 0.2F}, {0, 0, 1, 0.3F}}};
    for (struct beacon *beacon = guide.beacons; beacon < guide.beacons + 2; beacon++) {
        assert_true(rt_invert(&beacon->ball_from_world, &beacon->world_from_ball));
        beacon->volume = (float)rt_determinant(&beacon->world_from_ball);
        beacon->radiance = 1;
    }
    struct beacon_view view;
    struct vvec3 position = v3_zero();
    vint stance = stance_of(v3_splat(rt_vec3(0, 0, 1)), vmask_if(false));
    beacons_view(&view, &guide, &position, &stance);
    assert_true(directions_match_density(&(struct directions){draw_beacons, density_of_beacons, &view}));
}

static struct vvec3 draw_lenses(const void *view, uint32_t first_draw)
{
    struct draw draw = draw_at(first_draw);
    return lenses_draw(view, &draw);
}

static vfloat density_of_lenses(const void *view, struct vvec3 direction)
{
    return lenses_density(view, &direction);
}

/* Two lenses overlap, one is half under the horizon, one overhead and one wholly hidden. */
static void lens_samples_match_their_density(void **state)
{
    (void)state;
    struct guide guide = {.lenses = {{{2, 0, 1}, {0.5F, 0.8F, 1}},
                                     {{2, 0.7F, 1.5F}, {0.6F, 0.6F, 0.6F}},
                                     {{-1, 1, 0}, {0.7F, 0.7F, 0.7F}},
                                     {{0.2F, -0.1F, 2}, {1, 1, 0.3F}},
                                     {{0, 1, -3}, {1, 1, 1}}},
                          .lens_count = 5};
    for (int facing = 0; facing < FACING_OPEN; facing++) {
        guide.lens_appeals[facing] = (float)(1 + facing % 3);
    }
    struct lens_view view;
    struct vvec3 position = v3_zero(), normal = v3_splat(rt_unit(rt_vec3(0.1F, 0.2F, 1)));
    lenses_view(&view, &guide, &position, &normal);
    assert_true(directions_match_density(&(struct directions){draw_lenses, density_of_lenses, &view}));
}

static void add_wall(struct studio *studio, struct rt_vec3 low, struct rt_vec3 high)
{
    add_box(studio, layered(0.5F, 0, 0.6F), low, high);
}

/* A room with a window at +x, through which the sun falls on the floor. The camera looks at the far wall. */
static void build_room(struct studio *studio)
{
    add_wall(studio, rt_vec3(-2.1F, -0.1F, -2.1F), rt_vec3(2.1F, 0, 2.1F));
    add_wall(studio, rt_vec3(-2.1F, 3, -2.1F), rt_vec3(2.1F, 3.1F, 2.1F));
    add_wall(studio, rt_vec3(-2.1F, 0, -2.1F), rt_vec3(2.1F, 3, -2));
    add_wall(studio, rt_vec3(-2.1F, 0, 2), rt_vec3(2.1F, 3, 2.1F));
    add_wall(studio, rt_vec3(-2.1F, 0, -2), rt_vec3(-2, 3, 2));
    add_wall(studio, rt_vec3(2, 0, -2), rt_vec3(2.1F, 1, 2));
    add_wall(studio, rt_vec3(2, 2, -2), rt_vec3(2.1F, 3, 2));
    add_wall(studio, rt_vec3(2, 1, -2), rt_vec3(2.1F, 2, -0.5F));
    add_wall(studio, rt_vec3(2, 1, 0.5F), rt_vec3(2.1F, 2, 2));
    add_light(studio, RT_LIGHT_DIRECTIONAL, GREY(0), 8)->direction = rt_unit(rt_vec3(-1, -1, 0));
    add_light(studio, RT_LIGHT_ENVIRONMENT, GREY(0), 1)->image_index = RT_NONE;
    studio_resize(studio, SIDE, SIDE);
    studio_aim(studio, rt_vec3(0, 1.5F, 0), rt_vec3(-2, 1.5F, 0), 0.3F);
    studio_trace_paths(studio, BEST_OPTIONS, 3, SCOUTED_SAMPLES);
}

struct estimate {
    double mean, variance; /* the second is a sample's */
};

static struct estimate estimate_with(struct studio *studio, uint32_t samples)
{
    picture frames[2];
    studio->camera.sampling.count = samples;
    for (uint32_t seed = 0; seed < 2; seed++) {
        studio->camera.sampling.seed = seed;
        frames[seed] = studio_render(studio);
    }
    struct estimate estimate = {0};
    for (size_t index = 0; index < (size_t)SIDE * SIDE; index++) {
        double a = frames[0].values[index], b = frames[1].values[index];
        estimate.mean += (a + b) / (2 * SIDE * SIDE);
        estimate.variance += (a - b) * (a - b) * samples / (2 * SIDE * SIDE);
    }
    free(frames[0].values);
    free(frames[1].values);
    return estimate;
}

static void assert_same_mean(struct estimate plain, struct estimate scouted)
{
    double variance = (plain.variance / PLAIN_SAMPLES + scouted.variance / SCOUTED_SAMPLES) / (2 * SIDE * SIDE);
    assert_near(scouted.mean, plain.mean, 4 * sqrt(variance));
}

static void beacons_halve_a_rooms_variance_and_keep_its_light(void **state)
{
    build_room(*state);
    struct estimate plain = estimate_with(*state, PLAIN_SAMPLES), scouted = estimate_with(*state, SCOUTED_SAMPLES);
    assert_same_mean(plain, scouted);
    assert_true(scouted.variance < plain.variance / 2);
}

/* Each lamp alone is faint enough to be passed over at most hits. */
static void faint_lamps_keep_their_light(void **state)
{
    struct studio *studio = *state;
    add_plane(studio, layered(0.5F, 0, 1), GREY(0), rt_vec3(0, 0, 1));
    add_light(studio, RT_LIGHT_DIRECTIONAL, GREY(0), 1)->direction = rt_vec3(0, 0, -1);
    studio_resize(studio, SIDE, SIDE);
    studio_trace_paths(studio, BEST_OPTIONS, 3, SCOUTED_SAMPLES);
    for (int count = 1; count <= 6; count++) {
        add_light(studio, RT_LIGHT_POINT, rt_vec3(0, 0, 1), 0.01F);
        if (count == 3 || count == 6) {
            assert_same_mean(estimate_with(studio, PLAIN_SAMPLES), estimate_with(studio, SCOUTED_SAMPLES));
        }
    }
}

static struct guide guide_of(const struct studio *studio, enum render_isa isa, unsigned thread_count)
{
    struct rt_error err;
    struct rt_pool *pool = rt_pool_new(thread_count, &err);
    struct renderer *renderer = renderer_new(pool, isa, &err);
    struct render_scene *scene = render_scene_new(renderer, &studio->scene, NULL);
    assert_true(scouting_prepare(scene, &studio->camera, NULL));
    struct guide guide = scene->guide;
    render_scene_free(scene);
    renderer_free(renderer);
    rt_pool_free(pool);
    return guide;
}

/* For a frame that is set up to be scouted. Returns its guide. */
static struct guide assert_workers_agree(struct studio *studio)
{
    struct guide expected = guide_of(studio, RENDER_ISA_PORTABLE, 1);
    studio->camera.region = (struct rt_rect){0, 0, SIDE, 3};
    struct guide actual = guide_of(studio, RENDER_ISA_AUTO, 3);
    assert_memory_equal(&actual, &expected, sizeof expected);

    picture first = studio_render_with(studio, (struct render_setup){RENDER_ISA_PORTABLE, 2, 5});
    picture second = studio_render_with(studio, (struct render_setup){RENDER_ISA_AUTO, 1, SIDE});
    assert_memory_equal(first.values, second.values, rt_tile_value_count(first.rect, first.channels) * sizeof(float));
    free(first.values);
    free(second.values);
    return expected;
}

static void every_worker_learns_the_same_beacons_and_draws_the_same_pixels(void **state)
{
    struct studio *studio = *state;
    build_room(studio);
    add_quad(studio, pane(0), rt_vec3(2.05F, 1, -0.5F), rt_vec3(0, 1, 0), rt_vec3(0, 0, 1));
    add_sphere(studio, solid(1.5F, 0), rt_vec3(-1, 0.3F, 1), 0.3F);
    for (int index = 0; index < 20; index++) {
        add_light(studio, RT_LIGHT_POINT, rt_vec3((float)index / 10 - 1, 2, 1), 1e-4F)->radius = 0.1F;
    }
    assert_true(assert_workers_agree(studio).beacon_count > 0);
}

/* The camera looks down on a glossy floor. Glass balls stand round its view, under a sky with a bright patch. */
static struct rt_object *build_caustics(struct studio *studio)
{
    for (int index = 0; index < 12; index++) {
        float angle = (float)index * PI / 6;
        add_sphere(studio, solid(1.5F, index % 4 ? 0 : 0.1F), rt_vec3(2 * cosf(angle), 0.25F, 2 * sinf(angle)), 0.25F);
    }
    uint32_t image_index = add_sunny_image(studio);
    add_light(studio, RT_LIGHT_ENVIRONMENT, GREY(0), 1)->image_index = image_index;
    studio_resize(studio, SIDE, SIDE);
    studio_aim(studio, rt_vec3(0, 5, 0.1F), GREY(0), 0.22F);
    studio_trace_paths(studio, BEST_OPTIONS, 3, SCOUTED_SAMPLES);
    return add_plane(studio, layered(0.3F, 0, 0.5F), GREY(0), rt_vec3(0, 1, 0));
}

static void lenses_lower_the_variance_of_caustics_and_keep_their_light(void **state)
{
    build_caustics(*state);
    add_sphere(*state, glowing(400), rt_vec3(8, 2, 0), 0.7F);
    assert_int_equal(guide_of(*state, RENDER_ISA_AUTO, 1).lens_count, 12);
    struct estimate plain = estimate_with(*state, PLAIN_SAMPLES), scouted = estimate_with(*state, SCOUTED_SAMPLES);
    assert_same_mean(plain, scouted);
    assert_true(scouted.variance < 0.75 * plain.variance);
}

static void clamps_cut_as_much_of_steered_light(void **state)
{
    struct studio *studio = *state;
    build_caustics(studio);
    add_sphere(studio, glowing(400), rt_vec3(8, 2, 0), 0.7F);
    struct estimate whole = estimate_with(studio, PLAIN_SAMPLES);
    for (int kind = 0; kind < 2; kind++) {
        studio->camera.transport.indirect_clamp = kind ? 0 : 20;
        studio->camera.sampling.value_max = kind ? 20 : 0;
        struct estimate plain = estimate_with(studio, PLAIN_SAMPLES), scouted = estimate_with(studio, SCOUTED_SAMPLES);
        assert_true(plain.mean < 0.99 * whole.mean);
        assert_true(guide_of(studio, RENDER_ISA_AUTO, 1).lens_count > 0);
        assert_same_mean(plain, scouted);
    }
}

static double mean_of_channel(struct studio *studio, enum rt_channel channel, uint32_t part, uint32_t samples)
{
    studio->camera.sampling.count = samples;
    return studio_mean_of(studio, rt_first_plane(rt_camera_channels(&studio->camera), channel) + part);
}

static void second_rays_keep_the_light_passes_and_a_catchers_shadow(void **state)
{
    struct studio *studio = *state;
    struct rt_object *floor = build_caustics(studio);
    for (enum rt_channel channel = RT_CHANNEL_DIFFUSE; channel <= RT_CHANNEL_GLOSSY; channel++) {
        studio_add_pass(studio, channel);
        double plain = mean_of_channel(studio, channel, 0, PLAIN_SAMPLES);
        assert_near(mean_of_channel(studio, channel, 0, SCOUTED_SAMPLES), plain, 0.01 * plain);
    }
    floor->flags |= RT_OBJECT_SHADOW_CATCHER;
    add_sphere(studio, matte(0), rt_vec3(0, 3, 2.5F), 1.5F);
    studio_add_pass(studio, RT_CHANNEL_CATCHER);
    assert_true(guide_of(studio, RENDER_ISA_AUTO, 1).lens_count > 0);
    assert_near(mean_of_channel(studio, RT_CHANNEL_CATCHER, 1, SCOUTED_SAMPLES),
                mean_of_channel(studio, RT_CHANNEL_CATCHER, 1, PLAIN_SAMPLES), 0.005);
}

static void every_worker_learns_the_same_lenses_and_draws_the_same_pixels(void **state)
{
    build_caustics(*state);
    studio_add_pass(*state, RT_CHANNEL_DIFFUSE);
    assert_true(assert_workers_agree(*state).lens_count > 0);
}

static void an_evenly_lit_scene_gets_no_beacons_or_lenses(void **state)
{
    struct studio *studio = *state;
    add_plane(studio, layered(0.5F, 0, 1), GREY(0), rt_vec3(0, 0, 1));
    add_sphere(studio, layered(0.5F, 0, 1), rt_vec3(0, 0, 1), 1);
    add_sphere(studio, solid(1.5F, 0), rt_vec3(1.5F, 1, 0.5F), 0.5F);
    add_light(studio, RT_LIGHT_ENVIRONMENT, GREY(0), 1)->image_index = RT_NONE;
    studio_resize(studio, SIDE, SIDE);
    studio_aim(studio, rt_vec3(0, 0, 5), GREY(0), 0.5F);
    studio_trace_paths(studio, BEST_OPTIONS, 3, SCOUTED_SAMPLES);
    struct guide guide = guide_of(studio, RENDER_ISA_AUTO, 1);
    assert_true(guide.faint_level > 0);
    assert_int_equal(guide.beacon_count, 0);
    assert_int_equal(guide.lens_count, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(beacon_samples_match_their_density),
        studio_test(beacons_halve_a_rooms_variance_and_keep_its_light),
        studio_test(faint_lamps_keep_their_light),
        studio_test(every_worker_learns_the_same_beacons_and_draws_the_same_pixels),
        cmocka_unit_test(lens_samples_match_their_density),
        studio_test(lenses_lower_the_variance_of_caustics_and_keep_their_light),
        studio_test(clamps_cut_as_much_of_steered_light),
        studio_test(second_rays_keep_the_light_passes_and_a_catchers_shadow),
        studio_test(every_worker_learns_the_same_lenses_and_draws_the_same_pixels),
        studio_test(an_evenly_lit_scene_gets_no_beacons_or_lenses),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
