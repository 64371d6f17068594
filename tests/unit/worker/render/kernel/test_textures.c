/* Textures, against values worked out by hand. */
#include "tests/unit/worker/render/kernel/sheets.h"

static void images_are_filtered_and_wrapped(void **state)
{
    struct studio *studio = *state;
    add_sheet(studio, RT_SLOT_UNLIT, image_texture(add_corner_image(studio)));
    struct rt_texture *texture = &studio->scene.textures[0];
    assert_near(value_at(studio, 0.9F, 0.1F, 0), 20, 0);
    assert_near(value_at(studio, 0.4F, 0.6F, 0), 50, 0);
    texture->filter = RT_FILTER_BILINEAR;
    assert_near(value_at(studio, 0.25F, 0.25F, 0), 45, 1e-3);
    assert_near(value_at(studio, 0.9F, 0.9F, 0), 100, 1e-3);
    texture->wrap = texture->wrap_v = RT_WRAP_REPEAT;
    assert_near(value_at(studio, 0.25F, 0.25F, 0), 10, 1e-3);
    assert_near(value_at(studio, 0.125F, 0.25F, 0), 12.5, 1e-3);
    texture->wrap = texture->wrap_v = RT_WRAP_CLAMP;
    assert_near(value_at(studio, 0.125F, 0.25F, 0), 10, 1e-3);

    studio->scene.meshes[0]->uvs[0][1][0] = studio->scene.meshes[0]->uvs[0][2][0] = 2;
    texture->filter = RT_FILTER_NEAREST;
    assert_near(value_at(studio, 0.9F, 0.1F, 0), 20, 0);
    texture->wrap = texture->wrap_v = RT_WRAP_MIRROR;
    assert_near(value_at(studio, 0.9F, 0.1F, 0), 10, 0);
}

static void curves_are_undone_after_the_normalizer(void **state)
{
    struct studio *studio = *state;
    add_sheet(studio, RT_SLOT_UNLIT, image_texture(add_corner_image(studio)));
    struct rt_texture *texture = &studio->scene.textures[0];
    texture->normalizer = 200;
    texture->curve = RT_CURVE_GAMMA_22;
    assert_near(value_at(studio, 0.9F, 0.9F, 0), pow(0.5, 2.2), 1e-5);
    texture->curve = RT_CURVE_SRGB;
    assert_near(value_at(studio, 0.9F, 0.9F, 0), 0.214041, 1e-5);
}

static void diffuse_textures_replace_blend_or_multiply(void **state)
{
    struct studio *studio = *state;
    add_sheet(studio, RT_SLOT_DIFFUSE, image_texture(add_corner_image(studio)));
    add_light(studio, RT_LIGHT_DIRECTIONAL, GREY(0), 1);
    const double expected[] = {[RT_DIFFUSE_REPLACE] = 10, [RT_DIFFUSE_BLEND] = 5.25, [RT_DIFFUSE_MULTIPLY] = 5};
    for (uint32_t mode = 0; mode < 3; mode++) {
        studio->scene.materials[0].diffuse_mode = mode;
        assert_near(value_at(studio, 0.1F, 0.2F, 0), expected[mode], 1e-5);
    }
}

static void a_sphere_has_the_top_row_at_its_north_pole(void **state)
{
    struct studio *studio = *state;
    add_sphere(studio, with_texture(studio, RT_SLOT_UNLIT, image_texture(add_corner_image(studio))), GREY(0), 1);
    assert_near(value_at(studio, 0.2F, 0.5F, 0), 10, 0);
    studio_aim(studio, rt_vec3(0, -2, -5), GREY(0), 1e-6F);
    assert_near(studio_mean(studio), 100, 0);
}

static void a_background_texture_fills_the_frame(void **state)
{
    struct studio *studio = *state;
    struct rt_texture texture = image_texture(add_corner_image(studio));
    texture.normalizer = 255;
    studio->scene.settings.background_texture = rt_scene_add_texture(&studio->scene, &texture);
    studio_resize(studio, 6, 4);
    assert_near(studio_mean(studio), 45, 0);
}

static void a_pattern_can_be_the_background(void **state)
{
    struct studio *studio = *state;
    struct rt_texture board = {.kind = RT_TEXTURE_CHECKERBOARD, .scale = 2, .black = GREY(30), .white = GREY(70)};
    studio->scene.settings.background_texture = rt_scene_add_texture(&studio->scene, &board);
    assert_near(studio_mean(studio), 70, 0);
    studio_resize(studio, 6, 4);
    assert_near(studio_mean(studio), 50, 0);
    studio->scene.textures[0] = (struct rt_texture){.kind = RT_TEXTURE_PERLIN, .scale = 12, .octave_count = 1};
    assert_near(studio_mean(studio), 127.5, 0.01);
}

static void normal_maps_tilt_along_the_image(void **state)
{
    struct studio *studio = *state;
    static const uint8_t tilt[][4] = {{255, 204, 255}};
    add_sheet(studio, RT_SLOT_NORMAL, image_texture(add_byte_image(studio, 1, 1, tilt)));
    studio_add_pass(studio, RT_CHANNEL_NORMAL);
    double length = sqrt(2.36);
    assert_near(value_at(studio, 0.3F, 0.6F, 3), 1 / length, 1e-5);
    assert_near(value_at(studio, 0.3F, 0.6F, 4), 0.6 / length, 1e-5);
    studio->scene.materials[0].normal_mode = RT_NORMAL_MAP_GREEN_UP;
    assert_near(value_at(studio, 0.3F, 0.6F, 4), -0.6 / length, 1e-5);
}

static void bump_maps_lean_away_from_the_rise(void **state)
{
    struct studio *studio = *state;
    add_sheet(studio, RT_SLOT_NORMAL, image_texture(add_corner_image(studio)));
    studio->scene.textures[0].strength = 0.05F;
    studio->scene.materials[0].normal_mode = RT_NORMAL_BUMP;
    studio_add_pass(studio, RT_CHANNEL_NORMAL);
    assert_near(value_at(studio, 0.2F, 0.3F, 3), -0.5 / sqrt(5.25), 1e-5);
    assert_near(value_at(studio, 0.2F, 0.3F, 4), -2 / sqrt(5.25), 1e-5);
}

static int permute(int cell)
{
    static const int table[] = {4, 10, 11, 15, 14, 5, 13, 1, 6, 9, 3, 7, 8, 2, 0, 12};
    return table[(cell < 0 ? -cell : cell) % 16];
}

static double fade(double offset)
{
    double t = fabs(offset);
    return 1 - 10 * pow(t, 3) + 15 * pow(t, 4) - 6 * pow(t, 5);
}

static double plain_noise(double x, double y, double z)
{
    static const int gradients[16][3] = {{1, 1, 0},  {-1, 1, 0},  {1, -1, 0}, {-1, -1, 0}, {1, 0, 1},  {-1, 0, 1},
                                         {1, 0, -1}, {-1, 0, -1}, {0, 1, 1},  {0, -1, 1},  {0, 1, -1}, {0, -1, -1},
                                         {1, 1, 0},  {-1, 1, 0},  {0, -1, 1}, {0, -1, -1}};
    double sum = 0;
    for (int corner = 0; corner < 8; corner++) {
        int i = (int)floor(x) + (corner & 1), j = (int)floor(y) + (corner >> 1 & 1), k = (int)floor(z) + (corner >> 2);
        const int *g = gradients[permute(i + permute(j + permute(k)))];
        sum += fade(x - i) * fade(y - j) * fade(z - k) * (g[0] * (x - i) + g[1] * (y - j) + g[2] * (z - k));
    }
    return sum;
}

static void noise_matches_its_definition(void **state)
{
    struct studio *studio = *state;
    struct rt_texture noise = {.kind = RT_TEXTURE_PERLIN, .scale = 3, .octave_count = 2};
    add_plane(studio, with_texture(studio, RT_SLOT_UNLIT, noise), rt_vec3(0, 0, -0.9F), rt_vec3(0, 0, 1));
    for (int step = -20; step < 20; step++) {
        float x = (float)step * 0.37F, y = 1 - (float)step * 0.23F;
        double sum = plain_noise(3 * x, 3 * y, -2.7) + plain_noise(6 * x, 6 * y, -5.4) / 2;
        studio->scene.textures[0].noise_is_absolute = step & 1;
        assert_near(value_at(studio, x, y, 0), step & 1 ? fabs(sum) : (sum + 1) / 2, 1e-4);
    }
}

static void checkerboard_cells_are_cut_towards_zero(void **state)
{
    struct studio *studio = *state;
    struct rt_texture board = {.kind = RT_TEXTURE_CHECKERBOARD, .scale = 2, .black = GREY(3), .white = GREY(7)};
    add_plane(studio, with_texture(studio, RT_SLOT_UNLIT, board), GREY(0), rt_vec3(0, 0, 1));
    assert_near(value_at(studio, -0.4F, 0.4F, 0), 7, 0);
    assert_near(value_at(studio, -0.6F, 0.4F, 0), 3, 0);
    assert_near(value_at(studio, 0.6F, 0.6F, 0), 7, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        studio_test(images_are_filtered_and_wrapped),
        studio_test(curves_are_undone_after_the_normalizer),
        studio_test(diffuse_textures_replace_blend_or_multiply),
        studio_test(a_sphere_has_the_top_row_at_its_north_pole),
        studio_test(a_background_texture_fills_the_frame),
        studio_test(a_pattern_can_be_the_background),
        studio_test(normal_maps_tilt_along_the_image),
        studio_test(bump_maps_lean_away_from_the_rise),
        studio_test(noise_matches_its_definition),
        studio_test(checkerboard_cells_are_cut_towards_zero),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
