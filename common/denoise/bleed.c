#include "common/denoise/bleed.h"

#include <string.h>

enum { REACH = 8 };

enum surface { SUBJECT, CATCHER };

static const struct denoise_pixel *surface_at(const struct denoise_task *task, enum surface surface, int64_t x,
                                              int64_t y)
{
    bool is_inside = x >= 0 && y >= 0 && x < task->width && y < task->height;
    const struct denoise_pixel *pixel = is_inside ? &task->pixels[y * task->width + x] : NULL;
    return pixel && (surface == SUBJECT ? pixel->cover : pixel->caught) > 0 ? pixel : NULL;
}

/* Mirrored at the nearest edge. Copies of the edge itself would make streaks, which the filter keeps as detail. */
static const struct denoise_pixel *find_mirror_image(const struct denoise_task *task, enum surface surface, int64_t x,
                                                     int64_t y)
{
    static const int64_t directions[][2] = {{1, 0}, {-1, 0}, {0, 1}, {0, -1}, {1, 1}, {-1, -1}, {1, -1}, {-1, 1}};
    for (int64_t distance = 1; distance <= REACH; distance++) {
        for (size_t index = 0; index < sizeof directions / sizeof *directions; index++) {
            int64_t step_x = directions[index][0] * distance, step_y = directions[index][1] * distance;
            const struct denoise_pixel *edge = surface_at(task, surface, x + step_x, y + step_y);
            if (edge) {
                const struct denoise_pixel *image = surface_at(task, surface, x + 2 * step_x, y + 2 * step_y);
                return image ? image : edge;
            }
        }
    }
    return NULL;
}

void rt_bleed_past_edges(struct denoise_task *task)
{
    for (uint32_t y = 0; y < task->height; y++) {
        for (uint32_t x = 0; x < task->width; x++) {
            struct denoise_pixel *pixel = &task->pixels[(size_t)y * task->width + x];
            const struct denoise_pixel *source = pixel->cover > 0 ? NULL : find_mirror_image(task, SUBJECT, x, y);
            if (source) {
                memcpy(pixel->color, source->color, sizeof pixel->color);
            }
            /* A shadow is filtered by the same guides, and needs the floor's own. */
            if (source && !task->has_shadows) {
                memcpy(pixel->albedo, source->albedo, sizeof pixel->albedo);
                memcpy(pixel->normal, source->normal, sizeof pixel->normal);
            }
            source = task->has_shadows && pixel->caught == 0 ? find_mirror_image(task, CATCHER, x, y) : NULL;
            pixel->shadow = source ? source->shadow : pixel->shadow;
        }
    }
}
