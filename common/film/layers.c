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

/* A plane of a frame, and those after it. With no frame, all values are 1. */
struct planes {
    const struct rt_banded *frame;
    size_t first;
};

struct file {
    struct rt_exr_channel channels[RT_LAYER_PLANES_MAX];
    struct file_plane {
        char name[LABEL_BYTES];
        struct planes from;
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
    const struct rt_banded *frame = plane->from.frame;
    const float *values = NULL;
    if (frame) {
        size_t row = rt_banded_reach(frame, y);
        values = frame->band->values + (plane->from.first * frame->band->rect.height + row) * frame->rect.width;
    }
    for (size_t x = 0; x < file->exr.width; x++) {
        out[x] = values ? rt_finite(values[x] * plane->gain) : 1;
    }
}

static struct planes planes_of(const struct rt_banded *frame, enum rt_channel channel)
{
    uint32_t channels = frame->band->channels;
    return (struct planes){channels >> channel & 1 ? frame : NULL, rt_first_plane(channels, channel)};
}

/* Adds a plane for each letter. */
static void add_layer(struct file *file, const char *prefix, const char *letters, struct planes planes,
                      struct treatment treatment)
{
    for (size_t part = 0; letters[part]; part++) {
        struct file_plane *plane = &file->planes[file->exr.channel_count];
        snprintf(plane->name, sizeof plane->name, "%s%c", prefix, letters[part]);
        plane->from = (struct planes){planes.frame, planes.first + part};
        plane->gain = treatment.gain;
        file->channels[file->exr.channel_count++] = (struct rt_exr_channel){plane->name, treatment.is_half};
    }
}

static void add_picture(struct file *file, const char *prefix, const struct rt_banded *frame, struct treatment light)
{
    add_layer(file, prefix, "RGB", planes_of(frame, RT_CHANNEL_COLOR), light);
    add_layer(file, prefix, "A", planes_of(frame, RT_CHANNEL_ALPHA), (struct treatment){1, light.is_half});
}

static void add_matte(struct file *file, const struct rt_layers_source *source, enum rt_matte_kind kind)
{
    const char *name = kind == RT_MATTE_OBJECT ? "CryptoObject" : "CryptoMaterial";
    struct planes planes = planes_of(source->traced, RT_CHANNEL_OBJECT_MATTE + kind);
    for (unsigned pair = 0; pair < RT_MATTE_RANKS / 2; pair++, planes.first += 4) {
        char prefix[LABEL_BYTES - 1];
        snprintf(prefix, sizeof prefix, "%s%02u.", name, pair);
        add_layer(file, prefix, "RGBA", planes, (struct treatment){1, false});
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
    const struct rt_banded *traced = source->traced;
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
    add_layer(&file, "depth.", "Z", planes_of(traced, RT_CHANNEL_DEPTH), exact);
    add_layer(&file, "normal.", "XYZ", planes_of(traced, RT_CHANNEL_NORMAL), data);
    add_layer(&file, "albedo.", "RGB", planes_of(traced, RT_CHANNEL_ALBEDO), data);
    add_layer(&file, "id.", "X", planes_of(traced, RT_CHANNEL_ID), exact);
    static const char *const LIGHTS[] = {"diffuse.", "glossy.", "transmission.", "emission."};
    for (size_t pass = 0; pass < RT_COUNT_OF(LIGHTS); pass++) {
        add_layer(&file, LIGHTS[pass], "RGB", planes_of(traced, RT_CHANNEL_DIFFUSE + pass), light);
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
