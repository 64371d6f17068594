/* The layered material in whole scenes, against values worked out by hand. */
#include "tests/unit/worker/render/kernel/studio.h"

#include "common/base/memory.h"

#include <stdlib.h>

#define UP rt_vec3(0, 0, 1)
#define DOWN rt_vec3(0, 0, -1)

enum { BEST = RT_PATH_IMPORTANCE | RT_PATH_NEXT_EVENT | RT_PATH_MIS };

static struct rt_material chalk(float color)
{
    struct rt_material material = layered(color, 0, 1);
    material.layers.specular_weight = 0;
    return material;
}

/* Under both integrators. */
static void assert_shows(struct studio *studio, double expected, double tolerance)
{
    struct rt_camera camera = studio->camera;
    assert_near(studio_mean(studio), expected, tolerance);
    studio_trace_paths(studio, BEST, camera.transport.depth_max, 2048);
    assert_near(studio_mean(studio), expected, tolerance + 0.01 * expected);
    studio->camera = camera;
}

static void head_on_reflectance_follows_index_tint_metal_and_coat(void **state)
{
    struct studio *studio = *state;
    add_plane(studio, layered(0, 0, 0), GREY(0), UP);
    add_plane(studio, glowing(1), rt_vec3(0, 0, 10), DOWN);
    struct rt_material *material = &studio->scene.materials[0];
    assert_shows(studio, 0.04, 1e-5);
    material->refraction_index = 2.5F;
    assert_shows(studio, 9.0 / 49, 1e-5);
    material->refraction_index = 0;
    material->layers.specular_tint = GREY(0.6F);
    material->layers.specular_weight = 0.5F;
    assert_shows(studio, 0.3, 1e-5);
    material->roughness = 1;
    material->flags = RT_LAYERS_GLOSSINESS;
    assert_shows(studio, 0.3, 1e-5);
    *material = layered(0.5F, 1, 0);
    material->layers.coat = 1;
    studio->camera.sampling.count = 1024;
    assert_shows(studio, 0.04 + 0.96 * 0.5, 2e-3);
}

/* With the base's index above the film's, a quarter of a wave cancels green and half a wave brings it back. */
static void film_interferes_by_its_thickness(void **state)
{
    struct studio *studio = *state;
    struct rt_material lens = layered(0, 0, 0);
    lens.refraction_index = 1.69F;
    lens.layers.iridescence = 1;
    lens.layers.film_index = 1.3F;
    lens.layers.film_max_nm = 550 / (4 * 1.3F);
    add_plane(studio, lens, GREY(0), UP);
    add_plane(studio, glowing(1), rt_vec3(0, 0, 10), DOWN);
    assert_near(studio_mean_of(studio, 1), 0, 0.003);
    assert_true(studio_mean_of(studio, 2) > studio_mean_of(studio, 1) + 0.002);
    studio->scene.materials[0].layers.film_max_nm *= 2;
    assert_near(studio_mean_of(studio, 1), pow(0.69 / 2.69, 2), 0.005);
}

static void sheen_shows_towards_the_horizon(void **state)
{
    struct studio *studio = *state;
    struct rt_material velvet = chalk(0);
    velvet.layers.sheen = rt_vec3(1, 0, 0);
    velvet.layers.sheen_roughness = 0.5F;
    add_plane(studio, velvet, GREY(0), UP);
    add_light(studio, RT_LIGHT_ENVIRONMENT, GREY(0), 1);
    studio_trace_paths(studio, BEST, 2, 1024);
    double head_on = studio_mean(studio);
    studio_aim(studio, rt_vec3(5, 0, 1), GREY(0), 1e-5F);
    assert_true(head_on > 0.01 && studio_mean(studio) > 4 * head_on);
    assert_near(studio_mean_of(studio, 1), 0, 0);
}

static void old_blender_materials_keep_their_flaws(void **state)
{
    struct studio *studio = *state;
    add_plane(studio, chalk(1), GREY(0), UP);
    studio->scene.materials[0].flags = RT_LAYERS_BURLEY;
    struct rt_light *light = add_light(studio, RT_LIGHT_DIRECTIONAL, GREY(0), (float)M_PI);
    light->direction = rt_vec3(-0.96F, 0, -0.28F);
    assert_shows(studio, 0.28 * (1 + pow(0.72, 5) * (1.28 - 0.5)), 1e-4);

    light->kind = RT_LIGHT_ENVIRONMENT;
    light->color = GREY(1);
    studio->scene.materials[0] = layered(1, 1, 1);
    studio->scene.materials[0].flags = RT_LAYERS_SINGLE_SCATTER;
    studio_trace_paths(studio, BEST, 1, 4096);
    assert_near(studio_mean(studio), 1 - M_LN2, 0.003);
}

static void a_leaf_is_lit_from_behind(void **state)
{
    struct studio *studio = *state;
    struct rt_material leaf = chalk(1);
    leaf.layers.translucency = 0.5F;
    leaf.layers.translucency_tint = GREY(0.6F);
    add_plane(studio, leaf, GREY(0), UP);
    struct rt_light *sun = add_light(studio, RT_LIGHT_DIRECTIONAL, GREY(0), (float)M_PI);
    assert_shows(studio, 0.5, 1e-4);
    sun->direction = UP;
    assert_shows(studio, 0.3, 1e-4);
}

static void lamps_shine_through_clear_panes_and_no_others(void **state)
{
    struct studio *studio = *state;
    struct rt_material window = pane(0);
    window.diffuse = GREY(0.5F);
    studio->camera.transport.depth_max = 0;
    add_plane(studio, chalk(1), GREY(0), UP);
    add_light(studio, RT_LIGHT_POINT, rt_vec3(0, 0, 8), 64 * (float)M_PI);
    for (int height = 4; height <= 10; height += 2) {
        add_quad(studio, window, rt_vec3(-1, -1, (float)height - 0.5F), rt_vec3(2, 0, 0), rt_vec3(0, 3, 0));
    }
    assert_shows(studio, pow(0.48, 3 + 1), 1e-4);
    studio->scene.materials[2].roughness = 0.5F;
    assert_shows(studio, 0, 0);
}

static void rough_glass_takes_light_from_behind(void **state)
{
    struct studio *studio = *state;
    add_plane(studio, solid(1.5F, 0.3F), GREY(0), DOWN);
    add_light(studio, RT_LIGHT_DIRECTIONAL, GREY(0), 1)->direction = UP;
    double alpha = 0.09, eta = 1 / 1.5, peak = 0.96 * eta * eta / (M_PI * alpha * alpha * (1 - eta) * (1 - eta));
    assert_shows(studio, peak, 0.01 * peak);
}

static void unlit_shows_its_colour_in_the_picture_and_the_albedo(void **state)
{
    struct studio *studio = *state;
    struct rt_material sign = layered(0.7F, 1, 0);
    sign.flags = RT_LAYERS_UNLIT;
    sign.emission = GREY(5);
    add_plane(studio, sign, GREY(0), DOWN);
    add_light(studio, RT_LIGHT_ENVIRONMENT, GREY(0), 3);
    assert_shows(studio, 0.7, 1e-6);
    studio_add_pass(studio, RT_CHANNEL_NORMAL);
    studio_add_pass(studio, RT_CHANNEL_ALBEDO);
    assert_near(studio_mean_of(studio, 5), 1, 1e-6);
    assert_near(studio_mean_of(studio, 6), 0.7, 1e-6);
    studio->scene.materials[0] = layered(0.4F, 1, 0.5F);
    assert_near(studio_mean_of(studio, 6), 0.4, 1e-6);
}

static void objects_hide_from_the_rays_that_they_name(void **state)
{
    struct studio *studio = *state;
    add_plane(studio, chalk(1), GREY(0), UP);
    add_plane(studio, glowing(1), rt_vec3(0, 0, 10), DOWN);
    add_plane(studio, glowing(1), rt_vec3(0, 0, -10), UP);
    studio_trace_paths(studio, BEST, 1, 16);
    struct rt_material clear = pane(0);
    clear.refraction_index = 1;
    const struct rt_material materials[] = {chalk(1), layered(1, 1, 0), clear};
    for (int index = 0; index < 9; index++) {
        studio->scene.materials[0] = materials[index / 3];
        studio->scene.objects[1].flags = studio->scene.objects[2].flags = RT_OBJECT_NO_DIFFUSE << index % 3;
        assert_near(studio_mean(studio), index / 3 != index % 3, 1e-3);
    }
}

static void a_hidden_sky_shows_only_in_reflections(void **state)
{
    struct studio *studio = *state;
    studio->scene.settings.background = GREY(0.25F);
    add_light(studio, RT_LIGHT_ENVIRONMENT, GREY(0), 2)->flags = RT_LIGHT_HIDDEN;
    assert_shows(studio, 0.25, 0);
    add_plane(studio, layered(1, 1, 0), GREY(0), UP);
    assert_shows(studio, 2, 1e-5);
}

/* A prism of six sides along y, with the normals of the cylinder round it. */
static void add_coarse_cylinder(struct studio *studio, struct rt_material material)
{
    for (int side = 0; side < 6; side++) {
        float from = (float)side * (float)M_PI / 3, to = from + (float)M_PI / 3;
        struct rt_vec3 a = {sinf(from), 0, cosf(from)}, b = {sinf(to), 0, cosf(to)};
        uint32_t index = add_quad(studio, material, rt_vec3(a.x, -9, a.z), rt_sub(b, a), rt_vec3(0, 18, 0))->mesh_index;
        struct rt_vec3 *normals = studio->scene.meshes[index]->normals = rt_alloc(4, sizeof *normals);
        normals[0] = normals[3] = a;
        normals[1] = normals[2] = b;
    }
}

/* The face is turned 10 degrees from the light, and the normal at the hit 5 towards it. */
static void a_coarse_mesh_is_lit_as_far_as_its_normals_say(void **state)
{
    struct studio *studio = *state;
    add_coarse_cylinder(studio, chalk(1));
    double degree = M_PI / 180, light = 130 * degree, normal = 45 * degree;
    add_light(studio, RT_LIGHT_DIRECTIONAL, GREY(0), (float)M_PI)->direction =
        rt_vec3((float)-sin(light), 0, (float)-cos(light));
    studio_aim(studio, rt_vec3((float)(5 * sin(normal)), 0, (float)(5 * cos(normal))), GREY(0), 1e-5F);
    assert_shows(studio, cos(light - normal), 1e-3);
}

static void a_small_part_on_a_vast_floor_casts_its_shadow(void **state)
{
    struct studio *studio = *state;
    studio->camera.transport.depth_max = 0;
    add_quad(studio, chalk(1), rt_vec3(-5000, -5000, 0), rt_vec3(10000, 0, 0), rt_vec3(0, 10000, 0));
    add_box(studio, chalk(0), rt_vec3(0.002F, -1, 0), rt_vec3(1, 1, 0.0002F));
    struct rt_light *sun = add_light(studio, RT_LIGHT_DIRECTIONAL, GREY(0), 20 * (float)M_PI);
    studio_aim(studio, rt_vec3(-0.1F, 0, 0.05F), GREY(0), 1e-5F);
    sun->direction = rt_vec3(-sqrtf(1 - 0.05F * 0.05F), 0, -0.05F);
    assert_shows(studio, 0, 0);
    sun->direction.x *= -1;
    assert_shows(studio, 1, 1e-4);
}

/* Flat and round shapes of any size, turned any way, near the origin and far from it. */
static void no_surface_shades_itself(void **state)
{
    for (int index = 0; index < 96; index++) {
        studio_close(state);
        studio_open(state);
        struct studio *studio = *state;
        float size = powf(100, (float)(index % 4) - 1), away = index / 4 % 2 ? 300 * size : 0,
              near = index / 8 % 2 ? size / 100 : size;
        struct rt_transform turn =
            rt_rotation(index / 16 % 2 ? 7.3F * (float)index : 90, rt_vec3(1, index / 16 % 2 ? 2 : 0, 0));
        struct rt_vec3 up = rt_transform_vector(&turn, UP), side = rt_transform_vector(&turn, rt_vec3(1, 0, 0));
        struct rt_vec3 center = rt_vec3(away, -away / 3, away / 7), across = rt_cross(up, side);
        if (index / 32 == 0) {
            struct rt_vec3 corner = rt_sub(center, rt_scale(rt_add(side, across), 4 * size));
            add_quad(studio, chalk(1), corner, rt_scale(side, 9 * size), rt_scale(across, 9 * size));
        } else if (index / 32 == 1) {
            struct rt_transform shift = rt_translation(center);
            add_box(studio, chalk(1), GREY(-4 * size), rt_vec3(5 * size, 5 * size, 0))->world_from_object =
                rt_compose(&shift, &turn);
        } else {
            add_sphere(studio, chalk(1), rt_sub(center, rt_scale(up, 20 * size)), 20 * size);
        }
        struct rt_vec3 light = rt_unit(rt_add(up, rt_scale(across, 3)));
        add_light(studio, RT_LIGHT_DIRECTIONAL, GREY(0), 10)->direction = rt_scale(light, -1);
        studio_resize(studio, 16, 16);
        studio_aim(studio, rt_add(center, rt_scale(rt_add(up, side), near)), center, 0.2F);
        picture frame = studio_render(studio);
        for (int pixel = 0; pixel < 16 * 16; pixel++) {
            if (!(frame.values[pixel] > 0.5F)) {
                fail_msg("pixel %d of scene %d is dark", pixel, index);
            }
        }
        free(frame.values);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        studio_test(head_on_reflectance_follows_index_tint_metal_and_coat),
        studio_test(film_interferes_by_its_thickness),
        studio_test(sheen_shows_towards_the_horizon),
        studio_test(old_blender_materials_keep_their_flaws),
        studio_test(a_leaf_is_lit_from_behind),
        studio_test(lamps_shine_through_clear_panes_and_no_others),
        studio_test(rough_glass_takes_light_from_behind),
        studio_test(unlit_shows_its_colour_in_the_picture_and_the_albedo),
        studio_test(objects_hide_from_the_rays_that_they_name),
        studio_test(a_hidden_sky_shows_only_in_reflections),
        studio_test(a_coarse_mesh_is_lit_as_far_as_its_normals_say),
        studio_test(a_small_part_on_a_vast_floor_casts_its_shadow),
        studio_test(no_surface_shades_itself),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
