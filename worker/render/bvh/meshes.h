/* worker/render/bvh/meshes.h: the trees of meshes, shared by all worlds of one builder. */
#pragma once

#include "common/base/map.h"
#include "worker/render/bvh/tree.h"
#include "worker/render/bvh/world.h"

struct mesh_tree_key {
    struct rt_mesh *mesh;       /* held, so that its address stays its own */
    uint64_t owner;             /* OWNER_FILTERED, which keeps coincident triangles, or 0 */
    const struct rt_bend *bend; /* or NULL; it outlasts the tree */
};

struct mesh_tree {
    struct mesh_tree_key key;
    struct tree tree;  /* with a bend, only its counts are left */
    struct tree *keys; /* one for each of a bend's; NULL if it has no triangle to hit */
    uint32_t user_count;
};

struct world_builder {
    struct rt_pool *pool;
    struct rt_map mesh_trees;   /* by key */
    struct mesh_tree **unbuilt; /* first held since the last mesh_trees_build */
    size_t unbuilt_count, unbuilt_capacity;
};

struct mesh_tree *mesh_tree_hold(struct world_builder *builder, struct mesh_tree_key key);
/* Builds the trees that are held for the first time. False if cancelled, and then they must be dropped. */
bool mesh_trees_build(struct world_builder *builder, struct render_control *control);
void mesh_tree_drop(struct world_builder *builder, struct mesh_tree *tree);
