/* worker/render/prepare/tangents.h: tangents by MikkTSpace's convention, against which normal maps are baked.
 *
 * Vertices with the same position, normal and coordinates count as one. Each takes the mean, weighted by angle, of the
 * directions in which u rises on its triangles. Mirrored triangles keep a mean of their own. */
#pragma once

#include "common/scene/assets.h"

/* Unit, or zero. */
struct vertex_tangents {
    struct rt_vec3 by_side[2];
};

/* Takes the cross product of a triangle's two edges in the texture's coordinates. */
static inline int tangent_side(float uv_determinant)
{
    return uv_determinant > 0;
}

/* One for each vertex. The mesh has normals and that set of coordinates. */
void tangents_fill(struct vertex_tangents *tangents, const struct rt_mesh *mesh, uint32_t uv_set);
