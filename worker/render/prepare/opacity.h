/* worker/render/prepare/opacity.h: where on a cut-out triangle a ray need not ask the image.
 *
 * A map divides a triangle's weights into cells, and triangles with the same coordinates share one, as leaves
 * do. A cell is judged once enough rays have come to it, so no map delays the first pixel. It gives only answers that
 * the image would, so no pixel depends on when that was, or on which thread. */
#pragma once

#include "worker/render/prepare/stage.h"

#include <stdatomic.h>

enum { OPACITY_SIDE = 64 };

/* Lower values count the rays that have come. */
enum opacity_cell { CELL_ABSENT = 8, CELL_PRESENT, CELL_MIXED };

struct opacity_maps {
    const uint8_t *by_triangle;
    _Atomic uint8_t (*cells)[OPACITY_SIDE][OPACITY_SIDE];
};

struct opacity {
    const struct stage *stage;
    struct opacity_maps *by_object; /* NULL if no material has an alpha texture; an object without maps has no cells */
    struct rt_map layouts;          /* by mesh and set of coordinates */
    struct rt_map cells;            /* by material and the number of a list of layouts */
};

/* Borrows the stage. */
void opacity_init(struct opacity *opacity, const struct stage *stage);
void opacity_release(struct opacity *opacity);
enum opacity_cell opacity_judge(const struct stage *stage, const struct surface_spot *spot);

/* Whether texture_lookup gives all that the alpha needs. */
static inline bool alpha_is_plain_image(const struct laid_texture *texture)
{
    return texture->source->kind == RT_TEXTURE_IMAGE &&
           (texture_part(texture, RT_PART_ALPHA) == RT_PART_ALPHA || texture->late_curve == RT_CURVE_LINEAR);
}

LANE_INLINE float alpha_of_texel(vquad texel, enum rt_texture_part part)
{
    return part == RT_PART_ALPHA       ? texel[3]
           : part == RT_PART_LUMINANCE ? rt_luminance(rt_vec3(texel[0], texel[1], texel[2]))
                                       : texel[part - RT_PART_RED];
}

static inline uint32_t opacity_step(float weight)
{
    return RT_MIN((uint32_t)(int32_t)(weight * OPACITY_SIDE), OPACITY_SIDE - 1);
}

/* NULL where the object has no maps. */
static inline _Atomic uint8_t *opacity_cell_at(const struct opacity *opacity, const struct surface_spot *spot)
{
    const struct opacity_maps *maps = opacity->by_object ? &opacity->by_object[spot->object_index] : NULL;
    return maps && maps->cells
               ? &maps->cells[maps->by_triangle[spot->part]][opacity_step(spot->v)][opacity_step(spot->u)]
               : NULL;
}

/* Threads may undo each other's counts, and then a cell is only judged later, or twice. */
static inline void opacity_count_ray(const struct opacity *opacity, const struct surface_spot *spot,
                                     _Atomic uint8_t *cell)
{
    uint8_t count = atomic_load_explicit(cell, memory_order_relaxed);
    if (count < CELL_ABSENT) {
        count = count + 1 < CELL_ABSENT ? count + 1 : (int)opacity_judge(opacity->stage, spot);
        atomic_store_explicit(cell, count, memory_order_relaxed);
    }
}
