#include "common/film/layers.h"

#include "common/codecs/exr.h"
#include "common/film/pixels.h"
#include "common/film/tone.h"

#include <inttypes.h>
#include <stdio.h>

enum { LABEL_BYTES = 32, MATTE_KEY_COUNT = 4, ATTRIBUTES_MAX = RT_MATTE_KIND_COUNT * MATTE_KEY_COUNT + 1 };

/* How values go into the file. */
struct treatment {
    double gain;
    bool is_half;
};

struct file {
    struct rt_exr_channel channels[RT_LAYER_PLANES_MAX];
    struct file_plane {
        char name[LABEL_BYTES];
        const float *values; /* NULL for all 1 */
        double gain;
    } planes[RT_LAYER_PLANES_MAX];
    struct rt_exr_attribute attributes[ATTRIBUTES_MAX];
    char attribute_names[ATTRIBUTES_MAX][LABEL_BYTES];
    struct rt_exr_source exr;
};

static void fill_row(void *context, uint32_t channel_index, uint32_t y, float *out)
{
    const struct file *file = context;
    const struct file_plane *plane = &file->planes[channel_index];
    for (size_t x = 0, width = file->exr.width; x < width; x++) {
        out[x] = plane->values ? rt_finite(plane->values[y * width + x] * plane->gain) : 1;
    }
}

/* Adds a plane for each letter, from those that follow each other at `values`. */
static void add_layer(struct file *file, const char *prefix, const char *letters, const float *values,
                      struct treatment treatment)
{
    for (size_t part = 0; letters[part]; part++) {
        struct file_plane *plane = &file->planes[file->exr.channel_count];
        snprintf(plane->name, sizeof plane->name, "%s%c", prefix, letters[part]);
        plane->values = values ? values + part * file->exr.width * file->exr.height : NULL;
        plane->gain = treatment.gain;
        file->channels[file->exr.channel_count++] = (struct rt_exr_channel){plane->name, treatment.is_half};
    }
}

static void add_picture(struct file *file, const char *prefix, const struct rt_tile *frame, struct treatment light)
{
    add_layer(file, prefix, "RGB", rt_tile_row(frame, RT_CHANNEL_COLOR, 0), light);
    add_layer(file, prefix, "A", rt_tile_row(frame, RT_CHANNEL_ALPHA, 0), (struct treatment){1, light.is_half});
}

static void add_matte(struct file *file, const struct rt_layers_source *source, enum rt_matte_kind kind)
{
    const char *name = kind == RT_MATTE_OBJECT ? "CryptoObject" : "CryptoMaterial";
    const float *values = rt_tile_row(source->traced, RT_CHANNEL_OBJECT_MATTE + kind, 0);
    for (unsigned pair = 0; pair < RT_MATTE_RANKS / 2; pair++) {
        char prefix[LABEL_BYTES - 1];
        snprintf(prefix, sizeof prefix, "%s%02u.", name, pair);
        add_layer(file, prefix, "RGBA", values + rt_pixel_count(source->traced->rect) * 4 * pair,
                  (struct treatment){1, false});
    }
    const struct rt_exr_attribute keys[MATTE_KEY_COUNT] = {{"name", name},
                                                           {"hash", "MurmurHash3_32"},
                                                           {"conversion", "uint32_to_float32"},
                                                           {"manifest", rt_manifest_text(source->manifests, kind)}};
    for (int index = 0; index < MATTE_KEY_COUNT; index++) {
        char *key = file->attribute_names[file->exr.attribute_count];
        snprintf(key, LABEL_BYTES, "cryptomatte/%07" PRIx32 "/%s", rt_matte_id(name) >> 4, keys[index].name);
        file->attributes[file->exr.attribute_count++] = (struct rt_exr_attribute){key, keys[index].text};
    }
}

bool rt_write_layers(const struct rt_layers_source *source, const struct rt_stamp *stamp, struct rt_sink *sink,
                     struct rt_error *err)
{
    const struct rt_tile *traced = source->traced;
    struct file file = {.exr = {.width = traced->rect.width,
                                .height = traced->rect.height,
                                .left = traced->rect.x,
                                .top = traced->rect.y,
                                .full_width = source->camera->width,
                                .full_height = source->camera->height,
                                .channels = file.channels,
                                .attributes = file.attributes,
                                .fill_row = fill_row,
                                .context = &file}};
    struct treatment data = {1, source->output->bit_depth == 16}, exact = {1, false};
    struct treatment light = {rt_exposure_gain(source->output->tonemap.exposure), data.is_half};
    add_picture(&file, "", source->picture, light);
    if (source->output->denoised) {
        add_picture(&file, "noisy.", traced, light);
    }
    add_layer(&file, "depth.", "Z", rt_tile_row(traced, RT_CHANNEL_DEPTH, 0), exact);
    add_layer(&file, "normal.", "XYZ", rt_tile_row(traced, RT_CHANNEL_NORMAL, 0), data);
    add_layer(&file, "albedo.", "RGB", rt_tile_row(traced, RT_CHANNEL_ALBEDO, 0), data);
    add_layer(&file, "id.", "X", rt_tile_row(traced, RT_CHANNEL_ID, 0), exact);
    static const char *const LIGHTS[] = {"diffuse.", "glossy.", "transmission.", "emission."};
    for (size_t pass = 0; pass < RT_COUNT_OF(LIGHTS); pass++) {
        add_layer(&file, LIGHTS[pass], "RGB", rt_tile_row(traced, RT_CHANNEL_DIFFUSE + pass, 0), light);
    }
    for (int kind = 0; kind < RT_MATTE_KIND_COUNT; kind++) {
        add_matte(&file, source, kind);
    }
    struct rt_stamp_text hex;
    if (stamp) {
        hex = rt_stamp_hex(stamp);
        file.attributes[file.exr.attribute_count++] = (struct rt_exr_attribute){RT_STAMP_NAME, hex.text};
    }
    return rt_exr_write(&file.exr, sink, err);
}
