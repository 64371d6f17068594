/* tests/unit/worker/render/kernel/chi_square.h: Pearson's test of a sampler against the density that it states. */
#pragma once

#include "worker/render/kernel/sampling/random.h"

enum { DRAWS = 100000 };

/* A way of drawing directions. A zero vector is no direction. */
struct directions {
    struct vvec3 (*draw)(const void *context, uint32_t first_draw);
    vfloat (*density)(const void *context, struct vvec3 direction);
    const void *context;
};

/* Independent numbers, since stratified ones would make the statistic too small to tell much. */
struct draw draw_at(uint32_t first);
bool chi_square_passes(const double *observed, const double *expected, int bin_count);
bool directions_match_density(const struct directions *directions);
