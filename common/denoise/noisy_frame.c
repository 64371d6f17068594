#include "common/denoise/noisy_frame.h"

#include "common/base/memory.h"

#include <stdlib.h>

bool rt_noisy_frame_init(struct rt_noisy_frame *frame, const struct rt_camera *camera, struct rt_error *err)
{
    uint32_t count = rt_camera_denoised_channels(camera) ? rt_tile_count(camera->region, RT_PATCH_SIDE) : 0;
    *frame = (struct rt_noisy_frame){rt_alloc(count, sizeof *frame->patches), count};
    for (uint32_t index = 0; index < count; index++) {
        if (!rt_noisy_patch_init(&frame->patches[index], camera, index, err)) {
            rt_noisy_frame_release(frame);
            return false;
        }
    }
    return true;
}

void rt_noisy_frame_release(struct rt_noisy_frame *frame)
{
    for (uint32_t index = 0; index < frame->patch_count; index++) {
        rt_noisy_patch_release(&frame->patches[index]);
    }
    free(frame->patches);
    *frame = (struct rt_noisy_frame){0};
}

void rt_noisy_frame_add(struct rt_noisy_frame *frame, const struct rt_tile *tile)
{
    for (uint32_t index = 0; index < frame->patch_count; index++) {
        rt_noisy_patch_add(&frame->patches[index], tile);
    }
}

struct frame_progress {
    const struct rt_denoiser_run *run;
    uint32_t done_count, patch_count;
};

static bool on_patch_progress(void *context, double share, uint64_t cpu_ns)
{
    const struct frame_progress *progress = context;
    const struct rt_denoiser_run *run = progress->run;
    return !run->on_progress ||
           run->on_progress(run->context, (progress->done_count + share) / progress->patch_count, cpu_ns);
}

static void add_pieces(const struct rt_noisy_patch *patch, uint32_t patch_index, struct rt_film *film)
{
    float *values = rt_alloc_bulk(RT_PIECE_VALUES_MAX, sizeof *values);
    struct rt_tile_block pieces = rt_patch_pieces(patch->region, patch_index);
    for (uint32_t place = 0; place < pieces.count; place++) {
        struct rt_tile piece = rt_noisy_patch_piece(patch, rt_tile_block_index(pieces, place), values);
        rt_film_add_denoised(film, &piece);
    }
    free(values);
}

bool rt_noisy_frame_denoise(struct rt_noisy_frame *frame, struct rt_film *film, const struct rt_denoiser_run *run,
                            struct rt_error *err)
{
    struct frame_progress progress = {run, 0, frame->patch_count};
    for (; progress.done_count < frame->patch_count; progress.done_count++) {
        struct rt_noisy_patch *patch = &frame->patches[progress.done_count];
        if (!rt_noisy_patch_denoise(patch, &(struct rt_denoiser_run){run->thread_count, on_patch_progress, &progress},
                                    err)) {
            return false;
        }
        add_pieces(patch, progress.done_count, film);
        rt_noisy_patch_release(patch);
    }
    return true;
}
