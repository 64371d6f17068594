/* master/frames/tiling.h: how a camera is cut into tiles, and its coarse pass. Pure. */
#pragma once

#include "common/scene/tile.h"

#include <stdbool.h>

enum { TILING_TILES_MAX = 1 << 22, TILING_COARSE_SIDE = 64 };

/* Small enough that many workers end a frame together, and large enough that messages cost nothing. */
uint32_t tiling_choose_side(const struct rt_camera *camera, uint32_t frame_index);
/* The side that was asked for, or less where a tile of so many channels would not fit in a message. */
uint32_t tiling_fit_side(const struct rt_camera *camera, uint32_t side);
/* The same view, small and with few samples. False if the frame is so short that the pass would be a waste. */
bool tiling_coarse_camera(const struct rt_camera *camera, struct rt_camera *out);
