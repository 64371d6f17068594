#include "worker/render/prepare/environment.h"

#include "common/base/memory.h"

#include <stdlib.h>

/* Cells are as large as texels, within these bounds. */
enum { ROWS_MIN = 64, ROWS_MAX = 512, COLUMNS_MAX = 1024 };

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

/* An environment has no curve. */
static void add_any_row(float *line, const struct texel_map *map, size_t row, float weight)
{
    if (map->coding == CODING_RGB_FLOAT) {
        add_row(line, map, row, weight, CODING_RGB_FLOAT);
    } else if (map->coding == CODING_RGBA_FLOAT) {
        add_row(line, map, row, weight, CODING_RGBA_FLOAT);
    } else if (map->coding == CODING_SHORTS) {
        add_row(line, map, row, weight, CODING_SHORTS);
    } else {
        add_row(line, map, row, weight, CODING_BYTES);
    }
}

/* What one texel of a line adds to one cell. */
struct tap {
    uint32_t column, x;
    float weight;
};

static size_t list_taps(const struct texel_map *map, uint32_t columns, struct tap *taps)
{
    size_t count = 0;
    for (uint32_t column = 0; column < columns; column++) {
        struct cell cell = cell_of(column, columns, map->width);
        for (int32_t x = cell.first; x <= cell.last; x++) {
            taps[count++] = (struct tap){column, wrap_texel(map, 0, x), cell_weight(&cell, x)};
        }
    }
    return count;
}

/* From the mean brightness of the filtered image in each cell. NULL if cancelled. */
static struct sky_table *table_of(const struct environment *environment, struct render_control *control)
{
    const struct texel_map *map = &environment->map;
    uint32_t rows = RT_MIN(RT_MAX(map->height, ROWS_MIN), ROWS_MAX), row = 0;
    uint32_t columns = RT_MIN(RT_MAX(map->width, 2 * ROWS_MIN), COLUMNS_MAX);
    struct tap *taps = rt_alloc_bulk(map->width + 4 * (size_t)columns, sizeof *taps);
    size_t tap_count = list_taps(map, columns, taps);
    float *line = rt_alloc_bulk(map->width, sizeof *line), *cells = rt_alloc((size_t)rows * columns, sizeof *cells);
    for (; row < rows && render_control_step(control); row++) {
        struct cell band = cell_of(row, rows, map->height);
        memset(line, 0, map->width * sizeof *line);
        for (int32_t y = band.first; y <= band.last; y++) {
            add_any_row(line, map, wrap_texel(map, 1, y), cell_weight(&band, y) / 4);
        }
        for (const struct tap *tap = taps; tap < taps + tap_count; tap++) {
            cells[(size_t)row * columns + tap->column] += tap->weight * RT_MIN(line[tap->x], 1e36F);
        }
    }
    struct sky_table *table = row == rows ? sky_table_new(cells, columns, rows, environment->light->mapping) : NULL;
    free(cells);
    free(line);
    free(taps);
    return table;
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
    void **block = derived_hold(holder, (struct derived_key){image, DERIVED_SKY, light->mapping, 0, 0});
    environment->table = *block = *block ? *block : table_of(environment, control);
    return environment->table != NULL;
}
