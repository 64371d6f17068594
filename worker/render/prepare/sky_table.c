#include "worker/render/prepare/sky_table.h"

#include "common/base/memory.h"
#include "common/math/elementary.h"

#include <stdlib.h>
#include <string.h>

/* Of their weight, for light up to the mean and for a sector under the horizon. */
#define DIM_SHARE 0.1
#define HIDDEN_SHARE 0.01
/* About the sine by which a normal may differ from its facing. */
#define FACING_SINE 0.15

struct grid {
    uint32_t columns, rows;
    bool is_probe;
    double *sums; /* of the weights above and left of each corner */
    double floor; /* the least weight of a cell, which is more than the sums' rounding */
};

struct piece {
    uint32_t x, y, width, height;
    double weight, urge; /* the piece with the most urge is cut first */
};

/* Relative solid angle of a probe's cell. Those on and past the rim keep a little, as they may be partly inside. */
static double probe_cell_size(double u, double v)
{
    double radius = RT_MAX(2 * sqrt((u - 0.5) * (u - 0.5) + (v - 0.5) * (v - 0.5)), 1e-6);
    return radius < 0.99 ? rt_sin_degrees(180 * radius) / radius : 0.03;
}

static void size_row(const struct grid *grid, uint32_t row, double *sizes)
{
    double v = (row + 0.5) / grid->rows, band = rt_sin_degrees(180 * v);
    for (uint32_t column = 0; column < grid->columns; column++) {
        sizes[column] = grid->is_probe ? probe_cell_size((column + 0.5) / grid->columns, v) : band;
    }
}

static void sum_cells(struct grid *grid, const float *cells)
{
    size_t columns = grid->columns, stride = columns + 1;
    double *sums = grid->sums = rt_alloc_bulk(stride * (grid->rows + 1), sizeof *sums), light = 0, size = 0;
    memset(sums, 0, stride * sizeof *sums);
    for (uint32_t row = 0; row < grid->rows; row++) {
        double *sizes = sums + (row + 1) * stride + 1;
        size_row(grid, row, sizes);
        for (size_t column = 0; column < columns; column++) {
            light += sizes[column] * cells[row * columns + column];
            size += sizes[column];
        }
    }
    double mean = light / size, dropped = 1 - DIM_SHARE;
    for (uint32_t row = 0; row < grid->rows; row++) {
        double *above = sums + row * stride, *line = above + stride, running = line[0] = 0;
        for (size_t column = 1; column <= columns; column++) {
            double brightness = cells[row * columns + column - 1];
            running += line[column] * (brightness - dropped * RT_MIN(brightness, mean));
            line[column] = above[column] + running;
        }
    }
    grid->floor = 1e-6 * mean + 1e-60;
}

/* Its width as the sphere has it. */
static double true_width(const struct grid *grid, const struct piece *piece)
{
    double v = (piece->y + 0.5 * piece->height) / grid->rows;
    return (double)piece->width / grid->columns * (grid->is_probe ? 1 : 8 * v * (1 - v));
}

/* A sector should be narrow if it is bright, since all of it is taken to be at one slant. */
static struct piece weighed(const struct grid *grid, struct piece piece, bool is_sector)
{
    const double *top = grid->sums + (size_t)piece.y * (grid->columns + 1) + piece.x;
    const double *bottom = top + (size_t)piece.height * (grid->columns + 1);
    double sum = (bottom[piece.width] - bottom[0]) - (top[piece.width] - top[0]);
    piece.weight = RT_MAX(sum, 0) + grid->floor * piece.width * piece.height;
    double size = true_width(grid, &piece) + (double)piece.height / grid->rows;
    piece.urge = piece.width * piece.height == 1 ? 0 : piece.weight * (is_sector ? size : sqrt(size));
    return piece;
}

static double gap(const struct piece *a, const struct piece *b)
{
    double across = (2.0 * a->x + a->width) - (2.0 * b->x + b->width);
    double down = (2.0 * a->y + a->height) - (2.0 * b->y + b->height);
    return sqrt(across * across + down * down);
}

/* Puts its halves in a piece's place, in the order that keeps the path short. */
static void halve(const struct grid *grid, struct piece *pieces, uint32_t count, uint32_t at, bool are_sectors)
{
    struct piece a = pieces[at], b = a;
    if (a.height == 1 || (a.width > 1 && true_width(grid, &a) >= (double)a.height / grid->rows)) {
        a.width /= 2;
        b.x += a.width;
        b.width -= a.width;
    } else {
        a.height /= 2;
        b.y += a.height;
        b.height -= a.height;
    }
    double detour = (at > 0 ? gap(&pieces[at - 1], &a) - gap(&pieces[at - 1], &b) : 0) +
                    (at + 1 < count ? gap(&pieces[at + 1], &b) - gap(&pieces[at + 1], &a) : 0);
    memmove(&pieces[at + 1], &pieces[at], (count - at) * sizeof *pieces);
    pieces[at] = weighed(grid, detour > 0 ? b : a, are_sectors);
    pieces[at + 1] = weighed(grid, detour > 0 ? a : b, are_sectors);
}

/* Returns how many pieces there are. */
static uint32_t cut(const struct grid *grid, struct piece whole, struct piece *pieces, bool into_sectors)
{
    pieces[0] = weighed(grid, whole, into_sectors);
    uint32_t count = 1;
    for (; count < (into_sectors ? SKY_SECTORS : SECTOR_PATCHES); count++) {
        uint32_t at = 0;
        for (uint32_t index = 1; index < count; index++) {
            at = pieces[index].urge > pieces[at].urge ? index : at;
        }
        if (!(pieces[at].urge > 0)) {
            break;
        }
        halve(grid, pieces, count, at, into_sectors);
    }
    return count;
}

static struct rt_vec3 direction_of(const struct grid *grid, const struct sky_patch *patch)
{
    double u = patch->u + patch->width / 2.0, v = patch->v + patch->height / 2.0;
    if (grid->is_probe) {
        double x = 2 * u - 1, y = 1 - 2 * v, radius = RT_MAX(sqrt(x * x + y * y), 1e-6);
        double degrees = 180 * RT_MIN(radius, 1), scale = rt_sin_degrees(degrees) / radius;
        return rt_vec3((float)(x * scale), (float)(y * scale), (float)-rt_cos_degrees(degrees));
    }
    double ring = rt_sin_degrees(180 * v), degrees = 360 * u - 180;
    return rt_vec3((float)(ring * rt_sin_degrees(degrees)), (float)rt_cos_degrees(180 * v),
                   (float)(-ring * rt_cos_degrees(degrees)));
}

/* Returns the mean direction of its light. */
static struct rt_vec3 fill_sector(struct sky_table *table, const struct grid *grid, uint32_t sector, struct piece whole)
{
    struct piece pieces[SECTOR_PATCHES];
    double weights[SECTOR_PATCHES] = {0};
    uint32_t count = cut(grid, whole, pieces, false);
    for (uint32_t index = 0; index < count; index++) {
        weights[index] = pieces[index].weight;
    }
    distribution_set_row(&table->patches, sector, weights);
    const int32_t *starts = table->patches.starts + (size_t)sector * (SECTOR_PATCHES + 1);
    struct rt_vec3 mean = {0};
    for (uint32_t index = 0; index < count; index++) {
        const struct piece *piece = &pieces[index];
        uint32_t patch = sector * SECTOR_PATCHES + index;
        float columns = (float)grid->columns, rows = (float)grid->rows;
        float chance = (float)(starts[index + 1] - starts[index]) / DISTRIBUTION_TOTAL;
        struct sky_patch *shape = &table->shapes[patch];
        *shape = (struct sky_patch){(float)piece->x / columns, (float)piece->y / rows, (float)piece->width / columns,
                                    (float)piece->height / rows};
        table->densities[patch] = chance / (shape->width * shape->height);
        mean = rt_add(mean, rt_scale(direction_of(grid, shape), chance));
        for (size_t y = piece->y; y < piece->y + piece->height; y++) {
            for (size_t x = piece->x; x < piece->x + piece->width; x++) {
                table->patch_at[y * grid->columns + x] = (uint16_t)patch;
            }
        }
    }
    return mean;
}

struct rt_vec3 normal_of_facing(uint32_t facing)
{
    uint32_t row = facing / FACING_SIDE;
    float x = (float)(facing % FACING_SIDE) * (2.0F / (FACING_SIDE - 1)) - 1;
    float z = (float)row * (2.0F / (FACING_SIDE - 1)) - 1, y = 1 - fabsf(x) - fabsf(z);
    return rt_unit(y >= 0 ? rt_vec3(x, y, z) : rt_vec3(copysignf(1 - fabsf(z), x), y, copysignf(1 - fabsf(x), z)));
}

/* About the mean cosine of light with that mean direction. */
static double slant_share(struct rt_vec3 normal, struct rt_vec3 mean)
{
    double band = 1.2 * sqrt(RT_MAX(1.0 - rt_dot(mean, mean), 0)) + FACING_SINE, cosine = rt_dot(normal, mean);
    double risen = RT_MAX(cosine + band, 0);
    return (cosine < band ? risen * risen / (4 * band) : cosine) + HIDDEN_SHARE;
}

struct sky_table *sky_table_new(const float *cells, uint32_t columns, uint32_t rows,
                                enum rt_environment_mapping mapping)
{
    size_t sector_bytes = distribution_bytes(SKY_SECTORS, FACING_OPEN + 1);
    size_t patch_bytes = distribution_bytes(SECTOR_PATCHES, SKY_SECTORS);
    struct sky_table *table =
        rt_alloc(1, sizeof *table + sector_bytes + patch_bytes + ((size_t)columns * rows + 1) * sizeof(uint16_t));
    char *memory = (char *)(table + 1);
    table->columns = columns;
    table->rows = rows;
    table->sectors = distribution_in(memory, SKY_SECTORS, FACING_OPEN + 1);
    table->patches = distribution_in(memory + sector_bytes, SECTOR_PATCHES, SKY_SECTORS);
    table->patch_at = (uint16_t *)(memory + sector_bytes + patch_bytes);

    struct grid grid = {.columns = columns, .rows = rows, .is_probe = mapping == RT_MAPPING_PROBE};
    sum_cells(&grid, cells);
    struct piece sectors[SKY_SECTORS];
    struct rt_vec3 means[SKY_SECTORS];
    uint32_t count = cut(&grid, (struct piece){.width = columns, .height = rows}, sectors, true);
    for (uint32_t sector = 0; sector < count; sector++) {
        means[sector] = fill_sector(table, &grid, sector, sectors[sector]);
    }
    for (uint32_t facing = 0; facing <= FACING_OPEN; facing++) {
        double weights[SKY_SECTORS] = {0};
        struct rt_vec3 normal = normal_of_facing(facing % FACING_OPEN);
        for (uint32_t sector = 0; sector < count; sector++) {
            weights[sector] = sectors[sector].weight * (facing == FACING_OPEN ? 1 : slant_share(normal, means[sector]));
        }
        distribution_set_row(&table->sectors, facing, weights);
    }
    free(grid.sums);
    return table;
}
