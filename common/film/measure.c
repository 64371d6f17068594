#include "common/film/measure.h"

#include "common/film/pixels.h"
#include "common/math/elementary.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define BLACK_FLOOR 1e-6 /* keeps the logarithm of a black pixel finite */

enum { DIGIT_BITS = 11, DIGIT_COUNT = 1 << DIGIT_BITS, FIRST_DIGIT_SHIFT = 2 * DIGIT_BITS };

struct row_sum {
    double logarithms;
    size_t count;
};

struct survey {
    const struct rt_banded *frame;
    uint32_t top;      /* the frame's row at which its band starts */
    float *luminances; /* a row for each thread */
    struct row_sum *sums;
    uint32_t *histograms; /* DIGIT_COUNT for each thread */
    uint32_t prefix;      /* the bits of the wanted luminance that lie above the digit being counted */
    int shift;
};

/* Fills the thread's row with the luminances of the pixels that count. */
static const float *row_luminances(const struct survey *survey, size_t row, unsigned thread_index, size_t *count)
{
    const struct rt_tile *frame = survey->frame->band;
    const float *red = rt_tile_row(frame, RT_CHANNEL_COLOR, row), *alpha = rt_tile_row(frame, RT_CHANNEL_ALPHA, row);
    const float *green = red + rt_pixel_count(frame->rect), *blue = green + rt_pixel_count(frame->rect);
    float *luminances = survey->luminances + (size_t)thread_index * frame->rect.width;
    size_t kept = 0;
    for (uint32_t x = 0; x < frame->rect.width; x++) {
        if (alpha && !(alpha[x] > 0)) {
            continue;
        }
        double luminance = rt_wide_luminance(RT_MAX(red[x], 0), RT_MAX(green[x], 0), RT_MAX(blue[x], 0));
        luminances[kept++] = (float)rt_clamped(alpha ? luminance / alpha[x] : luminance, 0, FLT_MAX);
    }
    *count = kept;
    return luminances;
}

/* One logarithm of the row's product, whose exponent is set aside before it can overflow: 6 floats fit a double. */
static void sum_logarithms(void *context, size_t row, unsigned thread_index)
{
    struct survey *survey = context;
    size_t count;
    const float *luminances = row_luminances(survey, row, thread_index, &count);
    double product = 1, doublings = 0;
    for (size_t start = 0; start < count; start += 6) {
        for (size_t index = start; index < RT_MIN(start + 6, count); index++) {
            product *= luminances[index] + BLACK_FLOOR;
        }
        int exponent;
        product = frexp(product, &exponent);
        doublings += exponent;
    }
    survey->sums[survey->top + row] = (struct row_sum){rt_ln(product) + doublings * M_LN2, count};
}

static void count_digits(void *context, size_t row, unsigned thread_index)
{
    struct survey *survey = context;
    uint32_t *histogram = survey->histograms + (size_t)thread_index * DIGIT_COUNT;
    size_t count;
    const float *luminances = row_luminances(survey, row, thread_index, &count);
    for (size_t index = 0; index < count; index++) {
        uint32_t bits;
        memcpy(&bits, &luminances[index], sizeof bits);
        bits >>= survey->shift;
        if (bits >> DIGIT_BITS == survey->prefix) {
            histogram[bits % DIGIT_COUNT]++;
        }
    }
}

static void visit_rows(struct survey *survey, struct rt_pool *pool,
                       void (*task)(void *context, size_t row, unsigned thread_index))
{
    const struct rt_banded *frame = survey->frame;
    for (survey->top = 0; survey->top < frame->rect.height; survey->top += frame->band->rect.height) {
        rt_banded_reach(frame, survey->top);
        rt_pool_for(pool, frame->band->rect.height, task, survey);
    }
}

/* Radix selection, which needs no copy of the frame. Floats that are not negative sort as their bits do. */
static float luminance_of_rank(struct survey *survey, size_t rank, struct rt_pool *pool)
{
    unsigned thread_count = rt_pool_thread_count(pool);
    for (survey->shift = FIRST_DIGIT_SHIFT; survey->shift >= 0; survey->shift -= DIGIT_BITS) {
        uint32_t *counts = survey->histograms = rt_alloc((size_t)thread_count * DIGIT_COUNT, sizeof *counts);
        visit_rows(survey, pool, count_digits);
        for (size_t index = DIGIT_COUNT; index < (size_t)thread_count * DIGIT_COUNT; index++) {
            counts[index % DIGIT_COUNT] += counts[index];
        }
        uint32_t digit = 0;
        /* The counts fall short if a tile was damaged between passes. */
        while (digit < DIGIT_COUNT - 1 && rank >= counts[digit]) {
            rank -= counts[digit++];
        }
        survey->prefix = survey->prefix << DIGIT_BITS | digit;
        free(counts);
    }
    float luminance;
    memcpy(&luminance, &survey->prefix, sizeof luminance);
    return luminance;
}

struct rt_brightness rt_measure_brightness(const struct rt_banded *frame, float burn_percent, struct rt_pool *pool)
{
    struct survey survey = {
        .frame = frame,
        .luminances = rt_alloc_bulk((size_t)rt_pool_thread_count(pool) * frame->rect.width, sizeof(float)),
        .sums = rt_alloc(frame->rect.height, sizeof(struct row_sum)),
    };
    visit_rows(&survey, pool, sum_logarithms);
    struct row_sum total = {0};
    for (uint32_t row = 0; row < frame->rect.height; row++) {
        total.logarithms += survey.sums[row].logarithms;
        total.count += survey.sums[row].count;
    }
    struct rt_brightness brightness = {.log_average = 1};
    if (total.count) {
        double count = (double)total.count, rank = rt_clamped(count * (100.0 - burn_percent) / 100, 0, count - 1);
        brightness.log_average = rt_finite(rt_exp(total.logarithms / count));
        brightness.white = luminance_of_rank(&survey, (size_t)rank, pool);
    }
    free(survey.luminances);
    free(survey.sums);
    return brightness;
}

struct rt_depth_range rt_measure_depth(const struct rt_banded *frame)
{
    struct rt_depth_range range = {FLT_MAX, 0};
    for (uint32_t row = 0; row < frame->rect.height; row++) {
        const float *depths = rt_tile_row(frame->band, RT_CHANNEL_DEPTH, rt_banded_reach(frame, row));
        for (uint32_t x = 0; x < frame->rect.width; x++) {
            if (depths[x] > 0) {
                range.nearest = RT_MIN(range.nearest, depths[x]);
                range.farthest = RT_MAX(range.farthest, depths[x]);
            }
        }
    }
    return range;
}
