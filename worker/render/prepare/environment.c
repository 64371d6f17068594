#include "worker/render/prepare/environment.h"

#include "common/base/memory.h"
#include "common/math/elementary.h"

#include <stdlib.h>

enum { GRID_SIDE_MAX = 512 };

/* The share of a texel's tent that lies before that distance from its centre. */
static double tent_share(double offset)
{
    double rest = 1 - RT_MIN(fabs(offset), 1);
    return offset < 0 ? rest * rest / 2 : 1 - rest * rest / 2;
}

/* The texels whose tents reach into one cell of a side. They may lie one past its ends. */
struct cell {
    double start, end;
    int32_t first, last;
};

static struct cell cell_of(uint32_t index, uint32_t cell_count, uint32_t texel_count)
{
    double start = (double)index * texel_count / cell_count - 0.5, end = (index + 1.0) * texel_count / cell_count - 0.5;
    return (struct cell){start, end, (int32_t)floor(start), (int32_t)ceil(end)};
}

static float cell_weight(const struct cell *cell, int32_t texel)
{
    return (float)((tent_share(cell->end - texel) - tent_share(cell->start - texel)) / (cell->end - cell->start));
}

static uint32_t wrap_texel(const struct texel_map *map, int axis, int32_t texel)
{
    int32_t count = (int32_t)(axis ? map->height : map->width);
    return map->wraps[axis] == RT_WRAP_REPEAT ? (texel + count) % count : RT_MAX(RT_MIN(texel, count - 1), 0);
}

LANE_INLINE void add_row(float *line, const struct texel_map *map, size_t row, float weight, enum texel_coding coding)
{
    for (size_t x = 0; x < map->width; x++) {
        vquad texel = vabs(texel_at(map->levels[0], row * map->width + x, map->curve, coding)) * weight;
        line[x] += texel[0] + texel[1] + texel[2];
    }
}

/* The mean brightness of the filtered image in each cell of a row, so that no lit direction has density 0. */
static void measure_row(const struct environment *environment, uint32_t row, float *line, double *means)
{
    const struct texel_map *map = &environment->map;
    struct cell band = cell_of(row, environment->rows.count, map->height);
    memset(line, 0, map->width * sizeof *line);
    for (int32_t y = band.first; y <= band.last; y++) {
        FOR_CONSTANT_CODING(map->coding, add_row, line, map, wrap_texel(map, 1, y), cell_weight(&band, y) / 4);
    }
    for (uint32_t column = 0; column < environment->columns.count; column++) {
        struct cell cell = cell_of(column, environment->columns.count, map->width);
        means[column] = 0;
        for (int32_t x = cell.first; x <= cell.last; x++) {
            means[column] += (double)cell_weight(&cell, x) *
                             line[x > 0 && x < (int32_t)map->width ? (uint32_t)x : wrap_texel(map, 0, x)];
        }
    }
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
    float *line = rt_alloc_bulk(environment->map.width, sizeof *line);
    uint32_t row = 0;
    for (; row < rows && render_control_step(control); row++) {
        double v = (row + 0.5) / rows, band_size = rt_sin_degrees(180 * v);
        measure_row(environment, row, line, weights);
        for (uint32_t column = 0; column < columns; column++) {
            weights[column] *= probe ? probe_cell_size((column + 0.5) / columns, v) : band_size;
        }
        row_weights[row] = distribution_set_row(&environment->columns, row, weights);
    }
    free(line);
    if (row == rows) {
        distribution_set_row(&environment->rows, 0, row_weights);
    }
    return row == rows;
}

bool environment_init(struct environment *environment, const struct rt_scene *scene, struct derived_holder *holder,
                      struct render_control *control)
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
    const struct rt_light *light = environment->light;
    environment->map = texel_map_of(image);
    environment->map.is_bilinear = true;
    environment->map.centre = 0.5F;
    environment->map.wraps[0] = light->mapping == RT_MAPPING_LATLONG ? RT_WRAP_REPEAT : RT_WRAP_CLAMP;
    environment->is_turned = !rt_is_zero(light->across) && !rt_is_zero(light->zenith);
    environment->depth = rt_cross(light->across, light->zenith);
    uint32_t rows = RT_MIN(image->height, GRID_SIDE_MAX), columns = RT_MIN(image->width, GRID_SIDE_MAX);
    void **block = derived_hold(holder, (struct derived_key){image, DERIVED_SKY, light->mapping, 0, 0});
    bool is_weighed = *block;
    *block = is_weighed ? *block : rt_alloc_bulk(1, distribution_bytes(rows, 1) + distribution_bytes(columns, rows));
    environment->rows = distribution_in(*block, rows, 1);
    environment->columns = distribution_in((char *)*block + distribution_bytes(rows, 1), columns, rows);
    return is_weighed || weigh_cells(environment, control);
}
