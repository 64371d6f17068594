#include "common/codecs/srgb.h"

#include "common/base/memory.h"
#include "common/math/elementary.h"

#include <stdlib.h>

static const double STRAIGHT_END = 0.0031308;

double rt_linear_from_srgb(double encoded)
{
    return encoded <= 12.92 * STRAIGHT_END ? encoded / 12.92 : rt_pow((encoded + 0.055) / 1.055, 2.4);
}

double rt_srgb_from_linear(double linear)
{
    return linear <= STRAIGHT_END ? 12.92 * linear : 1.055 * rt_pow(linear, 1 / 2.4) - 0.055;
}

void rt_image_make_linear(struct rt_image *image)
{
    bool is_deep = image->format == RT_TEXELS_RGBA16;
    if (!is_deep && image->format != RT_TEXELS_RGBA8) {
        return;
    }
    size_t white = is_deep ? UINT16_MAX : UINT8_MAX, count = (size_t)image->width * image->height;
    float *table = rt_alloc(white + 1, sizeof *table), *texels = rt_alloc_bulk(count, 3 * sizeof *texels);
    for (size_t value = 0; value <= white; value++) {
        table[value] = (float)rt_linear_from_srgb((double)value / (double)white);
    }
    for (size_t index = 0; index < 3 * count; index++) {
        size_t at = index / 3 * 4 + index % 3;
        texels[index] = table[is_deep ? ((const uint16_t *)image->texels)[at] : ((const uint8_t *)image->texels)[at]];
    }
    free(table);
    free(image->texels);
    image->texels = texels;
    image->format = RT_TEXELS_RGB_FLOAT;
}
