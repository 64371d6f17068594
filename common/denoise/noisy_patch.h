/* common/denoise/noisy_patch.h: one patch, from its noisy tiles to its denoised pieces.
 *
 * Alpha stays as it was traced, except on a shadow catcher, where it is the picture and as noisy as any light. */
#pragma once

#include "common/denoise/denoiser.h"
#include "common/denoise/patches.h"

enum { RT_PIECE_VALUES_MAX = RT_PIECE_SIDE * RT_PIECE_SIDE * 4 };

struct rt_noisy_patch {
    struct rt_rect region, surroundings;
    uint32_t denoised_channels;
    struct rt_denoiser_memory memory;
};

/* The camera has a denoised output. */
bool rt_noisy_patch_init(struct rt_noisy_patch *patch, const struct rt_camera *camera, uint32_t patch_index,
                         struct rt_error *err);
void rt_noisy_patch_release(struct rt_noisy_patch *patch);
/* Takes what lies in its surroundings of a tile with the camera's channels. Threads may add different tiles at once. */
void rt_noisy_patch_add(struct rt_noisy_patch *patch, const struct rt_tile *tile);
/* Once, after all tiles. Blocks, and fails as rt_denoiser_filter does. */
bool rt_noisy_patch_denoise(struct rt_noisy_patch *patch, const struct rt_denoiser_run *run, struct rt_error *err);
/* After that, one of rt_patch_pieces, in RT_PIECE_VALUES_MAX values. */
struct rt_tile rt_noisy_patch_piece(const struct rt_noisy_patch *patch, uint32_t piece_index, float *values);
