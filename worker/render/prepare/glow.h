/* worker/render/prepare/glow.h: where a mesh glows. */
#pragma once

#include "worker/render/prepare/distribution.h"
#include "worker/render/prepare/texturing.h"

struct mesh_glow {
    struct distribution triangles; /* by area, times the texture's brightness */
    double bright_area;            /* the sum of those, in the mesh's own space */
};

/* The mesh has triangles. The texture is an image, or NULL for an even glow. */
struct mesh_glow *mesh_glow_new(const struct rt_mesh *mesh, const struct laid_texture *texture);
void mesh_glow_free(struct mesh_glow *glow);
