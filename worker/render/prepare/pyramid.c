#include "worker/render/prepare/pyramid.h"

#include "common/math/elementary.h"

#include <stdlib.h>

enum { TASK_TEXELS = 1 << 15, RUN_TEXELS = 64 };

/* The way back goes by the root of the linear value, whose even steps are finer than any curve's. */
static uint32_t root_step_count(uint32_t code_count)
{
    return code_count == 256 ? 4096 : 2 * code_count;
}

static float undo_curve(double value, enum rt_texture_curve curve)
{
    if (curve == RT_CURVE_GAMMA_22) {
        return (float)rt_pow(value, 2.2);
    }
    return (float)(value <= 0.04045 ? value / 12.92 : rt_pow((value + 0.055) / 1.055, 2.4));
}

float *curve_table_new(enum rt_texel_format format, enum rt_texture_curve curve, float normalizer)
{
    uint32_t code_count = (uint32_t)format_top(format) + 1, step_count = root_step_count(code_count);
    float *table = rt_alloc_bulk(1, code_count * sizeof *table + (step_count + 1) * sizeof(uint16_t));
    for (uint32_t code = 0; code < code_count; code++) {
        table[code] = undo_curve(code / (double)normalizer, curve);
    }
    uint16_t *codes = (uint16_t *)(table + code_count);
    for (uint32_t step = 0, code = 0; step <= step_count; step++) {
        double root = (double)step / step_count, value = root * root * table[code_count - 1];
        while (code + 1 < code_count && value > ((double)table[code] + table[code + 1]) / 2) {
            code++;
        }
        codes[step] = (uint16_t)code;
    }
    return table;
}

static uint32_t level_count_of(const struct rt_image *image)
{
    return 32 - __builtin_clz(image->width | image->height);
}

static size_t level_bytes(const struct rt_image *image, uint32_t level)
{
    struct rt_image reduced = {.width = side_at_level(image->width, level),
                               .height = side_at_level(image->height, level),
                               .format = image->format};
    return rt_image_bytes(&reduced);
}

size_t pyramid_bytes(const struct rt_image *image)
{
    size_t bytes = 0;
    for (uint32_t level = 1; level < level_count_of(image); level++) {
        bytes += level_bytes(image, level);
    }
    return bytes;
}

void pyramid_attach(struct texel_map *map, const struct rt_image *image, const void *block)
{
    map->level_count = level_count_of(image);
    for (uint32_t level = 1; level < map->level_count; level++) {
        map->levels[level] = block;
        block = (const char *)block + level_bytes(image, level);
    }
}

/* The texels of a side that one texel of the next level covers: two halves, or parts of three if the side is odd. */
struct taps {
    uint32_t count;
    float weights[3];
};

LANE_INLINE struct taps taps_at(uint32_t side, uint32_t place)
{
    if (side % 2 == 0) {
        return (struct taps){2, {0.5F, 0.5F}};
    }
    uint32_t half = side / 2;
    float unit = 1 / (float)side;
    return side == 1 ? (struct taps){1, {1}}
                     : (struct taps){3, {(float)(half - place) * unit, (float)half * unit, (float)(place + 1) * unit}};
}

/* `root_scale` takes a linear colour to the square of its root step. */
LANE_INLINE vint root_steps(vfloat value, float root_scale, uint32_t code_count)
{
    vfloat roots = vsqrt(vmax(value * root_scale, vsplat(0))) + 0.5F;
    return vtruncate(vmin(roots, vsplat((float)root_step_count(code_count))));
}

/* Rounds to what texel_at reads. */
LANE_INLINE void texel_put(void *texels, size_t index, vquad value, const float *curve, float root_scale,
                           enum texel_coding coding)
{
    if (coding == CODING_RGB_FLOAT || coding == CODING_RGBA_FLOAT) {
        size_t count = coding == CODING_RGB_FLOAT ? 3 : 4;
        memcpy((float *)texels + count * index, &value, count * sizeof(float));
        return;
    }
    bool is_bytes = coding == CODING_BYTES || coding == CODING_CURVED_BYTES;
    uint32_t code_count = is_bytes ? 256 : 65536;
    vint codes = vtruncate(value + 0.5F);
    if (coding == CODING_CURVED_BYTES || coding == CODING_CURVED_SHORTS) {
        const uint16_t *by_root = (const uint16_t *)(curve + code_count);
        vint steps = root_steps(value, root_scale, code_count);
        codes = (vint){by_root[steps[0]], by_root[steps[1]], by_root[steps[2]], codes[3]};
    }
    if (is_bytes) {
        uint8_t bytes[4] = {codes[0], codes[1], codes[2], codes[3]};
        memcpy((uint8_t *)texels + 4 * index, bytes, sizeof bytes);
    } else {
        uint16_t shorts[4] = {codes[0], codes[1], codes[2], codes[3]};
        memcpy((uint16_t *)texels + 4 * index, shorts, sizeof shorts);
    }
}

LANE_INLINE vquad mean_of_taps(const struct pyramid_job *job, const void *texels, size_t first, size_t width,
                               struct taps across, struct taps down, enum texel_coding coding)
{
    const float *curve = job->map->curve;
    vquad sum = {0}, present_sum = {0};
    for (uint32_t y = 0; y < down.count; y++) {
        for (uint32_t x = 0; x < across.count; x++) {
            vquad texel = texel_at(texels, first + y * width + x, curve, coding);
            vquad share = texel * (across.weights[x] * down.weights[y]);
            sum += share;
            present_sum += share * texel[3];
        }
    }
    if (!job->weighs_by_alpha || !(sum[3] > 0)) {
        return sum;
    }
    vquad mean = present_sum / sum[3];
    mean[3] = sum[3];
    return mean;
}

/* Some rows of one level. */
struct band {
    const struct pyramid_job *job;
    uint32_t level, first_row, end_row;
};

/* Two channels at a time, with room between them for the sum. */
LANE_INLINE uint32_t mean_of_bytes(const uint32_t *upper, const uint32_t *lower)
{
    uint64_t pairs[2], mask = 0x00ff00ff00ff00ff;
    memcpy(&pairs[0], upper, sizeof *pairs);
    memcpy(&pairs[1], lower, sizeof *pairs);
    uint64_t even = (pairs[0] & mask) + (pairs[1] & mask), odd = (pairs[0] >> 8 & mask) + (pairs[1] >> 8 & mask);
    return (uint32_t)(((even + (even >> 32) + 0x20002) >> 2 & mask) | ((odd + (odd >> 32) + 0x20002) >> 2 & mask) << 8);
}

/* The sum of a channel of four curved texels. Adding before the channels are put side by side spares shuffles. */
LANE_INLINE float curved_sum(const uint8_t *upper, const uint8_t *lower, const float *curve)
{
    return (curve[upper[0]] + curve[upper[4]]) + (curve[lower[0]] + curve[lower[4]]);
}

/* Colour images are most of the work. The long way through each root overlaps with others in a loop of its own. */
static void halve_curved_row(uint8_t *to, const uint8_t *upper, size_t width, const float *curve, float root_scale)
{
    const uint16_t *by_root = (const uint16_t *)(curve + 256);
    for (size_t left = width / 2; left;) {
        size_t count = RT_MIN(left, RUN_TEXELS);
        float sums[3][RUN_TEXELS] = {0};
        int32_t steps[3][RUN_TEXELS];
        for (size_t x = 0; x < count; x++, upper += 8) {
            const uint8_t *lower = upper + 4 * width;
            sums[0][x] = curved_sum(upper, lower, curve);
            sums[1][x] = curved_sum(upper + 1, lower + 1, curve);
            sums[2][x] = curved_sum(upper + 2, lower + 2, curve);
            to[4 * x + 3] = (uint8_t)((upper[3] + upper[7] + lower[3] + lower[7] + 2) / 4);
        }
        for (int part = 0; part < 3; part++) {
            for (size_t x = 0; x < count; x += LANES) {
                vstore(&steps[part][x], (vfloat)root_steps(vload(&sums[part][x]) * 0.25F, root_scale, 256));
            }
        }
        for (size_t x = 0; x < count; x++, to += 4) {
            to[0] = (uint8_t)by_root[steps[0][x]];
            to[1] = (uint8_t)by_root[steps[1][x]];
            to[2] = (uint8_t)by_root[steps[2][x]];
        }
        left -= count;
    }
}

/* Most images have even sides, and each texel is the plain mean of four. */
LANE_INLINE void halve_row(void *to, const void *from, size_t width, size_t row, const float *curve, float root_scale,
                           enum texel_coding coding)
{
    if (coding == CODING_CURVED_BYTES) {
        halve_curved_row((uint8_t *)to + 2 * row * width, (const uint8_t *)from + 8 * row * width, width, curve,
                         root_scale);
        return;
    }
    for (size_t index = row * width / 2, first = 2 * row * width; index < (row + 1) * width / 2; index++, first += 2) {
        if (coding == CODING_BYTES) {
            const uint32_t *upper = (const uint32_t *)from + first;
            ((uint32_t *)to)[index] = mean_of_bytes(upper, upper + width);
        } else {
            vquad upper = texel_at(from, first, curve, coding) + texel_at(from, first + 1, curve, coding);
            vquad lower =
                texel_at(from, first + width, curve, coding) + texel_at(from, first + width + 1, curve, coding);
            texel_put(to, index, (upper + lower) * 0.25F, curve, root_scale, coding);
        }
    }
}

LANE_INLINE void reduce_band(const struct band *band, enum texel_coding coding)
{
    const struct texel_map *map = band->job->map;
    uint32_t width = side_at_level(map->width, band->level - 1), height = side_at_level(map->height, band->level - 1);
    uint32_t new_width = side_at_level(width, 1), code_count = coding == CODING_CURVED_BYTES ? 256 : 65536;
    float steps = (float)root_step_count(code_count);
    float root_scale = map->curve ? steps * steps / map->curve[code_count - 1] : 0;
    for (uint32_t y = band->first_row; y < band->end_row; y++) {
        if ((width | height) % 2 == 0 && !band->job->weighs_by_alpha) {
            halve_row((void *)map->levels[band->level], map->levels[band->level - 1], width, y, map->curve, root_scale,
                      coding);
            continue;
        }
        struct taps down = taps_at(height, y);
        for (uint32_t x = 0; x < new_width; x++) {
            vquad mean = mean_of_taps(band->job, map->levels[band->level - 1], 2 * ((size_t)y * width + x), width,
                                      taps_at(width, x), down, coding);
            texel_put((void *)map->levels[band->level], (size_t)y * new_width + x, mean, map->curve, root_scale,
                      coding);
        }
    }
}

struct bands {
    struct band *items;
    size_t count, capacity;
    struct render_control *control;
};

static void fill_band(void *context, size_t index, unsigned thread_index)
{
    (void)thread_index;
    const struct bands *bands = context;
    if (render_control_step(bands->control)) {
        FOR_CONSTANT_CODING(bands->items[index].job->map->coding, reduce_band, &bands->items[index]);
    }
}

static void add_bands(struct bands *bands, const struct pyramid_job *job, uint32_t level)
{
    uint32_t height = side_at_level(job->map->height, level);
    uint32_t rows = 1 + TASK_TEXELS / side_at_level(job->map->width, level);
    for (uint32_t row = 0; level < job->map->level_count && row < height; row += rows) {
        bands->items = rt_grow(bands->items, &bands->capacity, bands->count + 1, sizeof *bands->items);
        bands->items[bands->count++] = (struct band){job, level, row, RT_MIN(row + rows, height)};
    }
}

bool pyramids_fill(const struct pyramid_job *jobs, size_t job_count, struct rt_pool *pool,
                   struct render_control *control)
{
    struct bands bands = {.control = control};
    for (uint32_t level = 1; job_count && level < LEVELS_MAX; level++) {
        bands.count = 0;
        for (size_t index = 0; index < job_count; index++) {
            add_bands(&bands, &jobs[index], level);
        }
        rt_pool_for(pool, bands.count, fill_band, &bands);
    }
    free(bands.items);
    return render_control_step(control);
}
