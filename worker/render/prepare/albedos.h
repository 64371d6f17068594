/* worker/render/prepare/albedos.h: how much light the layered material's lobes return, by roughness and angle.
 *
 * The kernel computes each table the first time that a scene needs it. A row's columns are even steps in the root of
 * the cosine, and its mean is weighted by the cosine. */
#pragma once

#include <stdint.h>

enum albedo_table { ALBEDOS_OF_FACETS = 1 << 0, ALBEDOS_OF_GLASS = 1 << 1, ALBEDOS_OF_SHEEN = 1 << 2 };

enum {
    FACET_ROWS = 256, /* so many that the nearest will do */
    FACET_COLUMNS = 32,
    GLASS_INDICES = 8,
    GLASS_SIDE = 16,
    SHEEN_SIDE = 16,
};

struct albedos {
    unsigned filled; /* enum albedo_table bits */
    /* Two 16-bit shares: below, what one bounce off white facets loses; above, what black ones reflect. */
    int32_t facets[FACET_ROWS][FACET_COLUMNS], facet_means[FACET_ROWS];
    /* What one bounce loses at the boundary of a solid, from the thinner side and then from the denser. */
    float glass[2][GLASS_INDICES][GLASS_SIDE][GLASS_SIDE], glass_means[2][GLASS_INDICES][GLASS_SIDE];
    float sheen[SHEEN_SIDE][SHEEN_SIDE];
};
