#include "common/import/course/course.h"

#include "common/base/memory.h"
#include "common/codecs/decode.h"
#include "common/import/assets/path.h"
#include "common/import/text/number.h"

#include <stdlib.h>
#include <string.h>

enum decal_mode {
    REPLACE_KD,
    BLEND_KD,
    MULTIPLY_KD,
    REPLACE_KS,
    REPLACE_ALL,
    REPLACE_NORMAL,
    REPLACE_NORMAL_GREEN_UP,
    BUMP_NORMAL,
    MULTIPLY_EMISSION,
    METAL_ROUGHNESS,
    REPLACE_BACKGROUND,
};

static const char *const DECAL_WORDS[] = {
    [REPLACE_KD] = "replace_kd",
    [BLEND_KD] = "blend_kd",
    [MULTIPLY_KD] = "multiply_kd",
    [REPLACE_KS] = "replace_ks",
    [REPLACE_ALL] = "replace_all",
    [REPLACE_NORMAL] = "replace_normal",
    [REPLACE_NORMAL_GREEN_UP] = "replace_normal_green_up",
    [BUMP_NORMAL] = "bump_normal",
    [MULTIPLY_EMISSION] = "multiply_emission",
    [METAL_ROUGHNESS] = "metal_roughness",
    [REPLACE_BACKGROUND] = "replace_background",
    NULL,
};

static const struct {
    enum rt_texture_slot slot;
    uint32_t mode; /* of the diffuse or the normal slot */
} DECALS[REPLACE_BACKGROUND] = {
    [REPLACE_KD] = {RT_SLOT_DIFFUSE, RT_DIFFUSE_REPLACE},
    [BLEND_KD] = {RT_SLOT_DIFFUSE, RT_DIFFUSE_BLEND},
    [MULTIPLY_KD] = {RT_SLOT_DIFFUSE, RT_DIFFUSE_MULTIPLY},
    [REPLACE_KS] = {RT_SLOT_SPECULAR, 0},
    [REPLACE_ALL] = {RT_SLOT_UNLIT, 0},
    [REPLACE_NORMAL] = {RT_SLOT_NORMAL, RT_NORMAL_MAP_GREEN_DOWN},
    [REPLACE_NORMAL_GREEN_UP] = {RT_SLOT_NORMAL, RT_NORMAL_MAP_GREEN_UP},
    [BUMP_NORMAL] = {RT_SLOT_NORMAL, RT_NORMAL_BUMP},
    [MULTIPLY_EMISSION] = {RT_SLOT_EMISSION, 0},
    [METAL_ROUGHNESS] = {RT_SLOT_ROUGHNESS, 0},
};

uint32_t textures_use_image(struct course *course, const struct element *id)
{
    uint32_t index = read_reference(&course->reading, id, &course->textures.image_ids);
    if (index == RT_NONE) {
        return RT_NONE;
    }
    struct image_entry *entry = &course->textures.images[index];
    if (entry->scene_index == RT_NONE) {
        entry->scene_index = rt_scene_add_image(course->scene, NULL);
    }
    return entry->scene_index;
}

static void read_image_keys(struct reading *reading, const struct element *element, struct rt_texture *texture)
{
    static const char *const FILTERS[] = {"nearest", "bilinear", "trilinear", NULL};
    static const char *const WRAPS[] = {[RT_WRAP_COURSE] = "course",
                                        [RT_WRAP_REPEAT] = "repeat",
                                        [RT_WRAP_CLAMP] = "clamp",
                                        [RT_WRAP_MIRROR] = "mirror",
                                        NULL};
    static const char *const CURVES[] = {
        [RT_CURVE_LINEAR] = "false", [RT_CURVE_GAMMA_22] = "true", [RT_CURVE_SRGB] = "sRGB", NULL};
    texture->filter =
        read_choice(reading, element_find(element, "Interpolation"), FILTERS) ? RT_FILTER_BILINEAR : RT_FILTER_NEAREST;
    texture->wrap = texture->wrap_v = read_choice(reading, element_find(element, "Wrap"), WRAPS);
    texture->curve = read_choice(reading, element_find(element, "_degamma"), CURVES);
    const struct element *normalizer = element_find(element, "Normalizer");
    texture->normalizer = read_float(reading, normalizer, 255);
    if (!isfinite(1 / texture->normalizer)) {
        reading_fail(reading, normalizer, "it divides the texels, so it cannot be %.40s", normalizer->text);
    }
}

static void read_pattern_keys(struct reading *reading, const struct element *element, struct rt_texture *texture)
{
    static const char *const CONVERSIONS[] = {"linear", "absval", NULL};
    float noise_scale = read_float(reading, element_find(element, "NoiseScale"), 1);
    float checker_scale = read_float(reading, element_find(element, "Scale"), 1);
    texture->scale = texture->kind == RT_TEXTURE_CHECKERBOARD ? checker_scale : noise_scale;
    texture->noise_is_absolute = read_choice(reading, element_find(element, "NoiseConversion"), CONVERSIONS);
    texture->octave_count = read_whole(reading, element_find(element, "NumOctaves"), 1, 1, RT_OCTAVES_MAX);
    texture->checker_offset = read_float(reading, element_find(element, "Offset"), 0);
    texture->black = read_vector(reading, element_find(element, "BlackColor"));
    const struct element *white = element_find(element, "WhiteColor");
    texture->white = white ? read_vector(reading, white) : rt_vec3(1, 1, 1);
}

static void read_map(struct course *course, const struct element *element)
{
    static const char *const KINDS[] = {
        [RT_TEXTURE_IMAGE] = "image", [RT_TEXTURE_PERLIN] = "perlin", [RT_TEXTURE_CHECKERBOARD] = "checkerboard", NULL};
    struct reading *reading = &course->reading;
    struct rt_texture texture = {.kind = read_choice(reading, need(reading, element, "_type"), KINDS)};
    enum decal_mode decal = read_choice(reading, need(reading, element, "DecalMode"), DECAL_WORDS);
    element_find(element, "ImageId");
    texture.image_index =
        texture.kind == RT_TEXTURE_IMAGE ? textures_use_image(course, need(reading, element, "ImageId")) : RT_NONE;
    read_image_keys(reading, element, &texture);
    read_pattern_keys(reading, element, &texture);
    float bump_factor = read_float(reading, element_find(element, "BumpFactor"), 1);
    float normal_strength = read_float(reading, element_find(element, "NormalStrength"), 1);
    texture.strength = decal == BUMP_NORMAL ? bump_factor : normal_strength;
    uint32_t index = rt_scene_add_texture(course->scene, &texture);
    course->textures.decal_modes[index] = decal;
    ids_add(&course->textures.map_ids, element, index);
    if (decal == REPLACE_BACKGROUND) {
        course->scene->settings.background_texture = index;
    }
}

void textures_read(struct course *course)
{
    struct reading *reading = &course->reading;
    struct textures *textures = &course->textures;
    const struct element *table = element_find(course->root, "Textures"), *images = element_find(table, "Images");
    size_t image_count = element_count(images, "Image"), map_count = element_count(table, "TextureMap");
    reading_within_limit(reading, table, RT_MAX(image_count, map_count), RT_TEXTURES_MAX, "textures");
    textures->image_ids.kind = "Image";
    textures->map_ids.kind = "TextureMap";
    textures->images = rt_alloc(image_count, sizeof *textures->images);
    textures->decal_modes = rt_alloc(map_count, sizeof *textures->decal_modes);
    struct rt_map by_path = {0};
    FOR_EACH_CHILD(element, images, "Image") {
        uint32_t *index = rt_map_entry(&by_path, element->text, element->length);
        if (*index == RT_NONE) {
            *index = (uint32_t)textures->image_count++;
            textures->images[*index] = (struct image_entry){element, RT_NONE};
        }
        ids_add(&textures->image_ids, element, *index);
    }
    rt_map_release(&by_path);
    FOR_EACH_CHILD(element, table, "TextureMap") {
        read_map(course, element);
    }
}

void textures_apply(struct course *course, const struct element *list, struct rt_material *material)
{
    for (const char *id = list ? list->text : ""; *id; id = rt_skip_blanks(rt_word_end(id))) {
        uint32_t index =
            ids_find(&course->reading, &course->textures.map_ids, list, id, (size_t)(rt_word_end(id) - id));
        if (index == RT_NONE) {
            return;
        }
        enum decal_mode decal = course->textures.decal_modes[index];
        if (decal != REPLACE_BACKGROUND) {
            enum rt_texture_slot slot = DECALS[decal].slot;
            material->textures[slot] = index;
            if (decal == METAL_ROUGHNESS) {
                material->textures[RT_SLOT_METALLIC] = index;
            }
            material->diffuse_mode = slot == RT_SLOT_DIFFUSE ? DECALS[decal].mode : material->diffuse_mode;
            material->normal_mode = slot == RT_SLOT_NORMAL ? DECALS[decal].mode : material->normal_mode;
        }
    }
}

enum { IMAGE_VARIANT = 0x100 };

struct image_load {
    const struct element *element;
    char *path;
    struct rt_image **image; /* its place in the scene */
    struct rt_error *err;    /* NULL unless it failed */
};

static void load_image(void *context, size_t index, unsigned thread_index)
{
    (void)thread_index;
    struct image_load *load = (struct image_load *)context + index;
    struct rt_error err;
    if (!*load->image && !(*load->image = rt_image_load(load->path, &err))) {
        load->err = memcpy(rt_alloc(1, sizeof err), &err, sizeof err);
    }
}

static bool plan_load(struct course *course, const struct image_entry *entry, struct image_load *load)
{
    const struct rt_source *source = course->reading.source;
    *load = (struct image_load){.element = entry->element, .image = &course->scene->images[entry->scene_index]};
    if (!entry->element->length) {
        return reading_fail(&course->reading, entry->element, "names no file");
    }
    struct rt_error cause;
    load->path = rt_asset_path(source, entry->element->text, &cause);
    if (!load->path) {
        return reading_fail_with(&course->reading, entry->element, &cause);
    }
    struct rt_image *known = rt_asset_cache_find(source->cache, load->path, IMAGE_VARIANT)->image;
    *load->image = known ? rt_image_hold(known) : NULL;
    return true;
}

void textures_load_images(struct course *course)
{
    struct reading *reading = &course->reading;
    struct image_load *loads = rt_alloc(course->scene->image_count, sizeof *loads);
    size_t count = 0;
    for (size_t index = 0; index < course->textures.image_count && !reading->has_failed; index++) {
        const struct image_entry *entry = &course->textures.images[index];
        count += entry->scene_index != RT_NONE && plan_load(course, entry, &loads[count]);
    }
    rt_pool_for(reading->source->pool, reading->has_failed ? 0 : count, load_image, loads);
    for (struct image_load *load = loads; load < loads + count; load++) {
        struct rt_asset *asset = rt_asset_cache_find(reading->source->cache, load->path, IMAGE_VARIANT);
        if (load->err) {
            reading_fail_with(reading, load->element, load->err);
        } else if (*load->image && !asset->image) {
            asset->image = rt_image_hold(*load->image);
        }
        free(load->err);
        free(load->path);
    }
    free(loads);
}

void textures_release(struct textures *textures)
{
    ids_release(&textures->image_ids);
    ids_release(&textures->map_ids);
    free(textures->images);
    free(textures->decal_modes);
}
