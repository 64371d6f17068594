/* worker/render/prepare/glow.h: where a mesh glows. */
#pragma once

#include "worker/render/prepare/distribution.h"
#include "worker/render/prepare/texturing.h"

struct mesh_glow {
    struct distribution triangles; /* by area, times the texture's brightness */
    double bright_area;            /* the sum of those, in the mesh's own space */
};

/* The mesh has triangles. The texture is an image, or NULL for an even glow. */
const struct mesh_glow *mesh_glow_hold(struct derived_holder *holder, const struct rt_mesh *mesh,
                                       const struct laid_texture *texture);
