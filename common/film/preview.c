#include "common/film/preview.h"

#include "common/codecs/encode.h"
#include "common/film/pixels.h"
#include "common/film/tone.h"

#include <stdlib.h>
#include <string.h>

enum source { SOURCE_NONE, SOURCE_COARSE, SOURCE_TILE };

struct dot {
    uint16_t values[3]; /* the top halves of three floats, which is about a byte's precision; or one whole float */
    uint8_t alpha;
    uint8_t source; /* enum source */
};

/* One channel, and a chain of the others. */
struct rt_preview {
    struct rt_preview *next;
    struct rt_output output;
    struct rt_rect region;
    uint32_t frame_width, frame_height;
    uint32_t factor, width, height; /* a dot stands for factor x factor pixels */
    struct dot dots[];
};

static uint32_t divide_up(uint32_t dividend, uint32_t divisor)
{
    return (dividend + divisor - 1) / divisor;
}

static uint16_t shortened(float value)
{
    uint32_t bits;
    value = RT_MAX(RT_MIN(value, 1e38F), -1e38F); /* rounding must not reach infinity */
    memcpy(&bits, &value, sizeof bits);
    return (uint16_t)((bits + 0x8000) >> 16);
}

static float widened(uint16_t half)
{
    uint32_t bits = (uint32_t)half << 16;
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static uint8_t alpha_byte(float alpha)
{
    return (uint8_t)rt_clamped(alpha * 255 + 0.5F, 0, 255);
}

static int merit(const struct rt_output *output)
{
    return 2 * (output->channel == RT_CHANNEL_COLOR) + !rt_format_has_floats(output->format);
}

const struct rt_output *rt_preview_main(const struct rt_camera *camera)
{
    const struct rt_output *best = &camera->outputs[0];
    for (uint32_t index = 1; index < camera->output_count; index++) {
        best = merit(&camera->outputs[index]) > merit(best) ? &camera->outputs[index] : best;
    }
    return best;
}

const struct rt_output *rt_preview_look(const struct rt_camera *camera, uint32_t output_index)
{
    const struct rt_output *best = &camera->outputs[output_index];
    for (const struct rt_output *other = camera->outputs; other < camera->outputs + camera->output_count; other++) {
        best = other->channel == best->channel && merit(other) > merit(best) ? other : best;
    }
    return best;
}

static size_t size_of(uint32_t width, uint32_t height)
{
    return sizeof(struct rt_preview) + (size_t)width * height * sizeof(struct dot);
}

struct rt_preview *rt_preview_new(const struct rt_camera *camera, uint32_t side_max)
{
    struct rt_rect region = camera->region;
    uint32_t factor = divide_up(RT_MAX(region.width, region.height), side_max);
    uint32_t width = divide_up(region.width, factor), height = divide_up(region.height, factor);
    struct rt_preview *preview = rt_alloc(1, size_of(width, height));
    *preview = (struct rt_preview){
        NULL, *rt_preview_main(camera), region, camera->width, camera->height, factor, width, height};
    return preview;
}

bool rt_preview_watch(struct rt_preview *preview, const struct rt_output *output)
{
    while (preview->next && preview->output.channel != output->channel) {
        preview = preview->next;
    }
    if (preview->output.channel == output->channel) {
        return false;
    }
    struct rt_preview *added = rt_alloc(1, size_of(preview->width, preview->height));
    *added = *preview;
    added->output = *output;
    preview->next = added;
    return true;
}

size_t rt_preview_bytes(const struct rt_preview *preview)
{
    size_t bytes = 0;
    for (; preview; preview = preview->next) {
        bytes += size_of(preview->width, preview->height);
    }
    return bytes;
}

void rt_preview_free(struct rt_preview *preview)
{
    while (preview) {
        struct rt_preview *next = preview->next;
        free(preview);
        preview = next;
    }
}

/* A tile's planes as the preview reads them. Alpha may be NULL. */
struct planes {
    const float *values, *alpha;
    size_t plane_step, row_step;
};

static struct planes planes_of(const struct rt_preview *preview, const struct rt_tile *tile)
{
    enum rt_channel channel = preview->output.channel;
    size_t plane_step = rt_channel_plane_count(channel) == 3 ? rt_pixel_count(tile->rect) : 0;
    return (struct planes){rt_tile_row(tile, channel, 0), rt_tile_row(tile, RT_CHANNEL_ALPHA, 0), plane_step,
                           tile->rect.width};
}

/* Depths and ids are picked rather than averaged: between two objects, a mean would be neither. */
static struct dot picked_dot(const struct planes *planes, size_t x, size_t y, enum source source)
{
    size_t at = y * planes->row_step + x;
    struct dot dot = {.alpha = planes->alpha ? alpha_byte(planes->alpha[at]) : 255, .source = source};
    memcpy(dot.values, &planes->values[at], sizeof(float));
    return dot;
}

static struct dot mean_dot(const struct planes *planes, struct rt_rect block)
{
    if (planes->plane_step == 0) {
        return picked_dot(planes, block.x, block.y, SOURCE_TILE);
    }
    float red = 0, green = 0, blue = 0, alpha = 0, weight = 1 / (float)(block.width * block.height);
    for (size_t y = block.y; y < block.y + block.height; y++) {
        for (size_t at = y * planes->row_step + block.x, end = at + block.width; at < end; at++) {
            red += planes->values[at];
            green += planes->values[at + planes->plane_step];
            blue += planes->values[at + 2 * planes->plane_step];
            alpha += planes->alpha ? planes->alpha[at] : 1;
        }
    }
    return (struct dot){{shortened(red * weight), shortened(green * weight), shortened(blue * weight)},
                        alpha_byte(alpha * weight),
                        SOURCE_TILE};
}

/* A dot belongs to the tile that holds its first pixel, and is the mean of as much of it as that tile holds. */
static void add_to_channel(struct rt_preview *preview, const struct rt_tile *tile)
{
    struct planes planes = planes_of(preview, tile);
    uint32_t factor = preview->factor, left = tile->rect.x - preview->region.x, top = tile->rect.y - preview->region.y;
    uint32_t right = left + tile->rect.width, bottom = top + tile->rect.height;
    for (uint32_t y = divide_up(top, factor); y * factor < bottom; y++) {
        for (uint32_t x = divide_up(left, factor); x * factor < right; x++) {
            struct rt_rect block = {x * factor - left, y * factor - top, RT_MIN(factor, right - x * factor),
                                    RT_MIN(factor, bottom - y * factor)};
            preview->dots[(size_t)y * preview->width + x] = mean_dot(&planes, block);
        }
    }
}

void rt_preview_add(struct rt_preview *preview, const struct rt_tile *tile)
{
    for (; preview; preview = preview->next) {
        add_to_channel(preview, tile);
    }
}

/* Where a dot falls in a coarse tile, along one axis: the three nearest pixels and their weights. */
struct taps {
    bool inside;
    uint32_t pixels[3];
    float weights[3];
};

/* A quadratic B-spline. One sample a pixel is noisy, and would read as a fault; blurred, it reads as not yet sharp. */
static struct taps taps_at(double coarse_position, uint32_t tile_start, uint32_t tile_length)
{
    uint32_t pixel = (uint32_t)coarse_position - tile_start;
    float after = (float)(coarse_position - (uint32_t)coarse_position), before = 1 - after;
    return (struct taps){
        .inside = pixel < tile_length,
        .pixels = {pixel - (pixel > 0), pixel, pixel + (pixel + 1 < tile_length)},
        .weights = {before * before / 2, 0.5F + before * after, after * after / 2},
    };
}

static float blend(const float *plane, size_t row_step, const struct taps *across, const struct taps *down)
{
    float sum = 0;
    for (int row = 0; row < 3; row++) {
        for (int column = 0; column < 3; column++) {
            sum += plane[down->pixels[row] * row_step + across->pixels[column]] * down->weights[row] *
                   across->weights[column];
        }
    }
    return sum;
}

static struct dot coarse_dot(const struct planes *planes, const struct taps *across, const struct taps *down)
{
    if (planes->plane_step == 0) {
        return picked_dot(planes, across->pixels[1], down->pixels[1], SOURCE_COARSE);
    }
    struct dot dot = {.alpha = 255, .source = SOURCE_COARSE};
    for (int plane = 0; plane < 3; plane++) {
        dot.values[plane] =
            shortened(blend(planes->values + plane * planes->plane_step, planes->row_step, across, down));
    }
    if (planes->alpha) {
        dot.alpha = alpha_byte(blend(planes->alpha, planes->row_step, across, down));
    }
    return dot;
}

static void add_coarse_to_channel(struct rt_preview *preview, const struct rt_tile *tile, uint32_t coarse_width,
                                  uint32_t coarse_height)
{
    struct planes planes = planes_of(preview, tile);
    double x_scale = (double)coarse_width / preview->frame_width,
           y_scale = (double)coarse_height / preview->frame_height;
    for (uint32_t y = 0; y < preview->height; y++) {
        double top = preview->region.y + y * preview->factor + 0.5;
        struct taps down = taps_at(top * y_scale, tile->rect.y, tile->rect.height);
        for (uint32_t x = 0; down.inside && x < preview->width; x++) {
            double left = preview->region.x + x * preview->factor + 0.5;
            struct taps across = taps_at(left * x_scale, tile->rect.x, tile->rect.width);
            struct dot *dot = &preview->dots[(size_t)y * preview->width + x];
            if (across.inside && dot->source != SOURCE_TILE) {
                *dot = coarse_dot(&planes, &across, &down);
            }
        }
    }
}

void rt_preview_add_coarse(struct rt_preview *preview, const struct rt_tile *tile, uint32_t coarse_width,
                           uint32_t coarse_height)
{
    for (; preview; preview = preview->next) {
        add_coarse_to_channel(preview, tile, coarse_width, coarse_height);
    }
}

/* The dots as floats, each factor x factor of them made one. */
static struct rt_tile shrunk(const struct rt_preview *preview, uint32_t factor)
{
    enum rt_channel channel = preview->output.channel;
    struct rt_rect rect = {0, 0, divide_up(preview->width, factor), divide_up(preview->height, factor)};
    struct rt_tile tile = {rect, 1U << channel | 1U << RT_CHANNEL_ALPHA, NULL};
    tile.values = rt_alloc(rt_tile_value_count(rect, tile.channels), sizeof(float));
    for (uint32_t y = 0; y < preview->height; y++) {
        float *values = rt_tile_row(&tile, channel, y / factor),
              *alpha = rt_tile_row(&tile, RT_CHANNEL_ALPHA, y / factor);
        uint32_t block_height = RT_MIN(factor, preview->height - y / factor * factor);
        for (uint32_t x = 0; x < preview->width; x++) {
            const struct dot *dot = &preview->dots[(size_t)y * preview->width + x];
            uint32_t column = x / factor;
            float weight = 1 / (float)(block_height * RT_MIN(factor, preview->width - column * factor));
            if (rt_channel_plane_count(channel) == 3) {
                for (uint32_t plane = 0; plane < 3; plane++) {
                    values[plane * rt_pixel_count(rect) + column] += widened(dot->values[plane]) * weight;
                }
            } else if (dot->source != SOURCE_NONE) {
                memcpy(&values[column], dot->values, sizeof(float));
            }
            alpha[column] += (float)dot->alpha / 255 * weight;
        }
    }
    return tile;
}

void rt_preview_encode_as(const struct rt_preview *preview, const struct rt_output *output, uint32_t side_max,
                          struct rt_buffer *out)
{
    while (preview->output.channel != output->channel) {
        preview = preview->next;
    }
    struct rt_output png = *output;
    png.format = RT_FORMAT_PNG;
    png.bit_depth = 0;
    png.transparent = true;
    struct rt_tile tile = shrunk(preview, divide_up(RT_MAX(preview->width, preview->height), side_max));
    struct rt_banded whole = rt_banded_of(&tile);
    struct rt_tone *tone = rt_tone_new(&png, &whole, NULL);
    struct rt_picture picture = {tile.rect.width, tile.rect.height, 4, rt_alloc_bulk(rt_pixel_count(tile.rect), 4)};
    for (uint32_t row = 0; row < picture.height; row++) {
        rt_tone_row(tone, &tile, row, picture.bytes + (size_t)row * picture.width * 4);
    }
    rt_encode_picture(&picture, RT_FORMAT_PNG, out);
    free(picture.bytes);
    free(tone);
    free(tile.values);
}

void rt_preview_encode(const struct rt_preview *preview, uint32_t side_max, struct rt_buffer *out)
{
    rt_preview_encode_as(preview, &preview->output, side_max, out);
}
