#include "common/denoise/noisy_patch.h"

#include "common/denoise/bleed.h"
#include "common/denoise/process/task.h"
#include "common/film/pixels.h"

#include <math.h>

/* Less than one sample covers, so it is what rounding leaves of none. */
#define COVER_MIN (0.5F / RT_SAMPLES_MAX)
/* The filter leaves this much haze on a floor in full light. */
#define SHADOW_MIN (1.0F / 255)

bool rt_noisy_patch_init(struct rt_noisy_patch *patch, const struct rt_camera *camera, uint32_t patch_index,
                         struct rt_error *err)
{
    struct rt_rect surroundings = rt_patch_surroundings(camera->region, patch_index);
    *patch = (struct rt_noisy_patch){camera->region, surroundings, rt_camera_denoised_channels(camera), {0}};
    return rt_denoiser_memory_init(&patch->memory, surroundings.width, surroundings.height, err);
}

void rt_noisy_patch_release(struct rt_noisy_patch *patch)
{
    rt_denoiser_memory_release(&patch->memory);
}

static struct denoise_pixel *pixel_at(const struct rt_noisy_patch *patch, uint32_t x, uint32_t y)
{
    struct rt_rect rect = patch->surroundings;
    return &patch->memory.task->pixels[(size_t)(y - rect.y) * rect.width + (x - rect.x)];
}

void rt_noisy_patch_add(struct rt_noisy_patch *patch, const struct rt_tile *tile)
{
    struct rt_rect part = rt_rect_overlap(patch->surroundings, tile->rect);
    size_t plane_size = rt_pixel_count(tile->rect);
    for (uint32_t y = part.y; part.width > 0 && y < part.y + part.height; y++) {
        uint32_t row = y - tile->rect.y, left = part.x - tile->rect.x;
        const float *color = rt_tile_row(tile, RT_CHANNEL_COLOR, row),
                    *alpha = rt_tile_row(tile, RT_CHANNEL_ALPHA, row);
        const float *albedo = rt_tile_row(tile, RT_CHANNEL_GUIDE_ALBEDO, row),
                    *normal = rt_tile_row(tile, RT_CHANNEL_GUIDE_NORMAL, row);
        const float *catcher = rt_tile_row(tile, RT_CHANNEL_CATCHER, row);
        struct denoise_pixel *pixel = pixel_at(patch, part.x, y);
        for (uint32_t x = left; x < left + part.width; x++, pixel++) {
            for (size_t axis = 0; axis < 3; axis++) {
                pixel->color[axis] = color[axis * plane_size + x];
                pixel->albedo[axis] = albedo[axis * plane_size + x];
                pixel->normal[axis] = normal[axis * plane_size + x];
            }
            pixel->shadow = catcher ? catcher[plane_size + x] : 0;
            pixel->caught = catcher ? catcher[x] : 0;
            pixel->cover = (alpha ? alpha[x] : 1) - pixel->caught * pixel->shadow;
            pixel->cover = pixel->caught > 0 && pixel->cover < COVER_MIN ? 0 : pixel->cover;
        }
    }
}

/* An edge is filtered as if the surface filled the pixel, and then takes its own cover again. Filtered as it is, its
 * colour would no longer match its alpha, and show as a fringe. */
static void remove_cover(struct denoise_pixel *pixel)
{
    for (size_t axis = 0; pixel->cover > 0 && axis < 3; axis++) {
        pixel->color[axis] = rt_finite((double)pixel->color[axis] / pixel->cover);
        pixel->albedo[axis] /= pixel->cover;
        pixel->normal[axis] /= pixel->cover + pixel->caught;
    }
}

bool rt_noisy_patch_denoise(struct rt_noisy_patch *patch, const struct rt_denoiser_run *run, struct rt_error *err)
{
    struct denoise_task *task = patch->memory.task;
    size_t count = patch->denoised_channels >> RT_CHANNEL_ALPHA & 1 ? rt_pixel_count(patch->surroundings) : 0;
    for (size_t index = 0; index < count; index++) {
        task->has_shadows |= task->pixels[index].caught > 0;
        remove_cover(&task->pixels[index]);
    }
    if (count > 0) {
        rt_bleed_past_edges(task);
    }
    return rt_denoiser_filter(&patch->memory, run, err);
}

static float denoised_alpha(const struct denoise_pixel *pixel)
{
    return fminf(pixel->cover + (pixel->shadow >= SHADOW_MIN ? pixel->caught * fminf(pixel->shadow, 1) : 0), 1);
}

struct rt_tile rt_noisy_patch_piece(const struct rt_noisy_patch *patch, uint32_t piece_index, float *values)
{
    struct rt_tile piece = {rt_tile_rect(patch->region, RT_PIECE_SIDE, piece_index), patch->denoised_channels, values};
    size_t plane_size = rt_pixel_count(piece.rect);
    for (uint32_t row = 0; row < piece.rect.height; row++) {
        float *color = rt_tile_row(&piece, RT_CHANNEL_COLOR, row), *alpha = rt_tile_row(&piece, RT_CHANNEL_ALPHA, row);
        const struct denoise_pixel *pixel = pixel_at(patch, piece.rect.x, piece.rect.y + row);
        for (uint32_t x = 0; x < piece.rect.width; x++, pixel++) {
            for (size_t axis = 0; axis < 3; axis++) {
                color[axis * plane_size + x] = rt_finite((double)pixel->color[axis] * pixel->cover);
            }
            if (alpha) {
                alpha[x] = denoised_alpha(pixel);
            }
        }
    }
    return piece;
}
