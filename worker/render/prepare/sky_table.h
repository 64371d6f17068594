/* worker/render/prepare/sky_table.h: an environment image cut into rectangles, for drawing directions by its light.
 *
 * A draw chooses a sector by what it gives a surface that faces some way, and then one of the sector's patches. Both
 * lie along a winding path over the image and share one random number, so its strata are compact pieces of the sky.
 * What is no brighter than the mean counts for less, since bounce rays find it well (Karlik et al. 2019). */
#pragma once

#include "common/scene/light.h"
#include "worker/render/prepare/distribution.h"

enum { SKY_SECTORS = 64, SECTOR_PATCH_BITS = 6, SECTOR_PATCHES = 1 << SECTOR_PATCH_BITS };
/* Normals lie on an octahedral grid whose points include the axes. One more row is for light from all sides. */
enum { FACING_SIDE = 13, FACING_OPEN = FACING_SIDE * FACING_SIDE };

/* In the image's coordinates, which run from 0 to 1. */
struct sky_patch {
    float u, v, width, height;
};

struct sky_table {
    uint32_t columns, rows;
    struct distribution sectors; /* a row for each facing */
    struct distribution patches; /* a row for each sector */
    struct sky_patch shapes[SKY_SECTORS * SECTOR_PATCHES];
    float densities[SKY_SECTORS * SECTOR_PATCHES]; /* within the sector, by the image's area */
    uint16_t *patch_at;                            /* by cell, with one of slack */
};

/* Takes the mean brightness in each cell of a grid over the image. Release the result with free(). */
struct sky_table *sky_table_new(const float *cells, uint32_t columns, uint32_t rows,
                                enum rt_environment_mapping mapping);
/* For one below FACING_OPEN. */
struct rt_vec3 normal_of_facing(uint32_t facing);
