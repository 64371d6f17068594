#include "common/film/tone.h"

#include "common/film/looks.h"
#include "common/film/measure.h"
#include "common/film/pixels.h"
#include "common/film/transfer.h"
#include "common/math/elementary.h"

#include <assert.h>
#include <math.h>
#include <stdlib.h>

enum { DEPTH_FARTHEST_BYTE = 32 }; /* light enough to tell from a miss */

struct rt_tone {
    struct rt_tonemap map;
    enum rt_channel channel;
    uint32_t component_count;
    bool is_deep;       /* 16 bits */
    bool rounds;        /* colour goes by way of display values, and not by the course's truncating rules */
    bool truncates;     /* a byte is a value times the gain, with no curve */
    double gain;        /* before the operator */
    double white_scale; /* 1 / W^2 for Photographic, else 1 / curve(W) */
    struct rt_depth_range depths;
    struct rt_transfer transfer;
    const float *view_lut, *look_lut;
    struct rt_curve curves[]; /* where it rounds: the display's, and then AgX's */
};

/* One row of a channel of up to three planes. */
struct row {
    const float *planes[3], *alpha;
    uint32_t width;
};

static bool has_curve(const struct rt_tonemap *map)
{
    return rt_tone_measures_frame(map->kind);
}

bool rt_output_measures_frame(const struct rt_output *output)
{
    if (rt_format_has_floats(output->format)) {
        return false;
    }
    bool measures_color = has_curve(&output->tonemap) && !(output->tonemap.fixed_log_average > 0);
    return output->channel == RT_CHANNEL_DEPTH || (output->channel == RT_CHANNEL_COLOR && measures_color);
}

uint32_t rt_output_component_count(const struct rt_output *output)
{
    bool holds_alpha =
        output->format == RT_FORMAT_PNG || output->format == RT_FORMAT_BMP || output->format == RT_FORMAT_EXR;
    return output->transparent && holds_alpha ? 4 : 3;
}

uint32_t rt_output_component_bytes(const struct rt_output *output)
{
    return output->format == RT_FORMAT_PNG && output->bit_depth == 16 ? 2 : 1;
}

double rt_exposure_gain(float stops)
{
    /* Whole stops are exact, so that 100 at one stop up does not truncate to 199. */
    double bounded = rt_clamped(stops, -100, 100), whole = floor(bounded);
    return ldexp(rt_exp((bounded - whole) * M_LN2), (int)whole);
}

/* Narkowicz's fit to ACES, or Hable's filmic curve. */
static double film_curve(enum rt_tone_operator kind, double x)
{
    if (kind == RT_TONE_ACES) {
        return x * (2.51 * x + 0.03) / (x * (2.43 * x + 0.59) + 0.14);
    }
    return (x * (0.22 * x + 0.03) + 0.002) / (x * (0.22 * x + 0.3) + 0.06) - 1.0 / 30;
}

/* The white point is set before the exposure, which could otherwise not brighten the picture. */
static void fit_curve(struct rt_tone *tone, struct rt_brightness brightness)
{
    double key_scale = tone->map.key / (double)brightness.log_average, white = brightness.white * key_scale;
    tone->gain *= key_scale;
    if (tone->map.kind == RT_TONE_PHOTOGRAPHIC) {
        tone->white_scale = tone->map.burn_percent > 0 && white > 0 ? 1 / (white * white) : 0;
    } else {
        double top = film_curve(tone->map.kind, white);
        tone->white_scale = white > 0 && top > 0 ? 1 / top : 1;
    }
}

static void prepare_curves(struct rt_tone *tone)
{
    enum rt_tone_operator kind = tone->map.kind;
    tone->gain /= kind == RT_TONE_BYTES ? 255 : 1;
    rt_curve_init_display(&tone->curves[0], kind == RT_TONE_BYTES ? 1 : kind >= RT_TONE_AGX ? 0 : tone->map.gamma);
    if (kind == RT_TONE_AGX) {
        rt_curve_init_agx(&tone->curves[1]);
    }
}

static const float *run_of(const struct rt_output *output, uint32_t lut)
{
    assert(!lut || output->lut_numbers);
    return lut ? output->lut_numbers + lut - 1 : NULL;
}

static void prepare_color(struct rt_tone *tone, const struct rt_banded *frame, struct rt_pool *pool)
{
    const struct rt_tonemap *map = &tone->map;
    tone->gain = rt_exposure_gain(map->exposure + map->shown_exposure);
    tone->truncates = !tone->rounds && (map->kind == RT_TONE_BYTES || (map->kind == RT_TONE_LINEAR && map->gamma == 1));
    if (tone->truncates) {
        tone->gain *= map->kind == RT_TONE_LINEAR ? 255 : 1;
        return;
    }
    if (tone->rounds) {
        prepare_curves(tone);
    } else {
        rt_transfer_init(&tone->transfer, map->gamma);
    }
    if (has_curve(map)) {
        struct rt_brightness fixed = {map->fixed_log_average, map->fixed_white};
        fit_curve(tone, fixed.log_average > 0 ? fixed : rt_measure_brightness(frame, map->burn_percent, pool));
    }
}

struct rt_tone *rt_tone_new(const struct rt_output *output, const struct rt_banded *frame, struct rt_pool *pool)
{
    bool is_deep = rt_output_component_bytes(output) == 2;
    bool rounds = is_deep || output->tonemap.kind >= RT_TONE_AGX || output->tonemap.look_lut;
    struct rt_tone *tone = rt_alloc(1, sizeof *tone + (rounds ? 2 * sizeof *tone->curves : 0));
    tone->is_deep = is_deep;
    tone->rounds = rounds;
    tone->view_lut = run_of(output, output->tonemap.view_lut);
    tone->look_lut = run_of(output, output->tonemap.look_lut);
    tone->map = output->tonemap;
    tone->channel = output->channel;
    tone->component_count = rt_output_component_count(output);
    if (tone->channel == RT_CHANNEL_COLOR) {
        prepare_color(tone, frame, pool);
    } else if (tone->channel == RT_CHANNEL_ALBEDO && is_deep) {
        rt_curve_init_display(&tone->curves[0], 0);
    } else if (tone->channel == RT_CHANNEL_ALBEDO) {
        rt_transfer_init(&tone->transfer, 0);
    } else if (tone->channel == RT_CHANNEL_DEPTH) {
        tone->depths = rt_measure_depth(frame);
    }
    return tone;
}

static uint8_t truncated(float value)
{
    return value > 0 ? (value < 255 ? (uint8_t)value : 255) : 0;
}

typedef float floats4 __attribute__((vector_size(16)));
typedef int32_t ints4 __attribute__((vector_size(16)));

static ints4 truncated4(const float *values, float gain)
{
    floats4 scaled, top = {255, 255, 255, 255};
    memcpy(&scaled, values, sizeof scaled);
    scaled *= gain;
    ints4 over = scaled >= top, bounded = ((ints4)scaled & (scaled > 0) & ~over) | ((ints4)top & over);
    return __builtin_convertvector((floats4)bounded, ints4);
}

/* Most of a one-sample frame's time in the film, hence four pixels at once. Returns how many it wrote. */
static uint32_t truncate_rgb_by_fours(const struct row *row, float gain, uint8_t *out)
{
    _Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "pixels are packed with red in the low byte");
    const float *red = row->planes[0], *green = row->planes[1], *blue = row->planes[2];
    uint32_t count = row->width & ~3U;
    for (uint32_t x = 0; x < count; x += 4, out += 12) {
        ints4 rgb = truncated4(red + x, gain) | truncated4(green + x, gain) << 8 | truncated4(blue + x, gain) << 16;
        uint64_t front = (uint64_t)rgb[0] | (uint64_t)rgb[1] << 24 | (uint64_t)rgb[2] << 48;
        uint32_t back = (uint32_t)rgb[2] >> 16 | (uint32_t)rgb[3] << 8;
        memcpy(out, &front, sizeof front);
        memcpy(out + sizeof front, &back, sizeof back);
    }
    return count;
}

/* Maps the luminance and keeps the hue. Doubles hold the square of any float, so a huge sample is just white. */
static void apply_curve(const struct rt_tone *tone, double color[3])
{
    double luminance = rt_wide_luminance(color[0], color[1], color[2]);
    if (luminance <= 0) {
        return;
    }
    double x = RT_MIN(luminance * tone->gain, 1e100), inverse = 1 / luminance;
    double mapped = tone->map.kind == RT_TONE_PHOTOGRAPHIC ? x * (1 + x * tone->white_scale) / (1 + x)
                                                           : film_curve(tone->map.kind, x) * tone->white_scale;
    for (int part = 0; part < 3; part++) {
        double share = color[part] * inverse;
        if (tone->map.saturation != 1) {
            share = tone->map.saturation == 0 ? 1 : rt_pow(share, tone->map.saturation);
        }
        color[part] = mapped * share;
    }
}

/* Rounds a value of 0 to 1 into that component of the pixel. */
static void write_share(const struct rt_tone *tone, double share, uint8_t *pixel, size_t part)
{
    if (tone->is_deep) {
        uint16_t deep = (uint16_t)(rt_clamped(share, 0, 1) * 65535 + 0.5);
        memcpy(pixel + part * sizeof deep, &deep, sizeof deep);
    } else {
        pixel[part] = (uint8_t)(rt_clamped(share, 0, 1) * 255 + 0.5);
    }
}

static void write_display_color(const struct rt_tone *tone, double color[3], double gain, uint8_t *out)
{
    for (int part = 0; part < 3; part++) {
        color[part] *= gain;
    }
    if (tone->map.kind == RT_TONE_AGX) {
        rt_look_agx(&tone->curves[1], color);
    } else if (tone->map.kind == RT_TONE_NEUTRAL) {
        rt_look_neutral(color);
    } else if (tone->view_lut) {
        rt_look_up(tone->view_lut, color);
    }
    for (int part = 0; !tone->view_lut && part < 3; part++) {
        color[part] = rt_curve_at(&tone->curves[0], color[part]);
    }
    if (tone->look_lut) {
        rt_look_up(tone->look_lut, color);
    }
    for (int part = 0; part < 3; part++) {
        write_share(tone, color[part], out, part);
    }
}

static void write_color(const struct rt_tone *tone, const struct row *row, uint32_t x, uint8_t *out)
{
    /* Colour arrives multiplied by coverage, and 8-bit files hold it straight. */
    double straighten = row->alpha && row->alpha[x] > 0 ? 1.0 / row->alpha[x] : 1, color[3], gain = tone->gain;
    for (int part = 0; part < 3; part++) {
        color[part] = rt_clamped(row->planes[part][x] * straighten, 0, FLT_MAX);
    }
    if (has_curve(&tone->map)) {
        apply_curve(tone, color);
        gain = 1;
    }
    if (tone->rounds) {
        write_display_color(tone, color, gain, out);
        return;
    }
    for (int part = 0; part < 3; part++) {
        out[part] = tone->truncates ? truncated((float)color[part] * (float)gain)
                                    : rt_transfer_byte(&tone->transfer, (float)RT_MIN(color[part] * gain, 1));
    }
}

/* Linear in 1 / depth, so that a floor that runs to the horizon does not squeeze all else into white. */
static double depth_share(struct rt_depth_range range, float depth)
{
    if (!(depth > 0)) {
        return 0;
    }
    double span = 1.0 / range.nearest - 1.0 / range.farthest;
    double nearness = span > 0 ? (1.0 / depth - 1.0 / range.farthest) / span : 1;
    return (DEPTH_FARTHEST_BYTE + (255 - DEPTH_FARTHEST_BYTE) * nearness) / 255;
}

static void write_pass(const struct rt_tone *tone, const struct row *row, uint32_t x, uint8_t *out)
{
    for (int part = 0; part < 3; part++) {
        float value = row->planes[part][x];
        if (tone->channel == RT_CHANNEL_DEPTH) {
            write_share(tone, depth_share(tone->depths, value), out, part);
        } else if (tone->channel == RT_CHANNEL_ID) {
            uint8_t byte = (uint8_t)((uint32_t)rt_clamped(value, 0, 0xffffff) * RT_ID_COLOR_FACTOR >> (16 - 8 * part));
            write_share(tone, byte / 255.0, out, part);
        } else if (tone->is_deep) {
            bool is_normal = tone->channel == RT_CHANNEL_NORMAL;
            write_share(tone, is_normal ? (value + 1.0) / 2 : rt_curve_at(&tone->curves[0], value), out, part);
        } else if (tone->channel == RT_CHANNEL_NORMAL) {
            out[part] = truncated(value * 127.5F + 128);
        } else {
            out[part] = rt_transfer_byte(&tone->transfer, value);
        }
    }
}

void rt_tone_row(const struct rt_tone *tone, const struct rt_tile *tile, uint32_t row_index, uint8_t *out)
{
    const float *first = rt_tile_row(tile, tone->channel, row_index);
    assert(first);
    size_t step = rt_channel_plane_count(tone->channel) == 3 ? rt_pixel_count(tile->rect) : 0;
    struct row row = {
        .planes = {first, first + step, first + 2 * step},
        .alpha = tone->component_count == 4 ? rt_tile_row(tile, RT_CHANNEL_ALPHA, row_index) : NULL,
        .width = tile->rect.width,
    };
    uint32_t x = tone->truncates && !row.alpha ? truncate_rgb_by_fours(&row, (float)tone->gain, out) : 0;
    for (; x < row.width; x++) {
        uint8_t *pixel = out + ((size_t)x * tone->component_count << tone->is_deep);
        if (tone->channel == RT_CHANNEL_COLOR) {
            write_color(tone, &row, x, pixel);
        } else {
            write_pass(tone, &row, x, pixel);
        }
        if (row.alpha && tone->is_deep) {
            write_share(tone, row.alpha[x], pixel, 3);
        } else if (row.alpha) {
            pixel[3] = truncated(row.alpha[x] * 255 + 0.5F);
        }
    }
}
