/* common/import/model/cutout.h: alpha masks, as on leaves and fences, turned into geometry.
 *
 * The renderer's rays never consult a texture to learn whether they hit, so the holes are cut out of the mesh. */
#pragma once

#include "common/scene/assets.h"
#include "common/scene/texture.h"

struct cutout {
    const struct rt_image *image; /* NULL for no mask */
    uint32_t wrap;                /* enum rt_texture_wrap */
    int channel;
    float threshold; /* the surface stays where the channel, from 0 to 255, is at least this */
};

/* Whether any texel is under the threshold. */
bool cutout_has_holes(const struct cutout *cutout);
/* Follows the mask to the texel, or as closely as about piece_count_max pieces allow. May leave no triangle. */
void cutout_apply(struct rt_mesh *mesh, const struct cutout *cutout, size_t piece_count_max);
