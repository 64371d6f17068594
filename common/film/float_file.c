#include "common/film/float_file.h"

#include "common/codecs/encode.h"
#include "common/codecs/exr.h"
#include "common/film/pixels.h"
#include "common/film/tone.h"

static double float_gain(const struct rt_output *output)
{
    return output->channel == RT_CHANNEL_COLOR ? rt_exposure_gain(output->tonemap.exposure) : 1;
}

struct source {
    const struct rt_banded *frame;
    const struct rt_output *output;
};

/* The format has no sign, so normals go in as (n + 1) / 2. */
static void fill_hdr_row(void *context, uint32_t y, float *out)
{
    const struct source *source = context;
    const struct rt_tile *band = source->frame->band;
    uint32_t row = rt_banded_reach(source->frame, y);
    enum rt_channel channel = source->output->channel;
    size_t step = rt_channel_plane_count(channel) == 3 ? rt_pixel_count(band->rect) : 0;
    const float *values = rt_tile_row(band, channel, row);
    double offset = channel == RT_CHANNEL_NORMAL ? 0.5 : 0, gain = float_gain(source->output) - offset;
    for (size_t x = 0; x < source->frame->rect.width; x++) {
        for (size_t part = 0; part < 3; part++) {
            *out++ = (float)rt_clamped(values[part * step + x] * gain + offset, 0, RT_HDR_VALUE_MAX);
        }
    }
}

static void fill_pfm_row(void *context, uint32_t y, float *out)
{
    const struct source *source = context;
    const struct rt_tile *band = source->frame->band;
    uint32_t row = rt_banded_reach(source->frame, y);
    size_t step = rt_pixel_count(band->rect), plane_count = rt_channel_plane_count(source->output->channel);
    const float *values = rt_tile_row(band, source->output->channel, row);
    double gain = float_gain(source->output);
    for (size_t x = 0; x < source->frame->rect.width; x++) {
        for (size_t plane = 0; plane < plane_count; plane++) {
            *out++ = rt_finite(values[plane * step + x] * gain);
        }
    }
}

static void fill_exr_row(void *context, uint32_t channel_index, uint32_t y, float *out)
{
    const struct source *source = context;
    const struct rt_tile *band = source->frame->band;
    uint32_t row = rt_banded_reach(source->frame, y);
    bool is_alpha = channel_index == rt_channel_plane_count(source->output->channel);
    const float *values =
        is_alpha ? rt_tile_row(band, RT_CHANNEL_ALPHA, row)
                 : rt_tile_row(band, source->output->channel, row) + channel_index * rt_pixel_count(band->rect);
    double gain = is_alpha ? 1 : float_gain(source->output);
    for (size_t x = 0; x < source->frame->rect.width; x++) {
        out[x] = rt_finite(values[x] * gain);
    }
}

/* Colour stays multiplied by alpha, as the format has it. Normals and albedo are R, G and B, which denoisers expect. */
static bool write_exr(struct source *source, const struct rt_stamp *stamp, struct rt_sink *sink, struct rt_error *err)
{
    const struct rt_output *output = source->output;
    struct rt_exr_channel channels[4] = {{.name = "R"}, {.name = "G"}, {.name = "B"}};
    uint32_t count = rt_channel_plane_count(output->channel);
    if (count == 1) {
        channels[0].name = output->channel == RT_CHANNEL_DEPTH ? "Z" : "Y";
    }
    if (output->transparent) {
        channels[count++].name = "A";
    }
    for (uint32_t index = 0; index < count; index++) {
        channels[index].is_half = output->bit_depth == 16 && rt_channel_plane_count(output->channel) == 3;
    }
    struct rt_stamp_text hex = stamp ? rt_stamp_hex(stamp) : (struct rt_stamp_text){""};
    struct rt_exr_source file = {.width = source->frame->rect.width,
                                 .height = source->frame->rect.height,
                                 .channels = channels,
                                 .channel_count = count,
                                 .attributes = &(struct rt_exr_attribute){RT_STAMP_NAME, hex.text},
                                 .attribute_count = stamp != NULL,
                                 .fill_row = fill_exr_row,
                                 .context = source};
    return rt_exr_write(&file, sink, err);
}

bool rt_write_float_file(const struct rt_banded *frame, const struct rt_output *output, const struct rt_stamp *stamp,
                         struct rt_sink *sink, struct rt_error *err)
{
    struct source source = {frame, output};
    if (output->format == RT_FORMAT_EXR) {
        return write_exr(&source, stamp, sink, err);
    }
    struct rt_float_rows rows = {frame->rect.width, frame->rect.height, 3, fill_hdr_row, &source, stamp};
    if (output->format == RT_FORMAT_HDR) {
        rt_write_hdr(&rows, sink);
    } else {
        rows.component_count = rt_channel_plane_count(output->channel);
        rows.fill_row = fill_pfm_row;
        rt_write_pfm(&rows, sink);
    }
    return true;
}
