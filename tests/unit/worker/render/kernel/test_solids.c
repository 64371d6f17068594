/* Layered solids that nest, overlap and touch, seen against a glowing wall. */
#include "tests/unit/worker/render/kernel/studio.h"

enum { BEST = RT_PATH_IMPORTANCE | RT_PATH_NEXT_EVENT | RT_PATH_MIS };

static struct rt_material liquid(float index, float absorption)
{
    struct rt_material material = solid(index, 0);
    material.absorption = GREY(absorption);
    return material;
}

static struct rt_object *add_slab(struct studio *studio, struct rt_material material, float half_width, float back,
                                  float front)
{
    return add_box(studio, material, rt_vec3(-half_width, -1.1F * half_width, back),
                   rt_vec3(half_width, half_width, front));
}

static void add_wall(struct studio *studio)
{
    add_plane(studio, glowing(1), rt_vec3(0, 0, -4), rt_vec3(0, 0, 1));
}

static double passed(double index, double other)
{
    return 1 - pow((index - other) / (index + other), 2);
}

/* With no depth to spare, only light that is never reflected arrives. Buried faces cost none. */
static void assert_passes(struct studio *studio, uint32_t boundary_count, double expected)
{
    studio->camera.transport = (struct rt_transport){.depth_max = boundary_count, .splitting = 1};
    studio->camera.sampling.count = 1;
    assert_near(studio_mean(studio), expected, 1e-4);
    studio_trace_paths(studio, BEST, boundary_count, 4096);
    assert_near(studio_mean(studio), expected, 0.01 * expected);
}

static void a_solid_absorbs_by_beers_law(void **state)
{
    add_wall(*state);
    add_slab(*state, liquid(1.5F, 0.7F), 2, -1, 1);
    assert_passes(*state, 2, pow(passed(1, 1.5), 2) * exp(-1.4));
}

static void ice_displaces_the_drink_round_it(void **state)
{
    add_wall(*state);
    add_slab(*state, liquid(2, 1), 2, -1, 1);
    add_sphere(*state, liquid(1.3F, 0), GREY(0), 0.75F);
    assert_passes(*state, 4, pow(passed(1, 2) * passed(2, 1.3), 2) * exp(-0.5));
}

static void floating_ice_hides_the_drinks_surface(void **state)
{
    add_wall(*state);
    add_slab(*state, liquid(2, 1), 2, -1, 1);
    add_slab(*state, liquid(1.3F, 0), 0.5F, 0, 1.5F);
    assert_passes(*state, 3, passed(1, 1.3) * passed(1.3, 2) * passed(2, 1) * exp(-1));
}

static void ice_shows_under_an_open_sea(void **state)
{
    add_wall(*state);
    add_quad(*state, liquid(2, 0.1F), rt_vec3(-2, -3, 1), rt_vec3(4, 0, 0), rt_vec3(0, 5, 0));
    add_slab(*state, liquid(1.3F, 0), 0.5F, -1, 0);
    assert_passes(*state, 3, passed(1, 2) * pow(passed(2, 1.3), 2) * exp(-0.4));
}

static void a_drink_may_reach_into_its_glass(void **state)
{
    add_wall(*state);
    add_slab(*state, liquid(1.5F, 0), 2, 1, 1.2F);
    add_slab(*state, liquid(1.33F, 0.5F), 1.9F, -1.1F, 1.1F);
    add_slab(*state, liquid(1.5F, 0), 2, -1.2F, -1);
    assert_passes(*state, 4, pow(passed(1, 1.5) * passed(1.5, 1.33), 2) * exp(-1));
}

/* Turned and far from the origin, the two faces of each pair are rounded differently. */
static void solids_that_share_a_face_have_no_air_between(void **state)
{
    struct studio *studio = *state;
    add_wall(studio);
    add_slab(studio, liquid(1.5F, 0), 2, 1, 1.02F);
    add_slab(studio, liquid(2, 0.5F), 1.3F, -1, 1);
    add_slab(studio, liquid(1.5F, 0), 3, -3, -1);
    double expected = pow(passed(1, 1.5) * passed(1.5, 2), 2) * exp(-1);
    studio_resize(studio, 4, 4);
    assert_passes(studio, 4, expected);
    for (int index = 1; index < 6; index++) {
        struct rt_vec3 center = rt_vec3(7.1F * (float)index, 3, -11);
        struct rt_transform turn = rt_rotation(13 * (float)index, rt_vec3(1, 2, 0.5F)), shift = rt_translation(center);
        for (uint32_t object = 0; object < 4; object++) {
            studio->scene.objects[object].world_from_object = rt_compose(&shift, &turn);
        }
        studio_aim(studio, rt_add(center, rt_transform_vector(&turn, rt_vec3(0, 0, 5))), center, 0.005F);
        assert_passes(studio, 4, expected);
    }
}

static void a_glass_shows_the_table_that_it_stands_on(void **state)
{
    struct studio *studio = *state;
    struct rt_material table = layered(1, 0, 1);
    table.flags = RT_LAYERS_UNLIT;
    add_slab(studio, liquid(1.5F, 0), 1, 0.3F, 1);
    add_slab(studio, table, 3, -1, 0.3F);
    assert_passes(studio, 1, passed(1, 1.5));
}

static void one_solid_may_be_made_of_several_objects(void **state)
{
    struct studio *studio = *state;
    add_wall(studio);
    add_quad(studio, liquid(1.5F, 1), rt_vec3(-2, -3, 1), rt_vec3(4, 0, 0), rt_vec3(0, 5, 0));
    add_quad(studio, liquid(1.5F, 1), rt_vec3(-2, -3, 0), rt_vec3(0, 5, 0), rt_vec3(4, 0, 0));
    assert_passes(studio, 2, pow(passed(1, 1.5), 2) * exp(-1));
}

static void nesting_deeper_than_the_list_comes_out_into_air(void **state)
{
    add_wall(*state);
    for (int shell = 1; shell <= 7; shell++) {
        add_sphere(*state, liquid(1.5F, 0.1F), GREY(0), 0.3F * (float)shell);
    }
    struct studio *studio = *state;
    studio->camera.transport.depth_max = 14;
    double mean = studio_mean(studio);
    assert_true(mean > 0.8 * exp(-0.42) && mean < exp(-0.2));
}

/* Where a ray at 45 degrees lands, 100 deep in glass of the given index. */
static float landing(float index)
{
    return -100 * tanf(asinf((float)M_SQRT1_2 / index));
}

static void dispersion_bends_blue_more_and_keeps_white(void **state)
{
    struct studio *studio = *state;
    struct rt_material flint = solid(1.6F, 0);
    flint.layers.dispersion = 1;
    add_plane(studio, flint, GREY(0), rt_vec3(0, 0, 1));
    studio_aim(studio, rt_vec3(3, 0, 3), GREY(0), 1e-6F);
    studio_trace_paths(studio, RT_PATH_IMPORTANCE, 1, 4096);
    /* An Abbe number of 20 gives 1.613 at 518 nm, which all of blue's ramp but its foot lies below. */
    add_quad(studio, glowing(1), rt_vec3(landing(1.613F), -9, -100), rt_vec3(9, 0, 0), rt_vec3(0, 18, 0));
    double blue = studio_mean_of(studio, 2);
    assert_near(studio_mean_of(studio, 0), 0, 0);
    add_quad(studio, glowing(1), rt_vec3(landing(1.613F) - 9, -9, -100), rt_vec3(9, 0, 0), rt_vec3(0, 18, 0));
    for (uint32_t plane = 0; plane < 3; plane++) {
        assert_near(studio_mean_of(studio, plane), 0.935, 0.015);
    }
    assert_near(blue, 0.935 * 0.955, 0.02);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        studio_test(a_solid_absorbs_by_beers_law),
        studio_test(ice_displaces_the_drink_round_it),
        studio_test(floating_ice_hides_the_drinks_surface),
        studio_test(ice_shows_under_an_open_sea),
        studio_test(a_drink_may_reach_into_its_glass),
        studio_test(solids_that_share_a_face_have_no_air_between),
        studio_test(a_glass_shows_the_table_that_it_stands_on),
        studio_test(one_solid_may_be_made_of_several_objects),
        studio_test(nesting_deeper_than_the_list_comes_out_into_air),
        studio_test(dispersion_bends_blue_more_and_keeps_white),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
