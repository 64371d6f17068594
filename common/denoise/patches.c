#include "common/denoise/patches.h"

#include "common/base/memory.h"

struct rt_tile_block rt_tiles_touching(struct rt_rect region, uint32_t side, struct rt_rect rect)
{
    uint32_t left = (rect.x - region.x) / side, right = (rect.x - region.x + rect.width - 1) / side;
    uint32_t top = (rect.y - region.y) / side, bottom = (rect.y - region.y + rect.height - 1) / side;
    uint32_t stride = (region.width + side - 1) / side, column_count = right - left + 1;
    return (struct rt_tile_block){top * stride + left, column_count, column_count * (bottom - top + 1), stride};
}

struct rt_rect rt_rect_overlap(struct rt_rect first, struct rt_rect second)
{
    uint32_t left = RT_MAX(first.x, second.x), right = RT_MIN(first.x + first.width, second.x + second.width);
    uint32_t top = RT_MAX(first.y, second.y), bottom = RT_MIN(first.y + first.height, second.y + second.height);
    return (struct rt_rect){left, top, right > left ? right - left : 0, bottom > top ? bottom - top : 0};
}

struct rt_rect rt_patch_surroundings(struct rt_rect region, uint32_t patch_index)
{
    struct rt_rect patch = rt_tile_rect(region, RT_PATCH_SIDE, patch_index);
    uint32_t left = RT_MIN(patch.x, RT_PATCH_MARGIN), top = RT_MIN(patch.y, RT_PATCH_MARGIN);
    return rt_rect_overlap(region, (struct rt_rect){patch.x - left, patch.y - top, patch.width + left + RT_PATCH_MARGIN,
                                                    patch.height + top + RT_PATCH_MARGIN});
}

struct rt_tile_block rt_patch_pieces(struct rt_rect region, uint32_t patch_index)
{
    return rt_tiles_touching(region, RT_PIECE_SIDE, rt_tile_rect(region, RT_PATCH_SIDE, patch_index));
}
