/* The textures of models: formats, coordinates, levels, and what each slot does. */
#include "common/base/memory.h"
#include "tests/unit/worker/render/kernel/sheets.h"
#include "worker/render/renderer.h"

#include <stdlib.h>

static struct rt_texture *show(struct studio *studio, uint32_t image_index)
{
    add_sheet(studio, RT_SLOT_UNLIT, model_texture(studio, image_index));
    return &studio->scene.textures[0];
}

static void every_format_is_decoded_before_it_is_filtered(void **state)
{
    struct studio *studio = *state;
    struct rt_texture *texture = show(studio, add_byte_image(studio, 2, 1, (uint8_t[][4]){{0}, {255}}));
    texture->curve = RT_CURVE_SRGB;
    assert_near(value_at(studio, 0.5F, 0.5F, 0), 0.5, 1e-5);
    *texture = model_texture(studio, add_image_of(studio, RT_TEXELS_RGBA16, 2, 1, (uint16_t[][4]){{1}, {32768}}));
    assert_near(value_at(studio, 0.1F, 0.5F, 0), 1.0 / 65535, 1e-10);
    texture->curve = RT_CURVE_SRGB;
    assert_near(value_at(studio, 0.5F, 0.5F, 0), 0.214048 / 2, 1e-5);
    *texture = model_texture(studio, add_image_of(studio, RT_TEXELS_RGBA_FLOAT, 2, 1, (float[][4]){{0, 1}, {0, 9}}));
    assert_near(value_at(studio, 0.5F, 0.5F, 1), 5, 1e-4);
    *texture = model_texture(studio, add_image_of(studio, RT_TEXELS_RGB_FLOAT, 1, 2, (float[][3]){{0}, {0, 0, 9}}));
    assert_near(value_at(studio, 0.5F, 0.5F, 2), 4.5, 1e-4);
}

static void a_texture_has_its_own_set_transform_and_wraps(void **state)
{
    struct studio *studio = *state;
    struct rt_texture *texture = show(studio, add_corner_image(studio));
    texture->normalizer = 1;
    texture->filter = RT_FILTER_NEAREST;
    float(*uvs)[2] = studio->scene.meshes[0]->uvs[3] = rt_alloc(4, sizeof *uvs);
    for (int corner = 0; corner < 4; corner++) {
        uvs[corner][0] = uvs[corner][1] = 1.25F;
    }
    texture->uv_set = 3;
    assert_near(value_at(studio, 0.1F, 0.2F, 0), 100, 0);
    texture->wrap = RT_WRAP_REPEAT;
    assert_near(value_at(studio, 0.1F, 0.2F, 0), 50, 0);
    texture->uv_set = 2;
    assert_near(value_at(studio, 0.9F, 0.9F, 0), 10, 0);

    /* A quarter turn takes (u, v) to (v, -u). */
    texture->uv_set = 0;
    texture->is_transformed = true;
    texture->uv_rotation = 1.5707963F;
    texture->uv_scale[0] = texture->uv_offset[1] = 1;
    texture->uv_scale[1] = 2;
    assert_near(value_at(studio, 0.1F, 0.2F, 0), 50, 0);
    assert_near(value_at(studio, 0.9F, 0.3F, 0), 20, 0);
}

static void tiles_of_a_set_lie_by_their_numbers(void **state)
{
    struct studio *studio = *state;
    show(studio, add_corner_image(studio));
    struct rt_texture tile = model_texture(studio, 0);
    tile.is_transformed = true;
    tile.uv_scale[0] = tile.uv_scale[1] = 2;
    tile.uv_offset[1] = -1;
    tile.udim_tile = 1001;
    tile.normalizer = 1;
    tile.next_tile = 1;
    studio->scene.textures[0] = tile;
    tile.udim_tile = 1012;
    tile.normalizer = 10;
    tile.next_tile = 0;
    rt_scene_add_texture(&studio->scene, &tile);
    assert_near(value_at(studio, 0.45F, 0.55F, 0), 20, 1e-5);
    assert_near(value_at(studio, 0.55F, 0.45F, 0), 5, 1e-5);
}

/* Squares of one texel, black and absent or white and present. */
static uint32_t add_fine_checks(struct studio *studio, uint32_t side)
{
    uint8_t(*texels)[4] = rt_alloc((size_t)side * side, sizeof *texels);
    for (uint32_t index = 0; index < side * side; index++) {
        memset(texels[index], (index / side + index % side) % 2 ? 255 : 0, sizeof *texels);
    }
    uint32_t image_index = add_byte_image(studio, side, side, texels);
    free(texels);
    return image_index;
}

static void distant_textures_are_averaged_in_linear_light(void **state)
{
    for (uint32_t side = 63; side <= 64; side++) {
        studio_close(state);
        studio_open(state);
        struct studio *studio = *state;
        struct rt_texture *texture = show(studio, add_fine_checks(studio, side));
        texture->filter = RT_FILTER_MIPMAP;
        texture->curve = RT_CURVE_SRGB;
        float texel_centre = 20.5F / (float)side;
        assert_near(value_at(studio, texel_centre, texel_centre, 0), 0, 1e-3);
        studio_aim(studio, rt_vec3(texel_centre, texel_centre, 5), rt_vec3(texel_centre, texel_centre, 0), 0.02F);
        assert_near(studio_mean(studio), 0.5, 0.005);
    }
}

static void more_samples_sharpen_a_texture(void **state)
{
    struct studio *studio = *state;
    uint8_t stripe[64][64][4] = {0};
    for (int row = 0; row < 64; row++) {
        memset(stripe[row][32], 255, 8 * sizeof **stripe);
    }
    show(studio, add_image_of(studio, RT_TEXELS_RGBA8, 64, 64, stripe))->filter = RT_FILTER_MIPMAP;
    /* The pixel is just the stripe. At level 3 its mean would be 0.75, and the finest gives 1 - 1 / 32. */
    studio_aim(studio, rt_vec3(36.0F / 64, 0.5F, 5), rt_vec3(36.0F / 64, 0.5F, 0), 0.0125F);
    studio->camera.sampling.count = 256;
    assert_near(studio_mean(studio), 31.0 / 32, 0.002);
}

static void absent_texels_do_not_darken_a_distant_leaf(void **state)
{
    struct studio *studio = *state;
    struct rt_texture texture = model_texture(studio, add_fine_checks(studio, 64));
    texture.filter = RT_FILTER_MIPMAP;
    struct rt_material leaf = with_texture(studio, RT_SLOT_DIFFUSE, texture);
    leaf.textures[RT_SLOT_ALPHA] = 0;
    leaf.alpha_mode = RT_ALPHA_MASK;
    leaf.alpha_cutoff = 0.5F;
    add_sheet_of(studio, leaf);
    add_light(studio, RT_LIGHT_DIRECTIONAL, GREY(0), 1);
    studio_aim(studio, rt_vec3(20.5F / 64, 21.5F / 64, 5), rt_vec3(20.5F / 64, 21.5F / 64, 0), 0.02F);
    assert_near(studio_mean(studio), 1, 1e-5);
}

static void scenes_share_the_levels_of_an_image(void **state)
{
    struct studio *studio = *state;
    show(studio, add_fine_checks(studio, 8))->filter = RT_FILTER_MIPMAP;
    struct rt_error err;
    struct renderer *renderer = renderer_new(NULL, RENDER_ISA_AUTO, &err);
    struct render_scene *first = render_scene_new(renderer, &studio->scene, NULL);
    struct render_scene *second = render_scene_new(renderer, &studio->scene, NULL);
    const uint8_t *level = second->stage.texturing.textures[0].map.levels[3];
    assert_ptr_equal(level, first->stage.texturing.textures[0].map.levels[3]);
    render_scene_free(first);
    assert_memory_equal(level, ((uint8_t[]){128, 128, 128, 128}), 4);
    render_scene_free(second);
    assert_int_equal(renderer->derived.entries.count, 0);
    renderer_free(renderer);
}

static struct rt_material with_every_layer(void)
{
    struct rt_material material = rt_material_layered();
    material.roughness = material.metallic = 0.5F;
    material.emission = GREY(0.1F);
    material.layers = (struct rt_layers){.specular_weight = 1,
                                         .specular_tint = GREY(1),
                                         .transmission = 0.5F,
                                         .coat = 1,
                                         .coat_roughness = 0.6F,
                                         .sheen = GREY(0.5F),
                                         .sheen_roughness = 0.8F,
                                         .anisotropy = 0.8F,
                                         .iridescence = 1,
                                         .film_index = 1.3F,
                                         .film_max_nm = 400,
                                         .translucency = 0.5F,
                                         .translucency_tint = GREY(1)};
    return material;
}

#define SLOT(slot, member, factor)                                                                                     \
    {                                                                                                                  \
        RT_SLOT_##slot, offsetof(struct rt_material, member), factor                                                   \
    }

/* Only the red of the picture is compared, so a colour's factor is the texel's red. */
static void an_even_texture_acts_as_a_factor_in_every_slot(void **state)
{
    static const struct {
        enum rt_texture_slot slot;
        uint32_t offset;
        float factor;
    } slots[] = {
        SLOT(DIFFUSE, diffuse, 0.75F),
        SLOT(EMISSION, emission, 0.75F),
        SLOT(ROUGHNESS, roughness, 0.5F),
        SLOT(METALLIC, metallic, 0.25F),
        SLOT(SPECULAR_WEIGHT, layers.specular_weight, 0.125F),
        SLOT(SPECULAR_TINT, layers.specular_tint, 0.75F),
        SLOT(TRANSMISSION, layers.transmission, 0.75F),
        SLOT(COAT, layers.coat, 0.75F),
        SLOT(COAT_ROUGHNESS, layers.coat_roughness, 0.5F),
        SLOT(SHEEN, layers.sheen, 0.75F),
        SLOT(SHEEN_ROUGHNESS, layers.sheen_roughness, 0.125F),
        SLOT(ANISOTROPY, layers.anisotropy, 0.25F),
        SLOT(IRIDESCENCE, layers.iridescence, 0.75F),
        SLOT(FILM_THICKNESS, layers.film_max_nm, 0.5F),
        SLOT(TRANSLUCENCY, layers.translucency, 0.125F),
        SLOT(TRANSLUCENCY_TINT, layers.translucency_tint, 0.75F),
    };
    struct studio *studio = *state;
    struct rt_texture even =
        model_texture(studio, add_image_of(studio, RT_TEXELS_RGBA_FLOAT, 1, 1, (float[]){0.75F, 0.5F, 0.25F, 0.125F}));
    rt_scene_add_texture(&studio->scene, &even);
    add_sheet_of(studio, with_every_layer())->flags = RT_OBJECT_TWO_SIDED;
    add_light(studio, RT_LIGHT_POINT, rt_vec3(2, 1, 2), 10);
    add_light(studio, RT_LIGHT_POINT, rt_vec3(1, 2, -2), 10);
    studio->camera.transport.depth_max = 0;
    struct rt_material *material = &studio->scene.materials[0];
    double plain = value_at(studio, 0.3F, 0.6F, 0);
    for (size_t index = 0; index < RT_COUNT_OF(slots); index++) {
        *material = with_every_layer();
        material->textures[slots[index].slot] = 0;
        double textured = value_at(studio, 0.3F, 0.6F, 0);
        *material = with_every_layer();
        float *value = (float *)((char *)material + slots[index].offset);
        value[0] *= slots[index].factor;
        if (slots[index].slot == RT_SLOT_SPECULAR_TINT || slots[index].slot == RT_SLOT_SHEEN) {
            value[1] *= 0.5F;
            value[2] *= 0.25F;
        }
        assert_near(textured, value_at(studio, 0.3F, 0.6F, 0), 1e-6);
        assert_true(fabs(textured - plain) > 1e-5);
    }
}

static void vertex_tints_are_linear(void **state)
{
    struct studio *studio = *state;
    add_sheet_of(studio, matte(0.5F));
    float(*tints)[4] = studio->scene.meshes[0]->tints = on_all_corners(1, 1, 1, 1);
    tints[0][0] = tints[3][0] = 0;
    add_light(studio, RT_LIGHT_DIRECTIONAL, GREY(0), 1);
    assert_near(value_at(studio, 0.3F, 0.6F, 0), 0.15, 1e-5);
}

/* A leaf over a glowing floor: what shows of the floor. */
static void alpha_is_the_product_of_material_texture_and_tint(void **state)
{
    struct studio *studio = *state;
    struct rt_texture texture =
        model_texture(studio, add_byte_image(studio, 2, 1, (uint8_t[][4]){{51, 0, 0, 204}, {0}}));
    add_sheet(studio, RT_SLOT_ALPHA, texture);
    add_plane(studio, glowing(1), rt_vec3(0, 0, -1), rt_vec3(0, 0, 1));
    studio->scene.meshes[0]->tints = on_all_corners(1, 1, 1, 0.75F);
    struct rt_material *leaf = &studio->scene.materials[0];
    leaf->diffuse = GREY(0);
    leaf->alpha = 0.5F;
    studio->camera.sampling.count = 16384;
    assert_near(value_at(studio, 0.1F, 0.6F, 0), 0, 0);
    leaf->alpha_mode = RT_ALPHA_BLEND;
    assert_near(value_at(studio, 0.1F, 0.6F, 0), 0.7, 0.012);
    assert_near(value_at(studio, 0.5F, 0.6F, 0), 0.85, 0.012);
    studio->scene.textures[0].part = RT_PART_RED;
    assert_near(value_at(studio, 0.1F, 0.6F, 0), 0.925, 0.012);
    studio->scene.textures[0].part = RT_PART_OF_SLOT;
    leaf->alpha_mode = RT_ALPHA_MASK;
    leaf->alpha_cutoff = 0.15F;
    assert_near(value_at(studio, 0.49F, 0.6F, 0), 0, 0);
    assert_near(value_at(studio, 0.51F, 0.6F, 0), 1, 0);
}

static void a_pattern_or_an_image_cuts_any_shape_and_its_shadow(void **state)
{
    struct studio *studio = *state;
    struct rt_texture board = {.kind = RT_TEXTURE_CHECKERBOARD, .scale = 2, .white = GREY(1)};
    struct rt_material cut = with_texture(studio, RT_SLOT_ALPHA, board);
    cut.alpha_mode = RT_ALPHA_MASK;
    cut.alpha_cutoff = 0.5F;
    add_sheet_of(studio, cut);
    add_plane(studio, matte(1), rt_vec3(0, 0, -2), rt_vec3(0, 0, 1));
    add_light(studio, RT_LIGHT_DIRECTIONAL, GREY(0), 1);
    assert_near(value_at(studio, 0.2F, 0.3F, 0), 0.5, 1e-5);
    assert_near(value_at(studio, 0.7F, 0.3F, 0), 1, 1e-5);

    studio->scene.textures[0] =
        model_texture(studio, add_byte_image(studio, 1, 2, (uint8_t[][4]){{0}, {0, 0, 0, 255}}));
    add_sphere(studio, cut, rt_vec3(5, 0, 0), 1);
    assert_near(value_at(studio, 5, 0.6F, 0), 1, 1e-5);
    assert_near(value_at(studio, 5, -0.6F, 0), 0.4, 1e-4);
}

static void levels_tiles_and_alpha_give_the_same_bits_everywhere(void **state)
{
    struct studio *studio = *state;
    struct rt_texture texture = model_texture(studio, add_fine_checks(studio, 37));
    texture.filter = RT_FILTER_MIPMAP;
    texture.curve = RT_CURVE_SRGB;
    texture.wrap = RT_WRAP_MIRROR;
    texture.udim_tile = 1001;
    struct rt_material material = with_every_layer();
    rt_scene_add_texture(&studio->scene, &texture);
    for (int slot = RT_SLOT_NORMAL; slot < RT_SLOT_COUNT; slot++) {
        material.textures[slot] = 0;
    }
    material.alpha_mode = RT_ALPHA_BLEND;
    for (int index = 0; index < 30; index++) {
        float x = (float)(index % 6) - 3, z = -0.3F * (float)index;
        material.normal_mode = index % 4;
        add_quad(studio, material, rt_vec3(x, -1.5F, z), rt_vec3(1.5F, 0, 0.4F), rt_vec3(0, 3, -0.2F * x));
    }
    add_sphere(studio, material, rt_vec3(0, 0, 1), 0.7F);
    add_light(studio, RT_LIGHT_ENVIRONMENT, GREY(0), 1)->image_index = add_sunny_image(studio);
    studio_trace_paths(studio, RT_PATH_IMPORTANCE | RT_PATH_NEXT_EVENT | RT_PATH_MIS, 3, 3);
    studio_resize(studio, 24, 20);
    studio_aim(studio, rt_vec3(0, 0, 5), GREY(0), 0.4F);
    assert_same_everywhere(studio);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        studio_test(every_format_is_decoded_before_it_is_filtered),
        studio_test(a_texture_has_its_own_set_transform_and_wraps),
        studio_test(tiles_of_a_set_lie_by_their_numbers),
        studio_test(distant_textures_are_averaged_in_linear_light),
        studio_test(more_samples_sharpen_a_texture),
        studio_test(absent_texels_do_not_darken_a_distant_leaf),
        studio_test(scenes_share_the_levels_of_an_image),
        studio_test(an_even_texture_acts_as_a_factor_in_every_slot),
        studio_test(vertex_tints_are_linear),
        studio_test(alpha_is_the_product_of_material_texture_and_tint),
        studio_test(a_pattern_or_an_image_cuts_any_shape_and_its_shadow),
        studio_test(levels_tiles_and_alpha_give_the_same_bits_everywhere),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
