/* common/scene/tile.h: rendered pixels on their way from the renderer to the film. */
#pragma once

#include "common/scene/camera.h"

#include <stddef.h>

/* Planar: the planes of the channels present, in the order of enum rt_channel, each row by row. All finite. */
struct rt_tile {
    struct rt_rect rect;
    uint32_t channels; /* bit n for channel n */
    float *values;
};

static inline uint32_t rt_channel_plane_count(enum rt_channel channel)
{
    if (channel == RT_CHANNEL_ALPHA || channel == RT_CHANNEL_DEPTH || channel == RT_CHANNEL_ID) {
        return 1;
    }
    return channel >= RT_CHANNEL_OBJECT_MATTE ? 2 * RT_MATTE_RANKS : channel == RT_CHANNEL_CATCHER ? 2 : 3;
}

/* The index of a channel's first plane; for RT_CHANNEL_COUNT, the number of planes. */
static inline uint32_t rt_first_plane(uint32_t channels, enum rt_channel channel)
{
    uint32_t plane = 0;
    for (enum rt_channel before = 0; before < channel; before++) {
        plane += channels >> before & 1 ? rt_channel_plane_count(before) : 0;
    }
    return plane;
}

static inline size_t rt_tile_value_count(struct rt_rect rect, uint32_t channels)
{
    return (size_t)rect.width * rect.height * rt_first_plane(channels, RT_CHANNEL_COUNT);
}

/* A region is cut into square tiles, numbered row by row. Those at its right and bottom edges may be smaller. */
static inline uint32_t rt_tile_count(struct rt_rect region, uint32_t side)
{
    return ((region.width + side - 1) / side) * ((region.height + side - 1) / side);
}

static inline struct rt_rect rt_tile_rect(struct rt_rect region, uint32_t side, uint32_t index)
{
    uint32_t columns = (region.width + side - 1) / side, x = index % columns * side, y = index / columns * side;
    uint32_t width = region.width - x, height = region.height - y;
    return (struct rt_rect){region.x + x, region.y + y, width < side ? width : side, height < side ? height : side};
}
