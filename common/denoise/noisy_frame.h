/* common/denoise/noisy_frame.h: a whole frame denoised on this machine, patch by patch as a farm does it. */
#pragma once

#include "common/denoise/noisy_patch.h"
#include "common/film/film.h"

struct rt_noisy_frame {
    struct rt_noisy_patch *patches;
    uint32_t patch_count;
};

/* For a camera with no denoised output it is empty, and the other calls do nothing. */
bool rt_noisy_frame_init(struct rt_noisy_frame *frame, const struct rt_camera *camera, struct rt_error *err);
void rt_noisy_frame_release(struct rt_noisy_frame *frame);
/* Threads may add different tiles at once. */
void rt_noisy_frame_add(struct rt_noisy_frame *frame, const struct rt_tile *tile);
/* Once, after all tiles: gives the film its denoised colour. The run's progress is that of the whole frame. */
bool rt_noisy_frame_denoise(struct rt_noisy_frame *frame, struct rt_film *film, const struct rt_denoiser_run *run,
                            struct rt_error *err);
