/* common/denoise/patches.h: how a frame is cut for denoising. Pure.
 *
 * A region's patches are its tiles of RT_PATCH_SIDE. Each is denoised alone, from its surroundings, so memory does not
 * grow with the frame. The result comes in pieces, which are the region's tiles of RT_PIECE_SIDE. */
#pragma once

#include "common/scene/tile.h"

enum {
    RT_PATCH_SIDE = 2048,
    RT_PIECE_SIDE = 256,
    RT_PATCH_MARGIN = 128,     /* more than the network sees to either side of a pixel */
    RT_DENOISING_SAMPLES = 16, /* paths that take about as long as denoising a pixel */
};

/* A block of the tiles that cut a region. */
struct rt_tile_block {
    uint32_t first_index, column_count, count;
    uint32_t stride; /* the region's columns */
};

/* A rectangle's tiles are those that it touches. It lies in the region. */
struct rt_tile_block rt_tiles_touching(struct rt_rect region, uint32_t side, struct rt_rect rect);

/* They are counted row by row. */
static inline uint32_t rt_tile_block_index(struct rt_tile_block block, uint32_t place)
{
    return block.first_index + place / block.column_count * block.stride + place % block.column_count;
}

static inline bool rt_tile_block_holds(struct rt_tile_block block, uint32_t tile_index)
{
    uint32_t offset = tile_index - block.first_index;
    return offset % block.stride < block.column_count && offset / block.stride < block.count / block.column_count;
}

/* Has no width or no height if they do not overlap. */
struct rt_rect rt_rect_overlap(struct rt_rect first, struct rt_rect second);
struct rt_rect rt_patch_surroundings(struct rt_rect region, uint32_t patch_index);
struct rt_tile_block rt_patch_pieces(struct rt_rect region, uint32_t patch_index);
