#include "tests/unit/worker/render/kernel/sheets.h"

#include "common/base/memory.h"

#include <stdlib.h>

uint32_t add_corner_image(struct studio *studio)
{
    static const uint8_t corners[][4] = {{10, 10, 10}, {20, 20, 20}, {50, 50, 50}, {100, 100, 100}};
    return add_byte_image(studio, 2, 2, corners);
}

uint32_t add_image_of(struct studio *studio, enum rt_texel_format format, uint32_t width, uint32_t height,
                      const void *texels)
{
    struct rt_image *image = rt_image_new();
    image->width = width;
    image->height = height;
    image->format = format;
    image->texels = memcpy(rt_alloc(rt_image_bytes(image), 1), texels, rt_image_bytes(image));
    return rt_scene_add_image(&studio->scene, image);
}

struct rt_texture image_texture(uint32_t image_index)
{
    return (struct rt_texture){.image_index = image_index, .normalizer = 1, .strength = 1};
}

struct rt_texture model_texture(const struct studio *studio, uint32_t image_index)
{
    uint32_t format = studio->scene.images[image_index]->format;
    struct rt_texture texture = image_texture(image_index);
    texture.filter = RT_FILTER_BILINEAR;
    texture.wrap = texture.wrap_v = RT_WRAP_CLAMP;
    texture.normalizer = format == RT_TEXELS_RGBA8 ? 255 : format == RT_TEXELS_RGBA16 ? 65535 : 1;
    return texture;
}

struct rt_material with_texture(struct studio *studio, enum rt_texture_slot slot, struct rt_texture texture)
{
    struct rt_material material = matte(0.5F);
    material.textures[slot] = rt_scene_add_texture(&studio->scene, &texture);
    return material;
}

struct rt_object *add_sheet_of(struct studio *studio, struct rt_material material)
{
    return add_quad(studio, material, GREY(0), rt_vec3(1, 0, 0), rt_vec3(0, 1, 0));
}

struct rt_object *add_sheet(struct studio *studio, enum rt_texture_slot slot, struct rt_texture texture)
{
    return add_sheet_of(studio, with_texture(studio, slot, texture));
}

float (*on_all_corners(float x, float y, float z, float w))[4]
{
    float(*values)[4] = rt_alloc(4, sizeof *values);
    for (int corner = 0; corner < 4; corner++) {
        memcpy(values[corner], (float[]){x, y, z, w}, sizeof *values);
    }
    return values;
}

double value_at(struct studio *studio, float x, float y, uint32_t plane)
{
    studio_aim(studio, rt_vec3(x, y, 5), rt_vec3(x, y, 0), 1e-6F);
    return studio_mean_of(studio, plane);
}

void assert_same_everywhere(const struct studio *studio)
{
    static const struct render_setup setups[] = {
        {RENDER_ISA_PORTABLE, 2, 7}, {RENDER_ISA_AVX2, 1, 1}, {RENDER_ISA_AVX512, 2, 5}};
    picture expected = studio_render(studio);
    size_t count = rt_tile_value_count(expected.rect, expected.channels), varied = 0;
    for (size_t index = 1; index < count; index++) {
        assert_true(isfinite(expected.values[index]));
        varied += expected.values[index] != expected.values[index - 1];
    }
    assert_true(varied > count / 8);
    for (size_t index = 0; index < RT_COUNT_OF(setups); index++) {
        if (render_isa_available(setups[index].isa)) {
            picture actual = studio_render_with(studio, setups[index]);
            assert_true(memcmp((void *)actual.values, (void *)expected.values, count * sizeof(float)) == 0);
            free(actual.values);
        }
    }
    free(expected.values);
}
