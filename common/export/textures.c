#include "common/base/memory.h"
#include "common/export/parts.h"

#include <stdlib.h>

/* A set of UDIM tiles is one Image, whose id comes after those of the scene's images. */
static uint32_t image_of(const struct rt_scene *scene, uint32_t texture_index)
{
    const struct rt_texture *texture = &scene->textures[texture_index];
    return texture->udim_tile ? scene->image_count + texture_index : texture->image_index;
}

static void export_image_keys(struct layout *json, const struct rt_scene *scene, uint32_t index)
{
    static const char *const filters[] = {
        [RT_FILTER_NEAREST] = "nearest", [RT_FILTER_BILINEAR] = "bilinear", [RT_FILTER_MIPMAP] = "mipmap"};
    const struct rt_texture *texture = &scene->textures[index];
    export_id(json, "ImageId", image_of(scene, index));
    layout_text(json, "Interpolation", filters[texture->filter]);
    layout_text(json, "Wrap", TEXTURE_WRAPS[texture->wrap]);
    if (texture->wrap_v != texture->wrap) {
        layout_text(json, "WrapV", TEXTURE_WRAPS[texture->wrap_v]);
    }
    /* The reader counts 16-bit texels to 255 too. */
    bool is_deep = scene->images[texture->image_index]->format == RT_TEXELS_RGBA16;
    layout_float(json, "Normalizer", is_deep ? texture->normalizer / 257 : texture->normalizer);
    layout_count_unless(json, "UvSet", texture->uv_set, 0);
    if (texture->is_transformed) {
        layout_floats(json, "UvScale", texture->uv_scale, 2);
        layout_angle_unless_zero(json, "UvRotation", texture->uv_rotation);
        layout_floats(json, "UvOffset", texture->uv_offset, 2);
    }
}

static void export_texture(struct layout *json, const struct rt_scene *scene, uint32_t index)
{
    static const char *const kinds[] = {
        [RT_TEXTURE_IMAGE] = "image", [RT_TEXTURE_PERLIN] = "perlin", [RT_TEXTURE_CHECKERBOARD] = "checkerboard"};
    static const char *const curves[] = {[RT_CURVE_GAMMA_22] = "true", [RT_CURVE_SRGB] = "sRGB"};
    static const char *const conversions[] = {"linear", "absval"};
    const struct rt_texture *texture = &scene->textures[index];
    layout_text(json, "_type", kinds[texture->kind]);
    if (index == scene->settings.background_texture) {
        layout_text(json, "DecalMode", "replace_background");
    }
    layout_choice(json, "_degamma", texture->curve, curves);
    layout_choice(json, "Part", texture->part, TEXTURE_PARTS);
    layout_float_unless(json, "Strength", texture->strength, 1);
    if (texture->kind == RT_TEXTURE_IMAGE) {
        export_image_keys(json, scene, index);
    } else if (texture->kind == RT_TEXTURE_PERLIN) {
        layout_float(json, "NoiseScale", texture->scale);
        layout_choice(json, "NoiseConversion", texture->noise_is_absolute != 0, conversions);
        layout_count_unless(json, "NumOctaves", texture->octave_count, 1);
    } else {
        layout_float(json, "Scale", texture->scale);
        layout_float_unless(json, "Offset", texture->checker_offset, 0);
        layout_vector(json, "BlackColor", texture->black);
        layout_vector(json, "WhiteColor", texture->white);
    }
}

/* By the numbers of image_of. */
static bool *find_used_images(const struct rt_scene *scene, const bool *is_later_tile)
{
    bool *is_used = rt_alloc((size_t)scene->image_count + scene->texture_count, sizeof *is_used);
    for (uint32_t index = 0; index < scene->texture_count; index++) {
        if (scene->textures[index].kind == RT_TEXTURE_IMAGE && !is_later_tile[index]) {
            is_used[image_of(scene, index)] = true;
        }
    }
    for (uint32_t index = 0; index < scene->light_count; index++) {
        const struct rt_light *light = &scene->lights[index];
        if (light->kind == RT_LIGHT_ENVIRONMENT && light->image_index != RT_NONE) {
            is_used[light->image_index] = true;
        }
    }
    return is_used;
}

static bool export_images(struct exporter *exporter, const bool *is_later_tile, struct rt_error *err)
{
    const struct rt_scene *scene = exporter->scene;
    struct layout *json = &exporter->json;
    bool ok = true, *is_used = find_used_images(scene, is_later_tile);
    layout_open(json, "Images", LAYOUT_BLOCK);
    layout_open(json, "Image", LAYOUT_LIST);
    for (uint32_t index = 0; ok && index < scene->image_count + scene->texture_count; index++) {
        if (is_used[index]) {
            layout_open(json, NULL, LAYOUT_RECORD);
            export_id(json, "_id", index);
            ok = index < scene->image_count ? export_image_file(exporter, index, err)
                                            : export_tile_files(exporter, index - scene->image_count, err);
            layout_close(json);
        }
    }
    layout_close(json);
    layout_close(json);
    free(is_used);
    return ok;
}

bool export_textures(struct exporter *exporter, struct rt_error *err)
{
    const struct rt_scene *scene = exporter->scene;
    struct layout *json = &exporter->json;
    bool *is_later_tile = rt_alloc(scene->texture_count, sizeof *is_later_tile);
    for (uint32_t index = 0; index < scene->texture_count; index++) {
        is_later_tile[scene->textures[index].next_tile] |= scene->textures[index].next_tile != 0;
    }
    layout_open(json, "Textures", LAYOUT_BLOCK);
    bool ok = export_images(exporter, is_later_tile, err);
    layout_open(json, "TextureMap", LAYOUT_LIST);
    for (uint32_t index = 0; index < scene->texture_count; index++) {
        if (!is_later_tile[index]) {
            layout_open(json, NULL, LAYOUT_RECORD);
            export_id(json, "_id", index);
            export_texture(json, scene, index);
            layout_close(json);
        }
    }
    layout_close(json);
    layout_close(json);
    free(is_later_tile);
    return ok;
}
