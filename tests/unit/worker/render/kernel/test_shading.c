/* Lights and materials of the Whitted integrator, against values worked out by hand. */
#include "tests/unit/worker/render/kernel/studio.h"

#include <stdlib.h>

#define UP rt_vec3(0, 0, 1)
#define DOWN rt_vec3(0, 0, -1)

static void point_light_falls_off_with_the_square_and_the_cosine(void **state)
{
    struct studio *studio = *state;
    struct rt_material material = matte(0.5F);
    material.ambient = GREY(0.25F);
    studio->scene.settings.ambient = GREY(8);
    add_plane(studio, material, GREY(0), UP);
    add_light(studio, RT_LIGHT_POINT, rt_vec3(3, 0, 4), 1000);
    assert_near(studio_mean(studio), 2 + 0.5 * 40 * 0.8, 1e-4);
}

static void each_brdf_has_its_formula(void **state)
{
    struct studio *studio = *state;
    struct rt_material shiny = matte(0.5F);
    shiny.specular = GREY(0.25F);
    shiny.exponent = 10;
    shiny.refraction_index = 2;
    add_plane(studio, shiny, GREY(0), UP);
    add_light(studio, RT_LIGHT_POINT, rt_vec3(3, 0, 4), 25);

    double c = 0.8, blinn = 0.25 * pow(0.9, 5), phong = 0.25 * pow(0.8, 10);
    double fresnel = (pow((2 - c) / (2 + c), 2) + pow((2 * c - 1) / (2 * c + 1), 2)) / 2;
    double facets = blinn * 12 / (2 * M_PI) * fresnel / 4;
    const struct {
        enum rt_brdf brdf;
        uint32_t flags;
        double expected;
    } cases[] = {
        {RT_BRDF_BLINN_PHONG, 0, 0.5 * c + blinn},
        {RT_BRDF_PHONG, 0, 0.5 * c + phong},
        {RT_BRDF_MODIFIED_BLINN_PHONG, 0, (0.5 + blinn) * c},
        {RT_BRDF_MODIFIED_PHONG, 0, (0.5 + phong) * c},
        {RT_BRDF_MODIFIED_BLINN_PHONG, RT_BRDF_NORMALIZED, (0.5 + blinn * 18 / 8) * c / M_PI},
        {RT_BRDF_MODIFIED_PHONG, RT_BRDF_NORMALIZED, (0.5 + phong * 12 / 2) * c / M_PI},
        {RT_BRDF_TORRANCE_SPARROW, 0, 0.5 * c / M_PI + facets},
        {RT_BRDF_TORRANCE_SPARROW, RT_BRDF_DIFFUSE_FRESNEL, 0.5 * c / M_PI * (1 - fresnel) + facets},
    };
    for (size_t index = 0; index < sizeof cases / sizeof cases[0]; index++) {
        studio->scene.materials[0].brdf = cases[index].brdf;
        studio->scene.materials[0].flags = cases[index].flags;
        assert_near(studio_mean(studio), cases[index].expected, 1e-5);
    }
}

static void spot_fades_between_its_cones(void **state)
{
    struct studio *studio = *state;
    add_plane(studio, matte(1), GREY(0), UP);
    struct rt_light *spot = add_light(studio, RT_LIGHT_SPOT, rt_vec3(3, 0, 4), 25);
    spot->cos_inner = 0.9F;
    spot->cos_outer = 0.7F;
    assert_near(studio_mean(studio), 0.8 * 0.5, 1e-5);
    spot->falloff_power = 4;
    assert_near(studio_mean(studio), 0.8 / 16, 1e-5);
    spot->cos_outer = 0.85F;
    assert_near(studio_mean(studio), 0, 0);
}

static void directional_light_does_not_fall_off(void **state)
{
    struct studio *studio = *state;
    add_plane(studio, matte(1), GREY(0), UP);
    add_light(studio, RT_LIGHT_DIRECTIONAL, GREY(0), 10)->direction = rt_vec3(0.6F, 0, -0.8F);
    assert_near(studio_mean(studio), 8, 1e-5);
}

/* The irradiance under the middle of a square of side 2 and radiance 1, from a height of 1. */
static double square_irradiance(void)
{
    return 4 * M_SQRT1_2 * atan(M_SQRT1_2);
}

static void area_light_gives_the_form_factor_from_both_faces(void **state)
{
    struct studio *studio = *state;
    studio->camera.sampling.count = 4096;
    add_plane(studio, matte(1), GREY(0), UP);
    struct rt_light *light = add_light(studio, RT_LIGHT_AREA, UP, 1);
    light->side = 2;
    assert_near(studio_mean(studio), square_irradiance(), 1e-3);
    light->direction = UP;
    assert_near(studio_mean(studio), square_irradiance(), 1e-3);
}

static void glowing_mesh_gives_the_form_factor_from_its_front(void **state)
{
    struct studio *studio = *state;
    studio->camera.sampling.count = 4096;
    studio_aim(studio, rt_vec3(5, 0, 0.5F), GREY(0), 1e-6F);
    add_plane(studio, matte(1), GREY(0), UP);
    struct rt_object *lamp = add_quad(studio, glowing(1), rt_vec3(-0.5F, -2, 1), rt_vec3(0, 4, 0), rt_vec3(1, 0, 0));
    lamp->world_from_object = rt_scaling(rt_vec3(2, 0.5F, 1));
    assert_near(studio_mean(studio), square_irradiance(), 5e-3);
    lamp->world_from_object.m[2][2] = -1;
    lamp->world_from_object.m[2][3] = 2;
    assert_near(studio_mean(studio), 0, 0);
}

static void glowing_sphere_lights_as_its_solid_angle(void **state)
{
    struct studio *studio = *state;
    studio->camera.sampling.count = 1024;
    add_plane(studio, matte(1), GREY(0), UP);
    add_sphere(studio, glowing(1), rt_vec3(3, 0, 4), 1);
    assert_near(studio_mean(studio), M_PI / 25 * 0.8, 1e-4);
}

static void shadows_are_black_and_lit_surfaces_have_no_acne(void **state)
{
    struct studio *studio = *state;
    studio_resize(studio, 64, 64);
    studio_aim(studio, rt_vec3(0, 0, 5), GREY(0), 0.1F);
    add_sphere(studio, matte(1), GREY(0), 1);
    add_light(studio, RT_LIGHT_DIRECTIONAL, GREY(0), 1);
    picture frame = studio_render(studio);
    for (int index = 0; index < 64 * 64; index++) {
        assert_true(frame.values[index] > 0.7F);
    }
    free(frame.values);
    add_plane(studio, glass(1.5F), rt_vec3(0, 0, 6), UP);
    assert_near(studio_mean(studio), 0, 0);
}

/* A surface at the origin, with a glowing wall behind the camera for it to reflect. */
static void face_a_lamp(struct studio *studio, struct rt_material material)
{
    add_plane(studio, material, GREY(0), UP);
    add_plane(studio, glowing(1), rt_vec3(0, 0, 10), DOWN);
}

static void glass_reflects_four_percent_head_on(void **state)
{
    face_a_lamp(*state, glass(1.5F));
    assert_near(studio_mean(*state), 0.04, 1e-6);
}

static void glass_at_brewsters_angle_and_by_schlick(void **state)
{
    struct studio *studio = *state;
    face_a_lamp(studio, glass(1.5F));
    studio_aim(studio, rt_vec3(3, 0, 2), GREY(0), 1e-5F);
    assert_near(studio_mean(studio), pow(1.25 / 3.25, 2) / 2, 1e-6);
    studio->scene.materials[0].flags = RT_FRESNEL_SCHLICK;
    assert_near(studio_mean(studio), 0.04 + 0.96 * pow(1 - 2 / sqrt(13), 5), 1e-6);
}

static void conductor_and_mirror_head_on(void **state)
{
    struct studio *studio = *state;
    struct rt_material gold = glass(0.37F);
    gold.kind = RT_MATERIAL_CONDUCTOR;
    gold.absorption_index = 2.82F;
    gold.mirror = GREY(0.5F);
    face_a_lamp(studio, gold);
    assert_near(studio_mean(studio), 0.5 * (0.63 * 0.63 + 2.82 * 2.82) / (1.37 * 1.37 + 2.82 * 2.82), 1e-6);
    studio->scene.materials[0].kind = RT_MATERIAL_MIRROR;
    assert_near(studio_mean(studio), 0.5, 1e-6);
    studio->camera.transport.depth_max = 0;
    assert_near(studio_mean(studio), 0, 0);
}

static void light_inside_glass_is_reflected_whole_past_the_critical_angle(void **state)
{
    struct studio *studio = *state;
    add_plane(studio, glass(1.5F), GREY(0), DOWN);
    add_plane(studio, glowing(1), rt_vec3(0, 0, 10), DOWN);
    float critical_slope = 1 / sqrtf(1.25F);
    studio_aim(studio, rt_vec3(critical_slope * 1.01F, 0, 1), GREY(0), 1e-5F);
    assert_near(studio_mean(studio), 1, 1e-6);
    studio_aim(studio, rt_vec3(critical_slope * 0.9F, 0, 1), GREY(0), 1e-5F);
    assert_true(studio_mean(studio) < 0.25);
}

static void glass_absorbs_by_beers_law(void **state)
{
    struct studio *studio = *state;
    struct rt_material tinted = glass(1);
    tinted.absorption = rt_vec3(0.5F, 0, 2);
    add_sphere(studio, tinted, GREY(0), 1);
    add_plane(studio, glowing(1), rt_vec3(0, 0, -3), UP);
    assert_near(studio_mean_of(studio, 0), exp(-1), 1e-4);
    assert_near(studio_mean_of(studio, 1), 1, 1e-6);
    assert_near(studio_mean_of(studio, 2), exp(-4), 1e-4);
}

static void refraction_bends_by_snells_law(void **state)
{
    struct studio *studio = *state;
    struct rt_material water = glass(4.0F / 3);
    water.kind = RT_MATERIAL_WEIGHTED;
    water.transmission = GREY(0.75F);
    add_plane(studio, water, GREY(0), UP);
    studio_aim(studio, rt_vec3(4, 0, 3), GREY(0), 1e-5F);
    add_sphere(studio, glowing(1), rt_vec3(-3, 0, -4), 0.01F);
    assert_near(studio_mean(studio), 0.75, 1e-6);
}

static void reflections_see_the_background_only_where_the_scene_says(void **state)
{
    struct studio *studio = *state;
    struct rt_material mirror = rt_material_black();
    mirror.kind = RT_MATERIAL_WEIGHTED;
    mirror.mirror = GREY(0.5F);
    studio->scene.settings.background = GREY(8);
    assert_near(studio_mean(studio), 8, 0);
    add_plane(studio, mirror, GREY(0), UP);
    assert_near(studio_mean(studio), 0, 0);
    studio->scene.settings.flags = RT_BACKGROUND_IN_REFLECTIONS;
    assert_near(studio_mean(studio), 4, 0);
    studio->camera.transport.depth_max = 0;
    assert_near(studio_mean(studio), 4, 0);
}

static void roughness_spreads_a_reflection_over_a_square(void **state)
{
    struct studio *studio = *state;
    struct rt_material brushed = rt_material_black();
    brushed.kind = RT_MATERIAL_MIRROR;
    brushed.mirror = GREY(1);
    brushed.roughness = 0.4F;
    studio->camera.sampling.count = 1024;
    add_plane(studio, brushed, GREY(0), UP);
    add_quad(studio, glowing(1), rt_vec3(-1, -1, 10), rt_vec3(0, 2, 0), rt_vec3(2, 0, 0));
    assert_near(studio_mean(studio), 0.25, 2e-3);
}

static void roughness_spreads_a_refraction_likewise(void **state)
{
    struct studio *studio = *state;
    struct rt_material frosted = glass(1);
    frosted.roughness = 0.4F;
    studio->camera.sampling.count = 1024;
    add_plane(studio, frosted, GREY(0), UP);
    add_quad(studio, glowing(1), rt_vec3(-1, -1, -10), rt_vec3(2, 0, 0), rt_vec3(0, 2, 0));
    assert_near(studio_mean(studio), 0.25, 2e-3);
}

static void faint_rays_play_a_fair_roulette(void **state)
{
    struct studio *studio = *state;
    studio->camera.sampling.count = 4096;
    face_a_lamp(studio, glass(1.5F));
    assert_near(studio_mean(studio), 0.04, 1e-4);
}

/* Every hit doubles the rays and none of them fades: 2^64 of them, if all were followed. */
static void endless_forking_stays_bounded_and_keeps_its_mean(void **state)
{
    struct studio *studio = *state;
    struct rt_material both = rt_material_black();
    both.kind = RT_MATERIAL_WEIGHTED;
    both.mirror = both.transmission = GREY(1);
    studio->scene.settings.flags = RT_BACKGROUND_IN_REFLECTIONS;
    studio->scene.settings.background = GREY(0x1p-65F);
    studio->camera.transport.depth_max = RT_DEPTH_MAX;
    for (int sheet = -70; sheet <= 70; sheet++) {
        add_plane(studio, both, rt_vec3(0, 0, (float)sheet + 0.5F), UP);
    }
    assert_near(studio_mean(studio), 1, 1e-3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        studio_test(point_light_falls_off_with_the_square_and_the_cosine),
        studio_test(each_brdf_has_its_formula),
        studio_test(spot_fades_between_its_cones),
        studio_test(directional_light_does_not_fall_off),
        studio_test(area_light_gives_the_form_factor_from_both_faces),
        studio_test(glowing_mesh_gives_the_form_factor_from_its_front),
        studio_test(glowing_sphere_lights_as_its_solid_angle),
        studio_test(shadows_are_black_and_lit_surfaces_have_no_acne),
        studio_test(glass_reflects_four_percent_head_on),
        studio_test(glass_at_brewsters_angle_and_by_schlick),
        studio_test(conductor_and_mirror_head_on),
        studio_test(light_inside_glass_is_reflected_whole_past_the_critical_angle),
        studio_test(glass_absorbs_by_beers_law),
        studio_test(refraction_bends_by_snells_law),
        studio_test(reflections_see_the_background_only_where_the_scene_says),
        studio_test(roughness_spreads_a_reflection_over_a_square),
        studio_test(roughness_spreads_a_refraction_likewise),
        studio_test(faint_rays_play_a_fair_roulette),
        studio_test(endless_forking_stays_bounded_and_keeps_its_mean),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
