/* Lamps, glowing meshes and the sky, against closed forms. A matte floor of 1 at z = 0 shows the irradiance. */
#include "common/math/elementary.h"
#include "tests/unit/worker/render/kernel/sheets.h"

enum { WITH_MIS = RT_PATH_IMPORTANCE | RT_PATH_NEXT_EVENT | RT_PATH_MIS };

static void add_floor(struct studio *studio)
{
    add_plane(studio, matte(1), GREY(0), rt_vec3(0, 0, 1));
    studio->camera.sampling.count = 1024;
}

static double irradiance_at(struct studio *studio, float x, float y)
{
    studio_aim(studio, rt_vec3(x, y, 0.01F), rt_vec3(x, y, 0), 1e-6F);
    return studio_mean(studio);
}

/* Light samples alone, both ways together, and bounces alone. The path tracer's matte surface divides by pi. */
static void assert_irradiance(struct studio *studio, float x, float y, double expected, bool bounces_find_it)
{
    struct rt_camera camera = studio->camera;
    assert_near(irradiance_at(studio, x, y), expected, expected * 0.01);
    for (uint32_t index = 0; index < studio->scene.material_count; index++) {
        studio->scene.materials[index].brdf = RT_BRDF_MODIFIED_BLINN_PHONG;
    }
    studio->scene.materials[0].flags = RT_BRDF_NORMALIZED;
    studio_trace_paths(studio, WITH_MIS, 1, 4096);
    assert_near(irradiance_at(studio, x, y) * RT_PI, expected, expected * 0.015);
    if (bounces_find_it) {
        studio_trace_paths(studio, RT_PATH_IMPORTANCE, 1, 16384);
        assert_near(irradiance_at(studio, x, y) * RT_PI, expected, expected * 0.03);
    }
    studio->scene.materials[0].flags = 0;
    studio->camera = camera;
}

/* Under a corner of a parallel rectangle of radiance 1, at height 1. */
static double under_corner(double x, double y)
{
    double a = sqrt(1 + x * x), b = sqrt(1 + y * y);
    return (x / a * atan(y / a) + y / b * atan(x / b)) / 2;
}

static struct rt_light *add_rectangle(struct studio *studio, struct rt_vec3 center, float width, float height)
{
    struct rt_light *light = add_light(studio, RT_LIGHT_RECTANGLE, center, 1);
    light->across = rt_vec3(1, 0, 0);
    light->side = width;
    light->height = height;
    return light;
}

static void a_rectangle_shines_from_one_face(void **state)
{
    struct studio *studio = *state;
    add_floor(studio);
    struct rt_light *light = add_rectangle(studio, rt_vec3(0, 0, 1), 4, 1);
    assert_irradiance(studio, 0, 0, 4 * under_corner(2, 0.5), true);
    assert_irradiance(studio, 2.5F, 1,
                      under_corner(4.5, 1.5) - under_corner(0.5, 1.5) - under_corner(4.5, 0.5) + under_corner(0.5, 0.5),
                      true);
    light->position.z = 20;
    assert_irradiance(studio, 0, 0, 4 * under_corner(0.1, 0.025), false);
    light->direction.z = 1;
    assert_irradiance(studio, 0, 0, 0, true);
}

/* By area, the samples of a lamp so near would differ a millionfold. */
static void a_near_rectangle_is_sampled_by_solid_angle(void **state)
{
    struct studio *studio = *state;
    add_floor(studio);
    add_rectangle(studio, rt_vec3(0, 0, 1), 100, 100);
    studio->camera.sampling.count = 64;
    assert_near(irradiance_at(studio, 0, 0), 4 * under_corner(50, 50), 0.1);
}

static void a_disc_gives_pi_sine_squared(void **state)
{
    struct studio *studio = *state;
    add_floor(studio);
    struct rt_light *light = add_light(studio, RT_LIGHT_DISC, rt_vec3(0, 0, 1), 1);
    light->radius = 2;
    assert_irradiance(studio, 0, 0, RT_PI * 0.8, true);
    light->position.z = 4;
    assert_irradiance(studio, 0, 0, RT_PI * 0.2, true);
}

/* Under a lamp that is wider than its beam, all that leaves an area arrives on an equal one. */
static void a_spread_keeps_the_power(void **state)
{
    struct studio *studio = *state;
    add_floor(studio);
    struct rt_light *light = add_rectangle(studio, rt_vec3(0, 0, 1), 6, 6);
    light->radius = 3;
    for (int way = 0; way < 4; way++) {
        light->kind = way & 1 ? RT_LIGHT_DISC : RT_LIGHT_RECTANGLE;
        light->spread = way & 2 ? 2 : 0.02F;
        assert_irradiance(studio, 0.5F, 0, RT_PI, way & 2);
        assert_irradiance(studio, 5, 0, 0, true);
    }
}

static void a_lamp_may_cast_no_shadow(void **state)
{
    struct studio *studio = *state;
    add_floor(studio);
    add_rectangle(studio, rt_vec3(0, 0, 1), 4, 1)->flags = RT_LIGHT_NO_SHADOW;
    add_sphere(studio, matte(0), rt_vec3(0.2F, 0, 0.5F), 0.3F);
    assert_irradiance(studio, 0, 0, 4 * under_corner(2, 0.5), false);
}

static void a_ball_and_a_wide_sun_are_as_bright_as_sharp_ones(void **state)
{
    struct studio *studio = *state;
    add_floor(studio);
    struct rt_light *light = add_light(studio, RT_LIGHT_POINT, rt_vec3(0, 3, 4), 25);
    light->radius = 2;
    assert_irradiance(studio, 0, 0, 0.8, true);
    light->kind = RT_LIGHT_DIRECTIONAL;
    light->direction = rt_vec3(0, 0.6F, -0.8F);
    light->angle = 0.8F;
    assert_irradiance(studio, 0, 0, 20, true);
}

static void range_and_the_smooth_edge_follow_their_formulas(void **state)
{
    struct studio *studio = *state;
    add_floor(studio);
    struct rt_light *light = add_light(studio, RT_LIGHT_POINT, rt_vec3(0, 3, 4), 25);
    light->range = 10;
    assert_near(irradiance_at(studio, 0, 0), 0.8 * 15 / 16, 1e-4);
    light->range = 4.9F;
    assert_near(irradiance_at(studio, 0, 0), 0, 0);
    light->range = 0;
    light->kind = RT_LIGHT_SPOT;
    light->flags = RT_LIGHT_SMOOTH_EDGE;
    light->cos_outer = 0.75F;
    light->cos_inner = 0.95F;
    assert_near(irradiance_at(studio, 0, 0), 0.8 * 0.15625, 1e-4);
}

static void lamps_show_in_mirrors_but_not_to_the_camera(void **state)
{
    struct studio *studio = *state;
    struct rt_material mirror = matte(0);
    mirror.kind = RT_MATERIAL_MIRROR;
    mirror.mirror = GREY(0.5F);
    add_plane(studio, mirror, GREY(0), rt_vec3(0, 0, 1));
    add_rectangle(studio, rt_vec3(0, 0, 1), 2, 1);
    add_light(studio, RT_LIGHT_POINT, rt_vec3(0.8F, 0, 2), (float)RT_PI)->radius = 0.5F;
    assert_near(value_at(studio, 0, 0.4F, 0), 0.5, 1e-5);
    assert_near(value_at(studio, 0, 0.6F, 0), 0, 0);
    assert_near(value_at(studio, 0.9F, 0, 0), 2.5, 1e-5);
    add_plane(studio, matte(0), rt_vec3(0, 0, 1.2F), rt_vec3(0, 0, 1));
    assert_near(irradiance_at(studio, 0.9F, 0), 0.5, 1e-5);
}

/* Dark where y < 0, and with half its alpha. */
static void a_textured_glow_is_sampled(void **state)
{
    struct studio *studio = *state;
    add_floor(studio);
    struct rt_texture texture = model_texture(studio, add_byte_image(studio, 2, 1, (uint8_t[][4]){{0}, {255}}));
    texture.filter = RT_FILTER_NEAREST;
    struct rt_material screen = glowing(1);
    screen.textures[RT_SLOT_EMISSION] = rt_scene_add_texture(&studio->scene, &texture);
    add_quad(studio, screen, rt_vec3(-1, -2, 1), rt_vec3(0, 4, 0), rt_vec3(2, 0, 0));
    assert_irradiance(studio, 0, 0, 2 * under_corner(1, 2), true);
    studio->scene.materials[1].alpha_mode = RT_ALPHA_BLEND;
    studio->scene.materials[1].alpha = 0.75F;
    assert_irradiance(studio, 0, 0, 1.5 * under_corner(1, 2), true);
}

/* Each quarter of the sky above the origin has lights of other kinds. Returns the irradiance there. */
static double add_many_lights(struct studio *studio)
{
    add_rectangle(studio, rt_vec3(0.5F, 0.5F, 1), 1, 1);
    add_quad(studio, glowing(1), rt_vec3(-1, 0, 1), rt_vec3(0, 1, 0), rt_vec3(1, 0, 0));
    add_quad(studio, glowing(2), rt_vec3(0, -0.5F, 0.5F), rt_vec3(0, 0.5F, 0), rt_vec3(0.5F, 0, 0))->world_from_object =
        rt_scaling(rt_vec3(-2, 2, 2));
    add_sphere(studio, glowing(5), rt_vec3(2, -2, 1), 0.3F);
    add_light(studio, RT_LIGHT_POINT, rt_vec3(2, 1, 2), 9)->radius = 0.5F;
    add_light(studio, RT_LIGHT_POINT, rt_vec3(1, 2, 2), 9)->range = 6;
    struct rt_light *sun = add_light(studio, RT_LIGHT_DIRECTIONAL, GREY(0), 0.3F);
    sun->direction = rt_unit(rt_vec3(-1, 2, -2));
    sun->angle = 0.1F;
    return 4 * under_corner(1, 1) + 5 * RT_PI * 0.09 / 27 + 2.0 / 3 + 2.0 / 3 * 15 / 16 + 0.2;
}

static void lights_of_every_kind_add_up_when_one_is_picked(void **state)
{
    struct studio *studio = *state;
    add_floor(studio);
    double expected = add_many_lights(studio);
    assert_irradiance(studio, 0, 0, expected, false);

    add_light(studio, RT_LIGHT_DISC, rt_vec3(1, 0, 0.5F), 1)->radius = 1;
    add_rectangle(studio, rt_vec3(-1, -1, 2), 2, 1)->spread = 1;
    add_light(studio, RT_LIGHT_AREA, rt_vec3(0, 1, 3), 1)->side = 1;
    add_light(studio, RT_LIGHT_SPOT, rt_vec3(0, 0, 3), 5)->cos_inner = 0.9F;
    add_sphere(studio, glowing(5), rt_vec3(-2, -2, 1), 0.3F)->world_from_object = rt_scaling(rt_vec3(1, 0.5F, 1));
    studio->scene.lights[1].motion = studio->scene.objects[1].motion = GREY(0.2F);
    studio_trace_paths(studio, WITH_MIS, 2, 3);
    studio_resize(studio, 20, 20);
    studio_aim(studio, rt_vec3(0, -1, 5), GREY(0), 0.6F);
    assert_same_everywhere(studio);
}

static double sky_towards(struct studio *studio, float x, float y, float z)
{
    studio_aim(studio, GREY(0), rt_vec3(x, y, z), 1e-6F);
    return studio_mean(studio);
}

static void the_sky_is_filtered_and_can_be_turned(void **state)
{
    struct studio *studio = *state;
    uint32_t image_index = add_image_of(studio, RT_TEXELS_RGBA16, 4, 1, (uint16_t[][4]){{257}, {514}, {1028}, {2056}});
    struct rt_light *sky = add_light(studio, RT_LIGHT_ENVIRONMENT, GREY(0), 1);
    sky->image_index = image_index;
    assert_near(sky_towards(studio, 0, 0, -1), 3, 1e-4);
    assert_near(sky_towards(studio, 0, 0, 1), 4.5, 1e-4);
    assert_near(sky_towards(studio, 1, 0, 0), 6, 1e-4);
    sky->across = rt_vec3(0, 0, 1);
    sky->zenith = rt_vec3(0, 1, 0);
    assert_near(sky_towards(studio, 0, 0, 1), 6, 1e-4);
    assert_near(sky_towards(studio, 1, 0, 0), 3, 1e-4);
}

/* The filter spreads a lone texel over its black neighbours, which samples must reach. */
static void samples_of_a_turned_sky_find_all_its_light(void **state)
{
    struct studio *studio = *state;
    add_floor(studio);
    struct rt_vec3 texels[8][16] = {0};
    texels[2][5] = GREY(50);
    uint32_t image_index = add_image_of(studio, RT_TEXELS_RGB_FLOAT, 16, 8, texels);
    struct rt_light *sky = add_light(studio, RT_LIGHT_ENVIRONMENT, GREY(0), 1);
    sky->image_index = image_index;
    sky->across = rt_vec3(0, 1, 0);
    sky->zenith = rt_vec3(0, 0, 1);
    double step = RT_PI / 8, tent = sin(step) / step;
    studio->camera.sampling.count = 8192;
    assert_irradiance(studio, 0, 0, 50 * step * step * sin(5 * step) / 2 * tent * tent, true);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        studio_test(a_rectangle_shines_from_one_face),
        studio_test(a_near_rectangle_is_sampled_by_solid_angle),
        studio_test(a_disc_gives_pi_sine_squared),
        studio_test(a_spread_keeps_the_power),
        studio_test(a_lamp_may_cast_no_shadow),
        studio_test(a_ball_and_a_wide_sun_are_as_bright_as_sharp_ones),
        studio_test(range_and_the_smooth_edge_follow_their_formulas),
        studio_test(lamps_show_in_mirrors_but_not_to_the_camera),
        studio_test(a_textured_glow_is_sampled),
        studio_test(lights_of_every_kind_add_up_when_one_is_picked),
        studio_test(the_sky_is_filtered_and_can_be_turned),
        studio_test(samples_of_a_turned_sky_find_all_its_light),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
