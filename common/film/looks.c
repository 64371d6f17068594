#include "common/film/looks.h"

#include "common/codecs/srgb.h"
#include "common/film/pixels.h"
#include "common/math/elementary.h"
#include "common/scene/lut.h"

#include <string.h>

enum { FRACTION_BITS = 23 - RT_CURVE_STEP_BITS, LOWEST_BITS = (127 + RT_CURVE_LOWEST_OCTAVE) << 23 };
enum { STEP_COUNT = RT_CURVE_OCTAVES << RT_CURVE_STEP_BITS };

static double step_start(uint32_t step)
{
    uint32_t bits = LOWEST_BITS + (step << FRACTION_BITS);
    float x;
    memcpy(&x, &bits, sizeof x);
    return x;
}

double rt_curve_at(const struct rt_curve *curve, double x)
{
    if (!(x > step_start(0) && x < step_start(STEP_COUNT))) {
        return x > 1 ? curve->values[STEP_COUNT] : 0;
    }
    float rounded = (float)x;
    uint32_t bits;
    memcpy(&bits, &rounded, sizeof bits);
    uint32_t offset = bits - LOWEST_BITS, step = RT_MIN(offset >> FRACTION_BITS, STEP_COUNT - 1);
    double share = (double)(offset - (step << FRACTION_BITS)) / (1 << FRACTION_BITS);
    return curve->values[step] + share * ((double)curve->values[step + 1] - curve->values[step]);
}

void rt_curve_init_display(struct rt_curve *curve, float gamma)
{
    for (uint32_t step = 0; step <= STEP_COUNT; step++) {
        double x = RT_MIN(step_start(step), 1);
        curve->values[step] = (float)(gamma > 0 ? rt_pow(x, 1.0 / gamma) : rt_srgb_from_linear(x));
    }
}

/* Sobotka's AgX as Blender has it: 10 stops under middle grey and 6.5 over, through a sigmoid. */
static const double AGX_GREY = 0.18, AGX_STOPS_UNDER = 10, AGX_STOPS_OVER = 6.5, AGX_SLOPE = 2.4, AGX_POWER = 1.5;
static const double AGX_GAMMA = 2.4, AGX_HUE_SHIFT = 0.4;
/* To BT.2020 and then towards white; and back out, a little less far. */
static const double AGX_FROM_SRGB[3][3] = {
    {0.54490814, 0.37377946, 0.08138498}, {0.14044006, 0.75410960, 0.10543359}, {0.08882741, 0.17887712, 0.73225000}};
static const double SRGB_FROM_AGX[3][3] = {{1.96455096, -0.85585845, -0.10886711},
                                           {-0.29932243, 1.32645107, -0.02708402},
                                           {-0.16436834, -0.23822464, 1.40266535}};

/* Leaves the origin at the sigmoid's slope, and bends so as to arrive at (width, height). */
static double agx_arm(double x, double width, double height)
{
    double bend = rt_pow(height, -AGX_POWER) - rt_pow(AGX_SLOPE * width, -AGX_POWER);
    double straight = AGX_SLOPE * RT_MIN(x, width);
    return straight / rt_pow(1 + bend * rt_pow(straight, AGX_POWER), 1 / AGX_POWER);
}

void rt_curve_init_agx(struct rt_curve *curve)
{
    double span = AGX_STOPS_UNDER + AGX_STOPS_OVER, grey = rt_pow(AGX_GREY, 1 / AGX_GAMMA);
    for (uint32_t step = 0; step <= STEP_COUNT; step++) {
        double x = rt_ln(step_start(step) / AGX_GREY) / M_LN2 / span;
        double encoded = x <= -AGX_STOPS_UNDER / span ? 0
                         : x < 0                      ? grey - agx_arm(-x, AGX_STOPS_UNDER / span, grey)
                                                      : grey + agx_arm(x, AGX_STOPS_OVER / span, 1 - grey);
        curve->values[step] = (float)rt_pow(encoded, AGX_GAMMA);
    }
}

static void mix(const double matrix[3][3], const double in[3], double out[3])
{
    for (int row = 0; row < 3; row++) {
        out[row] = matrix[row][0] * in[0] + matrix[row][1] * in[1] + matrix[row][2] * in[2];
    }
}

/* The channels from the largest to the smallest. */
static void rank(const double values[3], int order[3])
{
    order[0] = values[0] >= values[1] ? (values[0] >= values[2] ? 0 : 2) : values[1] >= values[2] ? 1 : 2;
    int next = (order[0] + 1) % 3, last = (order[0] + 2) % 3;
    order[1] = values[next] >= values[last] ? next : last;
    order[2] = 3 - order[0] - order[1];
}

void rt_look_agx(const struct rt_curve *agx, double color[3])
{
    double before[3], after[3];
    mix(AGX_FROM_SRGB, color, before);
    for (int part = 0; part < 3; part++) {
        after[part] = rt_curve_at(agx, before[part]);
    }
    /* A hue is where the middle channel lies between the others. The curve moves it, and only part of that is kept. */
    int order[3];
    rank(before, order);
    int top = order[0], middle = order[1], bottom = order[2];
    if (before[top] > before[bottom]) {
        double hue = (before[middle] - before[bottom]) / (before[top] - before[bottom]);
        double unshifted = after[bottom] + hue * (after[top] - after[bottom]);
        after[middle] = unshifted + AGX_HUE_SHIFT * (after[middle] - unshifted);
    }
    mix(SRGB_FROM_AGX, after, color);
}

/* Khronos PBR Neutral: takes off a dielectric's 4% reflection, and compresses only what is nearly white. */
void rt_look_neutral(double color[3])
{
    const double fresnel = 0.04, knee = 0.8 - fresnel, bleaching = 0.15;
    double least = RT_MIN(color[0], RT_MIN(color[1], color[2]));
    double offset = least < 2 * fresnel ? least - least * least / (4 * fresnel) : fresnel;
    double peak = RT_MAX(color[0], RT_MAX(color[1], color[2])) - offset;
    double squeezed = peak > knee ? 1 - (1 - knee) * (1 - knee) / (peak + 1 - 2 * knee) : peak;
    double kept = 1 / (bleaching * (peak - squeezed) + 1), scale = peak > knee ? squeezed / peak : 1;
    for (int part = 0; part < 3; part++) {
        color[part] = (color[part] - offset) * scale * kept + squeezed * (1 - kept);
    }
}

/* Returns the entry before the value, and leaves the share of the way to the next. */
static size_t locate(double *value, const struct rt_lut_domain *domain, int part, size_t size)
{
    double low = domain->low[part], place = rt_clamped((*value - low) / (domain->high[part] - low), 0, 1);
    place *= (double)(size - 1);
    size_t entry = RT_MIN((size_t)place, size - 2);
    *value = place - (double)entry;
    return entry;
}

/* Tetrahedral, as graders' tools do it: greys depend on the cube's diagonal alone. */
static void look_up_cube(const float *entries, const struct rt_lut_domain *domain, size_t side, double color[3])
{
    const size_t strides[3] = {3, 3 * side, 3 * side * side};
    double shares[3];
    for (int part = 0; part < 3; part++) {
        shares[part] = color[part];
        entries += strides[part] * locate(&shares[part], domain, part, side);
    }
    int order[3];
    rank(shares, order);
    for (int part = 0; part < 3; part++) {
        const float *corner = entries + part;
        color[part] = *corner;
        for (int edge = 0; edge < 3; corner += strides[order[edge++]]) {
            color[part] += shares[order[edge]] * ((double)corner[strides[order[edge]]] - *corner);
        }
    }
}

void rt_look_up(const float *lut, double color[3])
{
    struct rt_lut_header header;
    memcpy(&header, lut, sizeof header);
    const float *curve = lut + RT_LUT_HEADER_NUMBERS;
    size_t curve_size = (size_t)header.curve_size;
    for (int part = 0; curve_size && part < 3; part++) {
        const float *entry = curve + 3 * locate(&color[part], &header.curve, part, curve_size) + part;
        color[part] = entry[0] + color[part] * ((double)entry[3] - entry[0]);
    }
    if (header.cube_side > 0) {
        look_up_cube(curve + 3 * curve_size, &header.cube, (size_t)header.cube_side, color);
    }
}
