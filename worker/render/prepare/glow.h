/* worker/render/prepare/glow.h: where a mesh glows. All is in the mesh's own space. */
#pragma once

#include "worker/render/prepare/distribution.h"
#include "worker/render/prepare/glimmer.h"
#include "worker/render/prepare/texturing.h"

/* Each face of a cube, in quarters. A side's number is 8 times its axis, plus 1, 2 and 4 if x, y and z are negative. */
enum { GLOW_SIDES = 24 };

/* Some of a mesh's triangles. */
struct glow_part {
    /* By area, times the texture's brightness. With sides, row 1 + n favours those that are seen from side n. */
    struct distribution triangles;
    const uint32_t *order;  /* the triangle of each entry; NULL if they are the mesh's own */
    struct glimmer glimmer; /* of the fronts, at a radiance of 1 */
    bool has_sides;
};

struct glow_place {
    uint32_t part, entry;
};

struct mesh_glow {
    struct glow_part whole;
    /* 1 if it encloses a space and its fronts look out, -1 if they look in, and 0 if it is open. */
    int outward;
    /* A mesh that is long or scattered is cut into compact parts too. Else there are none. */
    uint32_t part_count;
    struct glow_part *parts;
    struct glow_place *places; /* by triangle */
};

/* The mesh has triangles. The texture is an image, or NULL for an even glow. */
const struct mesh_glow *mesh_glow_hold(struct derived_holder *holder, const struct rt_mesh *mesh,
                                       const struct laid_texture *texture);
