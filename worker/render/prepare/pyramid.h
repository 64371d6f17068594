/* worker/render/prepare/pyramid.h: the reduced copies of an image, averaged in linear light and stored as it is. */
#pragma once

#include "common/base/pool.h"
#include "worker/render/control.h"
#include "worker/render/prepare/texels.h"

/* A table for the curved codings of an integer format, in one block: the linear value of each stored one, and then
 * what reducing needs to find its way back. */
float *curve_table_new(enum rt_texel_format format, enum rt_texture_curve curve, float normalizer);

size_t pyramid_bytes(const struct rt_image *image);
/* Points the map's further levels into a block of that size. */
void pyramid_attach(struct texel_map *map, const struct rt_image *image, const void *block);

struct pyramid_job {
    const struct texel_map *map; /* attached */
    bool weighs_by_alpha;        /* so that the colours of absent texels do not bleed */
};

/* Fills the maps' blocks. False if cancelled. */
bool pyramids_fill(const struct pyramid_job *jobs, size_t job_count, struct rt_pool *pool,
                   struct render_control *control);
