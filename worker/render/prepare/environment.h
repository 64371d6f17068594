/* worker/render/prepare/environment.h: where an environment light is bright. */
#pragma once

#include "common/scene/scene.h"
#include "worker/render/control.h"
#include "worker/render/prepare/derived.h"
#include "worker/render/prepare/sky_table.h"
#include "worker/render/prepare/texels.h"

struct environment {
    const struct rt_light *light; /* NULL if the scene has none */
    const struct rt_image *image; /* NULL for an even colour */
    struct texel_map map;
    bool is_turned;
    struct rt_vec3 depth;          /* its own z axis, if it is turned */
    const struct sky_table *table; /* of the image */
};

/* The table lasts as long as the holder. False if cancelled. */
bool environment_init(struct environment *environment, const struct rt_scene *scene, struct derived_holder *holder,
                      struct render_control *control);
