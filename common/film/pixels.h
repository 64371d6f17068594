/* common/film/pixels.h: what the parts of the image library share about blocks of pixels. */
#pragma once

#include "common/base/memory.h"
#include "common/scene/tile.h"

#include <float.h>

static inline size_t rt_pixel_count(struct rt_rect rect)
{
    return (size_t)rect.width * rect.height;
}

/* A row of a channel's first plane, or NULL if the tile lacks the channel. Its next plane is rt_pixel_count on. */
static inline float *rt_tile_row(const struct rt_tile *tile, enum rt_channel channel, uint32_t row)
{
    if (!(tile->channels >> channel & 1)) {
        return NULL;
    }
    size_t plane = rt_first_plane(tile->channels, channel);
    return tile->values + plane * rt_pixel_count(tile->rect) + (size_t)row * tile->rect.width;
}

/* NaN becomes low. */
static inline double rt_clamped(double value, double low, double high)
{
    return value > low ? (value < high ? value : high) : low;
}

/* NaN becomes 0. */
static inline float rt_finite(double value)
{
    return value == value ? (float)rt_clamped(value, -FLT_MAX, FLT_MAX) : 0;
}

/* In doubles, so that no float overflows it. */
static inline double rt_wide_luminance(double red, double green, double blue)
{
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue;
}
