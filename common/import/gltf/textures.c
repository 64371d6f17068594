/* Textures, their samplers and their images. */
#include "common/base/memory.h"
#include "common/import/gltf/buffers.h"
#include "common/import/gltf/reader.h"
#include "common/import/model/model.h"

#include <stdio.h>

enum { GL_NEAREST = 9728, GL_LINEAR, GL_REPEAT = 10497, GL_CLAMP_TO_EDGE = 33071, GL_MIRRORED_REPEAT = 33648 };

static uint32_t want_image(struct gltf_reader *reader, const cJSON *link)
{
    struct gltf *gltf = reader->gltf;
    uint32_t index = gltf_index(gltf, link, &gltf->images);
    if (index == RT_NONE || reader->image_numbers[index]) {
        return index == RT_NONE ? RT_NONE : reader->image_numbers[index] - 1;
    }
    const cJSON *image = gltf->images.items[index];
    const char *uri = gltf_text(gltf, image, "uri");
    char place[32];
    snprintf(place, sizeof place, "images[%u]", index);
    struct rt_image_request request = {.place = place};
    if (*uri && !gltf_is_data_uri(uri)) {
        request.name = gltf_uri_file_name(gltf, uri);
    } else {
        struct rt_bytes bytes = *uri ? gltf_data_uri_bytes(gltf, gltf_get(image, "uri"))
                                     : gltf_view_bytes(gltf, gltf_need(gltf, image, "bufferView"));
        request.bytes = bytes.data;
        request.size = bytes.size;
    }
    if (!gltf_spend(gltf, image, request.size)) {
        return RT_NONE;
    }
    reader->image_numbers[index] = 1 + rt_images_want(&reader->images, reader->scene, request);
    return reader->image_numbers[index] - 1;
}

static enum rt_texture_wrap wrap_of(struct gltf *gltf, const cJSON *sampler, const char *key)
{
    double wrap = gltf_number(gltf, sampler, key, GL_REPEAT);
    return wrap == GL_CLAMP_TO_EDGE ? RT_WRAP_CLAMP : wrap == GL_MIRRORED_REPEAT ? RT_WRAP_MIRROR : RT_WRAP_REPEAT;
}

static enum rt_texture_filter filter_of(struct gltf *gltf, const cJSON *sampler)
{
    double shrinking = gltf_number(gltf, sampler, "minFilter", 0);
    if (gltf_number(gltf, sampler, "magFilter", 0) == GL_NEAREST) {
        return RT_FILTER_NEAREST;
    }
    return shrinking == GL_NEAREST || shrinking == GL_LINEAR ? RT_FILTER_BILINEAR : RT_FILTER_MIPMAP;
}

/* The file's own number if that set is free, or else the last free one. */
static uint32_t choose_uv_set(struct gltf *gltf, const cJSON *place, uint32_t source, struct gltf_look *look)
{
    uint32_t chosen = RT_NONE;
    for (uint32_t set = 0; set < RT_UV_SETS_MAX; set++) {
        if (look->uv_sources[set] == source) {
            return set;
        }
        chosen = look->uv_sources[set] == RT_NONE && chosen != source ? set : chosen;
    }
    if (chosen == RT_NONE) {
        gltf_fail(gltf, place, "the material's sets of coordinates are over the limit of %d", RT_UV_SETS_MAX);
        return 0;
    }
    look->uv_sources[chosen] = source;
    return chosen;
}

static void read_transform(struct gltf *gltf, const cJSON *transform, struct rt_texture *texture)
{
    double offset[2] = {0, 0}, scale[2] = {1, 1};
    gltf_numbers(gltf, transform, "offset", offset, RT_COUNT_OF(offset));
    gltf_numbers(gltf, transform, "scale", scale, RT_COUNT_OF(scale));
    texture->is_transformed = true;
    texture->uv_rotation = (float)gltf_number(gltf, transform, "rotation", 0);
    for (int axis = 0; axis < 2; axis++) {
        texture->uv_offset[axis] = (float)offset[axis];
        texture->uv_scale[axis] = (float)scale[axis];
    }
}

/* Returns whether any of them is driven. */
static bool bind_properties(struct gltf_bindings *bindings, const struct gltf_texture_use *use)
{
    static const struct {
        const char *key;
        size_t offset;
    } PROPERTIES[] = {
        {"scale", offsetof(struct rt_texture, strength)},
        {"extensions/KHR_texture_transform/offset", offsetof(struct rt_texture, uv_offset)},
        {"extensions/KHR_texture_transform/rotation", offsetof(struct rt_texture, uv_rotation)},
        {"extensions/KHR_texture_transform/scale", offsetof(struct rt_texture, uv_scale)},
    };
    size_t count_before = bindings->count;
    for (size_t index = 0; index < RT_COUNT_OF(PROPERTIES); index++) {
        struct rt_target target = rt_target_at(RT_DRIVES_TEXTURE, use->material_index, PROPERTIES[index].offset);
        gltf_bind(
            bindings, use->pointer, PROPERTIES[index].key,
            (struct gltf_binding){.target = target, .slot = use->slot, .width = rt_target_field(target)->word_count});
    }
    return bindings->count > count_before;
}

uint32_t gltf_add_texture(struct gltf_reader *reader, const struct gltf_texture_use *use, struct gltf_look *look)
{
    struct gltf *gltf = reader->gltf;
    const cJSON *json = gltf_follow(gltf, gltf_need(gltf, use->info, "index"), &gltf->textures);
    const cJSON *webp = gltf_get(gltf_extension(gltf, json, "EXT_texture_webp"), "source");
    const cJSON *source = webp ? webp : gltf_get(json, "source");
    if (json && !source) {
        rt_model_warn(gltf->source, "textures[%u] has no image in a format that is supported, and is left out",
                      gltf_whole(gltf, gltf_get(use->info, "index")));
        return RT_NONE;
    }
    const cJSON *sampler = gltf_follow(gltf, gltf_get(json, "sampler"), &gltf->samplers);
    const cJSON *transform = gltf_extension(gltf, use->info, "KHR_texture_transform");
    const cJSON *set = gltf_get(gltf_get(transform, "texCoord") ? transform : use->info, "texCoord");
    struct rt_texture texture = {
        .image_index = want_image(reader, source),
        .filter = filter_of(gltf, sampler),
        .wrap = wrap_of(gltf, sampler, "wrapS"),
        .wrap_v = wrap_of(gltf, sampler, "wrapT"),
        .curve = use->is_color ? RT_CURVE_SRGB : RT_CURVE_LINEAR,
        .part = use->part,
        .strength = (float)gltf_number(gltf, use->info, "scale", 1),
        .uv_set = choose_uv_set(gltf, use->info, gltf_whole(gltf, set), look),
        .scale = 1,
        .octave_count = 1,
    };
    bool is_driven = bind_properties(&reader->bindings, use);
    if (transform || is_driven) {
        read_transform(gltf, transform, &texture);
    }
    uint32_t own = RT_NONE,
             *index = is_driven ? &own : rt_map_entry(&reader->texture_indices, &texture, sizeof texture);
    if (*index == RT_NONE && gltf_spend_rows(gltf, use->info, reader->scene, RT_TABLE_TEXTURES, 1)) {
        *index = rt_scene_add_texture(reader->scene, &texture);
    }
    return *index;
}
