/* worker/render/prepare/solids.h: the objects whose layered material fills them.
 *
 * Where solids overlap, the space belongs to the one of least volume: ice in a drink, a bubble in glass, the wall of a
 * tumbler that the drink's mesh reaches into. */
#pragma once

#include "common/scene/scene.h"

struct solid {
    float index;
    float dispersion; /* how much higher the index is in blue, at 486 nm, than in red, at 656 nm */
    struct rt_vec3 absorption;
    uint32_t material_index;
};

struct solids {
    struct solid *list;   /* by rising volume, with the air after the last */
    uint32_t *of_objects; /* places in the list, for the objects that are solids; NULL if none is */
    uint32_t count;
    bool disperse; /* some do */
};

static inline bool material_is_solid(const struct rt_material *material)
{
    return material->kind == RT_MATERIAL_LAYERED &&
           (material->flags & (RT_LAYERS_SOLID | RT_LAYERS_UNLIT)) == RT_LAYERS_SOLID &&
           (material->layers.transmission > 0 || material->layers.translucency > 0);
}

void solids_init(struct solids *solids, const struct rt_scene *scene);
void solids_release(struct solids *solids);
