#include "common/film/developing.h"

#include "common/codecs/decode.h"
#include "common/codecs/exr.h"
#include "common/film/pixels.h"
#include "common/film/tone.h"
#include "common/scene/lut.h"

#include <stdlib.h>
#include <string.h>

enum { COMPONENT_COUNT = 4 };

/* Interleaved, and not always aligned. */
struct floats {
    uint32_t width, height, component_count;
    const uint8_t *bytes;
    bool runs_upward;
};

/* Undoes what float_file.c did. The caller frees the values. */
static struct rt_tile tile_of(const struct floats *floats, const struct rt_output *output)
{
    bool has_alpha = output->transparent && floats->component_count == 4;
    double offset = output->format == RT_FORMAT_HDR && output->channel == RT_CHANNEL_NORMAL ? 0.5 : 0;
    double gain = (output->channel == RT_CHANNEL_COLOR ? rt_exposure_gain(output->tonemap.exposure) : 1) - offset;
    struct rt_rect rect = {0, 0, floats->width, floats->height};
    struct rt_tile tile = {rect, 1U << output->channel | (uint32_t)has_alpha << RT_CHANNEL_ALPHA, NULL};
    tile.values = rt_alloc_bulk(rt_tile_value_count(rect, tile.channels), sizeof(float));
    const uint8_t *from = floats->bytes;
    for (uint32_t step = 0; step < rect.height; step++) {
        uint32_t row = floats->runs_upward ? rect.height - 1 - step : step;
        float *values = rt_tile_row(&tile, output->channel, row), *alpha = rt_tile_row(&tile, RT_CHANNEL_ALPHA, row);
        for (uint32_t x = 0; x < rect.width; x++, from += floats->component_count * sizeof(float)) {
            float pixel[COMPONENT_COUNT] = {0};
            memcpy(pixel, from, floats->component_count * sizeof(float));
            for (uint32_t plane = 0; plane < rt_channel_plane_count(output->channel); plane++) {
                values[plane * rt_pixel_count(rect) + x] = rt_finite((pixel[plane] - offset) / gain);
            }
            if (alpha) {
                alpha[x] = rt_finite(pixel[3]);
            }
        }
    }
    return tile;
}

static bool read_pfm(struct floats *out, const struct rt_buffer *file, struct rt_error *err)
{
    if (file->size > 2) {
        char *at = (char *)file->data + 2;
        *out = (struct floats){.component_count = file->data[1] == 'F' ? 3 : 1, .runs_upward = true};
        out->width = (uint32_t)strtoul(at, &at, 10);
        out->height = (uint32_t)strtoul(at, &at, 10);
        size_t size = (size_t)out->width * out->height * out->component_count * sizeof(float);
        if (RT_MAX(out->width, out->height) <= RT_IMAGE_SIDE_MAX && size > 0 && size < file->size) {
            out->bytes = file->data + file->size - size;
            return true;
        }
    }
    rt_fail(err, RT_IO, "the PFM file is cut off");
    return false;
}

static bool read_floats(struct rt_tile *out, const struct rt_buffer *file, const struct rt_output *output,
                        struct rt_error *err)
{
    struct rt_exr_pixels exr = {0};
    struct rt_image *hdr = NULL;
    struct floats floats = {0};
    if (output->format == RT_FORMAT_PFM) {
        read_pfm(&floats, file, err);
    } else if (output->format == RT_FORMAT_HDR) {
        hdr = rt_image_decode(file->data, file->size, err);
        floats = hdr ? (struct floats){hdr->width, hdr->height, 3, hdr->texels, false} : floats;
    } else if (rt_exr_decode(&exr, file->data, file->size, UINT32_MAX, err)) {
        floats = (struct floats){exr.width, exr.height, 4, (const uint8_t *)exr.rgba, false};
    }
    bool ok = floats.bytes != NULL;
    if (ok) {
        *out = tile_of(&floats, output);
    }
    rt_image_drop(hdr);
    free(exr.rgba);
    return ok;
}

/* Leaves 8-bit texels at the start of the image's own. */
static bool narrow(struct rt_image *image)
{
    size_t count = image->format == RT_TEXELS_RGBA16 ? (size_t)image->width * image->height * COMPONENT_COUNT : 0;
    for (size_t index = 0; index < count; index++) {
        ((uint8_t *)image->texels)[index] = (uint8_t)((((const uint16_t *)image->texels)[index] + 128) / 257);
    }
    return count || image->format == RT_TEXELS_RGBA8;
}

static bool read_bytes(struct rt_picture *out, const struct rt_buffer *file, struct rt_error *err)
{
    struct rt_image *image = rt_image_decode(file->data, file->size, err);
    bool ok = image && (narrow(image) || rt_fail(err, RT_IO, "it is not an 8-bit or 16-bit picture"));
    if (ok) {
        *out = (struct rt_picture){image->width, image->height, COMPONENT_COUNT, image->texels};
        image->texels = NULL;
    }
    rt_image_drop(image);
    return ok;
}

bool rt_develop_file(struct rt_picture *out, const struct rt_buffer *file, const struct rt_output *output,
                     const struct rt_output *look, struct rt_pool *pool, struct rt_error *err)
{
    if (!rt_format_has_floats(output->format)) {
        return read_bytes(out, file, err);
    }
    struct rt_tile tile;
    if (!read_floats(&tile, file, output, err)) {
        return false;
    }
    struct rt_output png = *look;
    png.format = RT_FORMAT_PNG;
    png.bit_depth = 0;
    png.transparent = tile.channels >> RT_CHANNEL_ALPHA & 1;
    struct rt_banded whole = rt_banded_of(&tile);
    struct rt_tone *tone = rt_tone_new(&png, &whole, pool);
    *out = (struct rt_picture){tile.rect.width, tile.rect.height, rt_output_component_count(&png), NULL};
    out->bytes = rt_alloc_bulk(rt_pixel_count(tile.rect), out->component_count);
    for (uint32_t row = 0; row < out->height; row++) {
        rt_tone_row(tone, &tile, row, out->bytes + (size_t)row * out->width * out->component_count);
    }
    free(tone);
    free(tile.values);
    return true;
}

bool rt_measure_file(struct rt_brightness *out, const struct rt_buffer *file, const struct rt_output *output,
                     struct rt_error *err)
{
    struct rt_tile tile;
    if (!read_floats(&tile, file, output, err)) {
        return false;
    }
    struct rt_banded whole = rt_banded_of(&tile);
    *out = rt_measure_brightness(&whole, output->tonemap.burn_percent, NULL);
    free(tile.values);
    return true;
}

static size_t end_of_run(const float *numbers, uint32_t lut)
{
    if (!lut) {
        return 0;
    }
    struct rt_lut_header header;
    memcpy(&header, numbers + lut - 1, sizeof header);
    return lut - 1 + rt_lut_number_count(&header);
}

size_t rt_output_lut_number_count(const struct rt_output *output)
{
    size_t view_end = end_of_run(output->lut_numbers, output->tonemap.view_lut);
    size_t look_end = end_of_run(output->lut_numbers, output->tonemap.look_lut);
    return RT_MAX(view_end, look_end);
}
