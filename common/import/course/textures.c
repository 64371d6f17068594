#include "common/import/course/course.h"

#include "common/base/memory.h"
#include "common/import/text/number.h"

#include <stdlib.h>
#include <string.h>

/* A TextureMap's DecalMode. */
struct texture_purpose {
    const struct texture_use *uses; /* two in a row for metal_roughness; none for a background */
    size_t use_count;
    bool is_given;
};

uint32_t textures_use_image(struct course *course, const struct element *id)
{
    uint32_t index = read_reference(&course->reading, id, &course->textures.image_ids);
    if (index == RT_NONE) {
        return RT_NONE;
    }
    const struct element *image = course->textures.image_elements[index];
    if (!image->length) {
        reading_fail(&course->reading, image, "names no file");
        return RT_NONE;
    }
    /* Not element_describe, whose time grows with the number of images. */
    struct rt_buffer place = {0};
    if (image->line) {
        rt_buffer_printf(&place, "line %u: ", image->line);
    }
    rt_buffer_printf(&place, "Textures.Images.Image[id %.40s]", id->text);
    struct rt_image_request request = {
        .name = image->text, .place = (char *)place.data, .is_exact = true, .is_on_byte_scale = true};
    index = rt_images_want(&course->textures.images, course->scene, request);
    rt_buffer_release(&place);
    return index;
}

static void read_coordinates(struct reading *reading, const struct element *element, struct rt_texture *texture)
{
    texture->uv_set = read_whole(reading, element_find(element, "UvSet"), 0, 0, RT_UV_SETS_MAX - 1);
    const struct element *scale = element_find(element, "UvScale"), *offset = element_find(element, "UvOffset");
    const struct element *rotation = element_find(element, "UvRotation");
    texture->is_transformed = scale || offset || rotation;
    if (texture->is_transformed) {
        double factors[2] = {1, 1}, shift[2] = {0, 0};
        read_numbers(reading, scale, factors, 2);
        read_numbers(reading, offset, shift, 2);
        texture->uv_rotation = read_angle(reading, rotation);
        for (int axis = 0; axis < 2; axis++) {
            texture->uv_scale[axis] = (float)factors[axis];
            texture->uv_offset[axis] = (float)shift[axis];
        }
    }
}

/* A map with no DecalMode is meant for a material's Maps, so its defaults are glTF's and not the course's. */
static void read_image_keys(struct reading *reading, const struct element *element, bool is_for_maps,
                            struct rt_texture *texture)
{
    static const char *const FILTER_WORDS[] = {"nearest", "bilinear", "trilinear", "mipmap", NULL};
    static const uint32_t FILTERS[] = {RT_FILTER_NEAREST, RT_FILTER_BILINEAR, RT_FILTER_BILINEAR, RT_FILTER_MIPMAP};
    static const char *const CURVES[] = {
        [RT_CURVE_LINEAR] = "false", [RT_CURVE_GAMMA_22] = "true", [RT_CURVE_SRGB] = "sRGB", NULL};
    const struct element *filter = element_find(element, "Interpolation"), *wrap = element_find(element, "Wrap");
    const struct element *wrap_v = element_find(element, "WrapV"), *normalizer = element_find(element, "Normalizer");
    texture->filter = is_for_maps && !filter ? RT_FILTER_MIPMAP : FILTERS[read_choice(reading, filter, FILTER_WORDS)];
    texture->wrap = !wrap && (is_for_maps || wrap_v) ? RT_WRAP_REPEAT : read_choice(reading, wrap, TEXTURE_WRAPS);
    texture->wrap_v = wrap_v ? read_choice(reading, wrap_v, TEXTURE_WRAPS) : texture->wrap;
    texture->curve = read_choice(reading, element_find(element, "_degamma"), CURVES);
    texture->part = read_choice(reading, element_find(element, "Part"), TEXTURE_PARTS);
    texture->normalizer = read_float(reading, normalizer, is_for_maps ? 0 : 255);
    if (normalizer && !isfinite(1 / texture->normalizer)) {
        reading_fail(reading, normalizer, "it divides the texels, so it cannot be %.40s", normalizer->text);
    }
    read_coordinates(reading, element, texture);
}

static struct texture_purpose read_purpose(struct reading *reading, const struct element *mode)
{
    if (!mode || strcasecmp(mode->text, "replace_background") == 0) {
        return (struct texture_purpose){.is_given = mode != NULL};
    }
    bool is_pair = strcasecmp(mode->text, "metal_roughness") == 0;
    const struct texture_use *use = texture_use_of(is_pair ? "roughness" : mode->text);
    if (!use) {
        struct rt_buffer words = {0};
        for (use = TEXTURE_USES; use->word; use++) {
            rt_buffer_printf(&words, "%s, ", use->word);
        }
        reading_fail(reading, mode, "\"%.40s\" is not one of %smetal_roughness, replace_background", mode->text,
                     (const char *)words.data);
        rt_buffer_release(&words);
        return (struct texture_purpose){0};
    }
    return (struct texture_purpose){use, is_pair ? 2 : 1, true};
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
    struct texture_purpose purpose = read_purpose(reading, element_find(element, "DecalMode"));
    element_find(element, "ImageId");
    texture.image_index =
        texture.kind == RT_TEXTURE_IMAGE ? textures_use_image(course, need(reading, element, "ImageId")) : RT_NONE;
    read_image_keys(reading, element, !purpose.is_given, &texture);
    read_pattern_keys(reading, element, &texture);
    float bump_factor = read_float(reading, element_find(element, "BumpFactor"), 1);
    float normal_strength = read_float(reading, element_find(element, "NormalStrength"), 1);
    bool is_bump = purpose.uses && purpose.uses->slot == RT_SLOT_NORMAL && purpose.uses->mode == RT_NORMAL_BUMP;
    texture.strength = read_float(reading, element_find(element, "Strength"), is_bump ? bump_factor : normal_strength);
    uint32_t index = rt_scene_add_texture(course->scene, &texture);
    course->textures.purposes[index] = purpose;
    ids_add(&course->textures.map_ids, element, index);
    if (purpose.is_given && !purpose.uses) {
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
    textures->image_elements = rt_alloc(image_count, sizeof *textures->image_elements);
    textures->purposes = rt_alloc(map_count, sizeof *textures->purposes);
    uint32_t index = 0;
    FOR_EACH_CHILD(element, images, "Image") {
        textures->image_elements[index] = element;
        ids_add(&textures->image_ids, element, index++);
    }
    FOR_EACH_CHILD(element, table, "TextureMap") {
        read_map(course, element);
    }
}

static void use_texture(struct rt_material *material, const struct texture_use *use, uint32_t index)
{
    material->textures[use->slot] = index;
    material->diffuse_mode = use->slot == RT_SLOT_DIFFUSE ? use->mode : material->diffuse_mode;
    material->normal_mode = use->slot == RT_SLOT_NORMAL ? use->mode : material->normal_mode;
}

void textures_apply(struct course *course, const struct element *list, struct rt_material *material)
{
    for (const char *id = list ? list->text : ""; *id; id = rt_skip_blanks(rt_word_end(id))) {
        size_t length = (size_t)(rt_word_end(id) - id);
        uint32_t index = ids_find(&course->reading, &course->textures.map_ids, list, id, length);
        if (index == RT_NONE) {
            return;
        }
        const struct texture_purpose *purpose = &course->textures.purposes[index];
        if (!purpose->is_given) {
            reading_fail(&course->reading, list, "the TextureMap \"%.*s\" has no DecalMode", rt_shown_length(id), id);
        }
        for (size_t use = 0; use < purpose->use_count; use++) {
            use_texture(material, &purpose->uses[use], index);
        }
    }
}

void textures_apply_maps(struct course *course, const struct element *maps, struct rt_material *material)
{
    for (const struct texture_use *use = TEXTURE_USES; maps && use->word; use++) {
        uint32_t index = read_reference(&course->reading, element_find(maps, use->word), &course->textures.map_ids);
        if (index != RT_NONE) {
            use_texture(material, use, index);
        }
    }
}

void textures_load_images(struct course *course)
{
    struct reading *reading = &course->reading;
    reading->has_failed = !rt_images_load(&course->textures.images, course->scene, reading->source, reading->err);
}

void textures_release(struct textures *textures)
{
    ids_release(&textures->image_ids);
    ids_release(&textures->map_ids);
    rt_images_release(&textures->images);
    free(textures->image_elements);
    free(textures->purposes);
}
