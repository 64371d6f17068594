/* Opacity maps give the answers of their images, and spare most lookups. */
#include "common/base/memory.h"
#include "tests/unit/worker/render/kernel/sheets.h"
#include "worker/render/renderer.h"

enum { IMAGE_WIDTH = 37, IMAGE_HEIGHT = 50, SPOT_COUNT = 3000 };

static uint32_t next_random(uint32_t *seed)
{
    *seed = *seed * 1664525 + 1013904223;
    return *seed >> 8;
}

/* A disc that touches two sides, with a faint band across it. Its colours are the opposite of its alpha. */
static struct rt_texture *add_leaf(struct studio *studio)
{
    uint8_t texels[IMAGE_HEIGHT * IMAGE_WIDTH][4];
    for (int y = 0; y < IMAGE_HEIGHT; y++) {
        for (int x = 0; x < IMAGE_WIDTH; x++) {
            uint8_t *texel = texels[y * IMAGE_WIDTH + x];
            texel[3] = (x - 9) * (x - 9) + (y - 12) * (y - 12) > 500 ? 0 : y / 3 == 7 ? 128 : 255;
            texel[0] = texel[1] = texel[2] = 255 - texel[3];
        }
    }
    add_sheet(studio, RT_SLOT_ALPHA, model_texture(studio, add_byte_image(studio, IMAGE_WIDTH, IMAGE_HEIGHT, texels)));
    studio->scene.materials[0].alpha_mode = RT_ALPHA_MASK;
    studio->scene.materials[0].alpha_cutoff = 0.5F;
    return &studio->scene.textures[0];
}

/* Half of them lie on the very edge of a cell. */
static float random_weight(uint32_t *seed, float most)
{
    float weight = (float)next_random(seed) * 0x1p-24F * most, edge = floorf(weight * OPACITY_SIDE) / OPACITY_SIDE;
    uint32_t choice = next_random(seed) >> 22;
    return choice == 0 ? edge : choice == 1 ? nextafterf(edge, 0) : weight;
}

/* Fails if a map and its image differ. Returns the share of the spots that a map decided. */
static double share_decided(const struct studio *studio)
{
    struct rt_error err;
    struct rt_pool *pool = rt_pool_new(1, &err);
    struct renderer *renderer = renderer_new(pool, RENDER_ISA_PORTABLE, &err);
    struct render_scene *scene = render_scene_new(renderer, &studio->scene, NULL);
    coverage_function *coverage_at = renderer->kernel->coverage_at;
    struct opacity without_maps = {.stage = &scene->stage};
    uint32_t seed = 1, decided_count = 0;
    for (int index = 0; index < SPOT_COUNT; index++) {
        struct surface_spot spot = {.part = index % 2, .u = random_weight(&seed, 1)};
        spot.v = random_weight(&seed, 1 - spot.u);
        float expected = coverage_at(&without_maps, &spot);
        for (int ray = 0; ray <= CELL_ABSENT; ray++) {
            assert_near(coverage_at(&scene->opacity, &spot), expected, 0);
        }
        _Atomic uint8_t *cell = opacity_cell_at(&scene->opacity, &spot);
        decided_count += cell && *cell != CELL_MIXED;
    }
    render_scene_free(scene);
    renderer_free(renderer);
    rt_pool_free(pool);
    return (double)decided_count / SPOT_COUNT;
}

static void maps_agree_with_the_image_however_it_is_laid(void **state)
{
    struct studio *studio = *state;
    struct rt_texture *texture = add_leaf(studio);
    const enum rt_texture_wrap wraps[] = {RT_WRAP_CLAMP, RT_WRAP_REPEAT, RT_WRAP_MIRROR, RT_WRAP_COURSE};
    texture->uv_rotation = 0.4F;
    texture->uv_scale[0] = -2.1F;
    texture->uv_scale[1] = 1.3F;
    texture->uv_offset[0] = 0.7F;
    for (int way = 0; way < 32; way++) {
        texture->wrap = wraps[way & 3];
        texture->wrap_v = wraps[(way + 1) & 3];
        texture->filter = way & 4 ? RT_FILTER_NEAREST : RT_FILTER_BILINEAR;
        texture->is_transformed = way & 8;
        studio->scene.materials[0].alpha_mode = way & 16 ? RT_ALPHA_BLEND : RT_ALPHA_MASK;
        assert_true(share_decided(studio) > 0.5);
    }
}

static void maps_follow_the_channel_and_the_factor(void **state)
{
    struct studio *studio = *state;
    struct rt_texture *texture = add_leaf(studio);
    texture->part = RT_PART_LUMINANCE;
    assert_true(share_decided(studio) > 0.7);
    texture->part = RT_PART_GREEN;
    texture->curve = RT_CURVE_SRGB;
    assert_true(share_decided(studio) > 0.7);
    studio->scene.materials[0].alpha = 0.6F;
    assert_true(share_decided(studio) > 0.7);
    studio->scene.materials[0].alpha_mode = RT_ALPHA_BLEND;
    assert_near(share_decided(studio), 0.35, 0.25);
}

static void what_a_map_cannot_know_is_left_to_the_image(void **state)
{
    struct studio *studio = *state;
    struct rt_texture *texture = add_leaf(studio);
    float(*tints)[4] = studio->scene.meshes[0]->tints = on_all_corners(0.2F, 0.5F, 0.2F, 1);
    assert_true(share_decided(studio) > 0.7);
    tints[2][3] = 0.2F;
    assert_near(share_decided(studio), 0, 0);
    tints[2][3] = 1;
    texture->is_transformed = true;
    texture->wrap = RT_WRAP_REPEAT;
    texture->uv_scale[0] = texture->uv_scale[1] = 1e30F;
    assert_near(share_decided(studio), 0, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        studio_test(maps_agree_with_the_image_however_it_is_laid),
        studio_test(maps_follow_the_channel_and_the_factor),
        studio_test(what_a_map_cannot_know_is_left_to_the_image),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
