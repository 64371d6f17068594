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

/* The format has no sign, so normals go in as (n + 1) / 2. */
static void encode_hdr(const struct rt_tile *frame, const struct rt_output *output, struct rt_buffer *out)
{
    size_t count = rt_pixel_count(frame->rect), step = rt_channel_plane_count(output->channel) == 3 ? count : 0;
    const float *values = rt_tile_row(frame, output->channel, 0);
    double offset = output->channel == RT_CHANNEL_NORMAL ? 0.5 : 0, gain = float_gain(output) - offset;
    float *rgb = rt_alloc_bulk(count, 3 * sizeof *rgb);
    for (size_t pixel = 0; pixel < count; pixel++) {
        for (size_t part = 0; part < 3; part++) {
            rgb[3 * pixel + part] = (float)rt_clamped(values[part * step + pixel] * gain + offset, 0, RT_HDR_VALUE_MAX);
        }
    }
    rt_encode_hdr(rgb, frame->rect.width, frame->rect.height, out);
    free(rgb);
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

/* The one format that Open Image Denoise's own program always reads. Rows run upward; -1 marks little-endian. */
static void encode_pfm(const struct rt_tile *frame, const struct rt_output *output, struct rt_buffer *out)
{
    size_t count = rt_pixel_count(frame->rect), plane_count = rt_channel_plane_count(output->channel);
    double gain = float_gain(output);
    rt_buffer_printf(out, "P%c\n%u %u\n-1.0\n", plane_count == 3 ? 'F' : 'f', frame->rect.width, frame->rect.height);
    uint8_t *to = rt_buffer_extend(out, count * plane_count * sizeof(float));
    for (uint32_t row = frame->rect.height; row-- > 0;) {
        const float *values = rt_tile_row(frame, output->channel, row);
        for (size_t x = 0; x < frame->rect.width; x++) {
            for (size_t plane = 0; plane < plane_count; plane++) {
                float value = rt_finite(values[plane * count + x] * gain);
                to = mempcpy(to, &value, sizeof value);
            }
        }
    }
}

bool rt_encode_float_file(const struct rt_tile *frame, const struct rt_output *output, struct rt_buffer *out,
                          struct rt_error *err)
{
    if (output->format == RT_FORMAT_EXR) {
        return encode_exr(frame, output, out, err);
    }
    if (output->format == RT_FORMAT_HDR) {
        encode_hdr(frame, output, out);
    } else {
        encode_pfm(frame, output, out);
    }
    return true;
}
