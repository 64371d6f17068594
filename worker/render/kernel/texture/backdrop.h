/* worker/render/kernel/texture/backdrop.h: what camera rays see behind the scene, where no environment shows. */
#pragma once

#include "worker/render/kernel/texture/texture.h"
#include "worker/render/prepare/stage.h"

/* u and v run from 0 to 1 over the frame, and a pattern lies there at z = 0. Backgrounds count up to 255, as a
 * checkerboard's colours may, so noise is stretched to that. */
LANE_INLINE struct vvec3 backdrop_color(const struct stage *stage, vfloat u, vfloat v)
{
    const struct rt_settings *settings = &stage->scene->settings;
    if (settings->background_texture == RT_NONE) {
        return v3_splat(settings->background);
    }
    const struct laid_texture *texture = &stage->texturing.textures[settings->background_texture];
    struct texture_place place = {.u = u, .v = v, .point = {u, v, vsplat(0)}, .lanes = vmask_if(true)};
    if (texture->source->kind == RT_TEXTURE_IMAGE) {
        place = texture_place_of(texture, place);
        return texture_undivided(texture, &place);
    }
    return v3_scale(texture_value(texture, &place).color, vsplat(texture->source->kind == RT_TEXTURE_PERLIN ? 255 : 1));
}
