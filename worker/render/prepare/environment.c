#include "worker/render/prepare/environment.h"

#include "common/base/memory.h"
#include "common/math/elementary.h"

#include <stdlib.h>

enum { GRID_SIDE_MAX = 512 };

static double texel_brightness(const struct rt_image *image, size_t index)
{
    if (image->format == RT_TEXELS_RGBA8) {
        const uint8_t *texel = (const uint8_t *)image->texels + 4 * index;
        return texel[0] + texel[1] + texel[2];
    }
    const float *texel = (const float *)image->texels + 3 * index;
    return (double)fabsf(texel[0]) + fabsf(texel[1]) + fabsf(texel[2]);
}

/* Over every texel that the cell touches, so that no lit direction has density 0. */
static double cell_brightness(const struct environment *environment, uint32_t column, uint32_t row)
{
    const struct rt_image *image = environment->image;
    uint64_t columns = environment->columns.count, rows = environment->rows.count;
    size_t left = column * (uint64_t)image->width / columns;
    size_t right = ((column + 1) * (uint64_t)image->width + columns - 1) / columns;
    size_t top = row * (uint64_t)image->height / rows;
    size_t bottom = ((row + 1) * (uint64_t)image->height + rows - 1) / rows;
    double sum = 0;
    for (size_t y = top; y < bottom; y++) {
        for (size_t x = left; x < right; x++) {
            sum += texel_brightness(image, y * image->width + x);
        }
    }
    return sum / (double)((right - left) * (bottom - top));
}

/* Relative solid angle of a probe's cell. Those on and past the rim keep a little, as they may be partly inside. */
static double probe_cell_size(double u, double v)
{
    double radius = RT_MAX(2 * sqrt((u - 0.5) * (u - 0.5) + (v - 0.5) * (v - 0.5)), 1e-6);
    return radius < 0.99 ? rt_sin_degrees(180 * radius) / radius : 0.03;
}

static bool weigh_cells(struct environment *environment, struct render_control *control)
{
    uint32_t columns = environment->columns.count, rows = environment->rows.count;
    bool probe = environment->light->mapping == RT_MAPPING_PROBE;
    double row_weights[GRID_SIDE_MAX], weights[GRID_SIDE_MAX];
    for (uint32_t row = 0; row < rows; row++) {
        double v = (row + 0.5) / rows, band_size = rt_sin_degrees(180 * v);
        for (uint32_t column = 0; column < columns; column++) {
            double size = probe ? probe_cell_size((column + 0.5) / columns, v) : band_size;
            weights[column] = size * cell_brightness(environment, column, row);
        }
        row_weights[row] = distribution_set_row(&environment->columns, row, weights);
        if (!render_control_step(control)) {
            return false;
        }
    }
    distribution_set_row(&environment->rows, 0, row_weights);
    return true;
}

bool environment_init(struct environment *environment, const struct rt_scene *scene, struct render_control *control)
{
    *environment = (struct environment){0};
    for (uint32_t index = 0; index < scene->light_count; index++) {
        if (scene->lights[index].kind == RT_LIGHT_ENVIRONMENT) {
            environment->light = &scene->lights[index];
        }
    }
    if (!environment->light || environment->light->image_index == RT_NONE) {
        return true;
    }
    const struct rt_image *image = environment->image = scene->images[environment->light->image_index];
    uint32_t rows = RT_MIN(image->height, GRID_SIDE_MAX);
    distribution_init(&environment->rows, rows, 1);
    distribution_init(&environment->columns, RT_MIN(image->width, GRID_SIDE_MAX), rows);
    return weigh_cells(environment, control);
}

void environment_release(struct environment *environment)
{
    distribution_release(&environment->rows);
    distribution_release(&environment->columns);
}
