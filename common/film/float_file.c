#include "common/film/float_file.h"

#include "common/codecs/encode.h"
#include "common/codecs/exr.h"
#include "common/film/pixels.h"
#include "common/film/tone.h"

#include <stdlib.h>
#include <string.h>

static double float_gain(const struct rt_output *output)
{
    return output->channel == RT_CHANNEL_COLOR ? rt_exposure_gain(output->tonemap.exposure) : 1;
}

struct source {
    const struct rt_tile *frame;
    const struct rt_output *output;
};

/* The format has no sign, so normals go in as (n + 1) / 2. */
static void fill_hdr_row(void *context, uint32_t y, float *out)
{
    const struct source *source = context;
    enum rt_channel channel = source->output->channel;
    size_t step = rt_channel_plane_count(channel) == 3 ? rt_pixel_count(source->frame->rect) : 0;
    const float *values = rt_tile_row(source->frame, channel, y);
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
    size_t step = rt_pixel_count(source->frame->rect), plane_count = rt_channel_plane_count(source->output->channel);
    const float *values = rt_tile_row(source->frame, source->output->channel, y);
    double gain = float_gain(source->output);
    for (size_t x = 0; x < source->frame->rect.width; x++) {
        for (size_t plane = 0; plane < plane_count; plane++) {
            *out++ = rt_finite(values[plane * step + x] * gain);
        }
    }
}

/* Colour stays multiplied by alpha, as the format has it. Normals and albedo are R, G and B, which denoisers expect. */
static bool encode_exr(const struct rt_tile *frame, const struct rt_output *output, struct rt_buffer *out,
                       struct rt_error *err)
{
    size_t count = rt_pixel_count(frame->rect);
    const float *values = rt_tile_row(frame, output->channel, 0);
    double gain = float_gain(output);
    float *exposed = NULL;
    if (gain != 1) {
        exposed = rt_alloc_bulk(3 * count, sizeof *exposed);
        for (size_t index = 0; index < 3 * count; index++) {
            exposed[index] = rt_finite(values[index] * gain);
        }
        values = exposed;
    }
    struct rt_exr_plane planes[RT_EXR_PLANES_MAX];
    uint32_t plane_count = 0;
    if (output->transparent) {
        planes[plane_count++] = (struct rt_exr_plane){"A", rt_tile_row(frame, RT_CHANNEL_ALPHA, 0)};
    }
    if (rt_channel_plane_count(output->channel) == 3) {
        planes[plane_count++] = (struct rt_exr_plane){"B", values + 2 * count};
        planes[plane_count++] = (struct rt_exr_plane){"G", values + count};
        planes[plane_count++] = (struct rt_exr_plane){"R", values};
    } else {
        planes[plane_count++] = (struct rt_exr_plane){output->channel == RT_CHANNEL_DEPTH ? "Z" : "Y", values};
    }
    bool ok = rt_exr_encode(planes, plane_count, frame->rect.width, frame->rect.height, out, err);
    free(exposed);
    return ok;
}

bool rt_write_float_file(const struct rt_tile *frame, const struct rt_output *output, const struct rt_stamp *stamp,
                         struct rt_sink *sink, struct rt_error *err)
{
    if (output->format == RT_FORMAT_EXR) {
        struct rt_buffer bytes = {0};
        bool ok = encode_exr(frame, output, &bytes, err);
        rt_sink_append(sink, bytes.data, bytes.size);
        rt_buffer_release(&bytes);
        return ok;
    }
    struct source source = {frame, output};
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
