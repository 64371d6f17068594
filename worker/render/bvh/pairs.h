/* worker/render/bvh/pairs.h: a mesh's triangles as items.
 *
 * Successive triangles that share an edge, as the halves of a quad do, become one item. That halves the build, and
 * their tests share most of their work. Triangles without area are left out. */
#pragma once

#include "common/base/pool.h"
#include "common/math/transform.h"
#include "common/scene/assets.h"
#include "worker/render/bvh/item.h"
#include "worker/render/control.h"

struct placed_mesh {
    const struct rt_mesh *mesh;
    const struct rt_transform *transform; /* NULL leaves the mesh where it is */
    uint32_t owner;
    bool bends; /* its vertices will move, so only their indices say which are one, and which triangles have no area */
};

/* Appends at most one item a triangle to the tree's, in no fixed order. False if cancelled. */
bool pairs_add(struct tree *tree, const struct placed_mesh *meshes, size_t mesh_count, struct rt_pool *pool,
               struct render_control *control);
/* Writes the corners of a pair, as build_request's describe does. */
void pair_describe(const struct placed_mesh *placed, uint32_t code, float *words, size_t stride);
