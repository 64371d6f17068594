/* worker/render/kernel/texture/texture.h: the values of images, noise and checkerboards. Any lane may hold any number.
 */
#pragma once

#include "worker/render/kernel/texture/image.h"
#include "worker/render/prepare/texturing.h"

/* A place on a surface: images go by u and v, the others by the point. */
struct texture_place {
    vfloat u, v;  /* the texture's own, after its transform */
    vfloat width; /* of the footprint, in the mesh's coordinates */
    struct vvec3 point;
    vmask lanes;
};

/* Takes a place in the mesh's coordinates to the texture's own. */
LANE_INLINE struct texture_place texture_place_of(const struct laid_texture *texture, struct texture_place place)
{
    if (texture->source->is_transformed) {
        const float(*m)[3] = texture->own_from_mesh;
        vfloat u = place.u, v = place.v;
        place.u = m[0][0] * u + m[0][1] * v + m[0][2];
        place.v = m[1][0] * u + m[1][1] * v + m[1][2];
    }
    return place;
}

LANE_INLINE vfloat texel_part(const struct texel *texel, enum rt_texture_part part)
{
    const struct vvec3 *color = &texel->color;
    if (part == RT_PART_LUMINANCE) {
        return 0.2126F * color->x + 0.7152F * color->y + 0.0722F * color->z;
    }
    return *(part == RT_PART_RED     ? &color->x
             : part == RT_PART_GREEN ? &color->y
             : part == RT_PART_BLUE  ? &color->z
                                     : &texel->alpha);
}

#define color_undo_curve ISA_NAME(color_undo_curve)
#define texture_value ISA_NAME(texture_value)
#define texture_undivided ISA_NAME(texture_undivided)
#define texture_gradient ISA_NAME(texture_gradient)

struct vvec3 color_undo_curve(struct vvec3 color, enum rt_texture_curve curve);
/* A pattern's alpha is its luminance. */
struct texel texture_value(const struct laid_texture *texture, const struct texture_place *place);
/* The filtered colour of an image as it is stored: from 0 to 255, unless it holds floats. */
struct vvec3 texture_undivided(const struct laid_texture *texture, const struct texture_place *place);
/* Of noise; a checkerboard is flat. */
struct vvec3 texture_gradient(const struct rt_texture *texture, struct vvec3 point);
