#include "common/base/memory.h"
#include "common/export/parts.h"

#include <stdlib.h>
#include <string.h>

static const char *decal_mode(const struct rt_material *material, enum rt_texture_slot slot)
{
    static const char *const diffuse[] = {
        [RT_DIFFUSE_REPLACE] = "replace_kd", [RT_DIFFUSE_BLEND] = "blend_kd", [RT_DIFFUSE_MULTIPLY] = "multiply_kd"};
    static const char *const normal[] = {[RT_NORMAL_MAP_GREEN_DOWN] = "replace_normal",
                                         [RT_NORMAL_MAP_GREEN_UP] = "replace_normal_green_up",
                                         [RT_NORMAL_BUMP] = "bump_normal"};
    const char *const modes[RT_SLOT_COUNT] = {[RT_SLOT_DIFFUSE] = diffuse[material->diffuse_mode],
                                              [RT_SLOT_SPECULAR] = "replace_ks",
                                              [RT_SLOT_UNLIT] = "replace_all",
                                              [RT_SLOT_NORMAL] = normal[material->normal_mode],
                                              [RT_SLOT_EMISSION] = "multiply_emission",
                                              [RT_SLOT_ROUGHNESS] = "metal_roughness",
                                              [RT_SLOT_METALLIC] = "metal_roughness"};
    return modes[slot];
}

/* For each texture, what it is used for, or NULL. No reader uses one texture for two purposes. */
static const char **find_decal_modes(const struct rt_scene *scene)
{
    const char **modes = rt_alloc(scene->texture_count, sizeof *modes);
    for (uint32_t index = 0; index < scene->material_count; index++) {
        const struct rt_material *material = &scene->materials[index];
        for (enum rt_texture_slot slot = 0; slot < RT_SLOT_COUNT; slot++) {
            if (material->textures[slot] != RT_NONE) {
                modes[material->textures[slot]] = decal_mode(material, slot);
            }
        }
    }
    if (scene->settings.background_texture != RT_NONE) {
        modes[scene->settings.background_texture] = "replace_background";
    }
    return modes;
}

static void export_texture(struct layout *json, const struct rt_texture *texture, const char *mode)
{
    static const char *const kinds[] = {
        [RT_TEXTURE_IMAGE] = "image", [RT_TEXTURE_PERLIN] = "perlin", [RT_TEXTURE_CHECKERBOARD] = "checkerboard"};
    static const char *const filters[] = {[RT_FILTER_BILINEAR] = "bilinear"};
    static const char *const wraps[] = {
        [RT_WRAP_REPEAT] = "repeat", [RT_WRAP_CLAMP] = "clamp", [RT_WRAP_MIRROR] = "mirror"};
    static const char *const curves[] = {[RT_CURVE_GAMMA_22] = "true", [RT_CURVE_SRGB] = "sRGB"};
    static const char *const conversions[] = {"linear", "absval"};
    layout_text(json, "_type", kinds[texture->kind]);
    layout_text(json, "DecalMode", mode);
    layout_choice(json, "_degamma", texture->curve, curves);
    layout_float_unless(json, strcmp(mode, "bump_normal") == 0 ? "BumpFactor" : "NormalStrength", texture->strength, 1);
    if (texture->kind == RT_TEXTURE_IMAGE) {
        export_id(json, "ImageId", texture->image_index);
        layout_choice(json, "Interpolation", texture->filter, filters);
        layout_choice(json, "Wrap", texture->wrap, wraps);
        layout_float_unless(json, "Normalizer", texture->normalizer, 255);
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

static bool export_images(struct exporter *exporter, struct rt_error *err)
{
    struct layout *json = &exporter->json;
    bool ok = true;
    layout_open(json, "Images", LAYOUT_BLOCK);
    layout_open(json, "Image", LAYOUT_LIST);
    for (uint32_t index = 0; ok && index < exporter->scene->image_count; index++) {
        layout_open(json, NULL, LAYOUT_RECORD);
        export_id(json, "_id", index);
        ok = export_image_file(exporter, "_data", index, err);
        layout_close(json);
    }
    layout_close(json);
    layout_close(json);
    return ok;
}

bool export_textures(struct exporter *exporter, struct rt_error *err)
{
    const struct rt_scene *scene = exporter->scene;
    struct layout *json = &exporter->json;
    const char **modes = find_decal_modes(scene);
    layout_open(json, "Textures", LAYOUT_BLOCK);
    bool ok = export_images(exporter, err);
    layout_open(json, "TextureMap", LAYOUT_LIST);
    for (uint32_t index = 0; index < scene->texture_count; index++) {
        if (modes[index]) {
            layout_open(json, NULL, LAYOUT_RECORD);
            export_id(json, "_id", index);
            export_texture(json, &scene->textures[index], modes[index]);
            layout_close(json);
        }
    }
    layout_close(json);
    layout_close(json);
    free(modes);
    return ok;
}
