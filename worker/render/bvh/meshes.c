#include "worker/render/bvh/meshes.h"

#include "common/base/memory.h"
#include "worker/render/bvh/build.h"
#include "worker/render/bvh/pairs.h"
#include "worker/render/bvh/refit.h"

#include <assert.h>
#include <stdlib.h>

struct batch {
    struct mesh_tree **trees;
    struct render_control *control;
    atomic_bool cancelled;
};

struct world_builder *world_builder_new(struct rt_pool *pool, enum render_isa isa)
{
    (void)isa;
    struct world_builder *builder = rt_alloc(1, sizeof *builder);
    builder->pool = pool;
    return builder;
}

void world_builder_free(struct world_builder *builder)
{
    if (builder) {
        assert(builder->mesh_trees.count == 0);
        rt_map_release(&builder->mesh_trees);
        free(builder->unbuilt);
        free(builder);
    }
}

struct mesh_tree *mesh_tree_hold(struct world_builder *builder, struct mesh_tree_key key)
{
    struct mesh_tree *tree = rt_map_get(&builder->mesh_trees, &key, sizeof key);
    if (!tree) {
        tree = rt_alloc(1, sizeof *tree);
        tree->key = key;
        rt_mesh_hold(key.mesh);
        rt_map_put(&builder->mesh_trees, &key, sizeof key, tree);
        builder->unbuilt =
            rt_grow(builder->unbuilt, &builder->unbuilt_capacity, builder->unbuilt_count + 1, sizeof tree);
        builder->unbuilt[builder->unbuilt_count++] = tree;
    }
    tree->user_count++;
    return tree;
}

void mesh_tree_drop(struct world_builder *builder, struct mesh_tree *tree)
{
    if (tree && --tree->user_count == 0) {
        rt_map_remove(&builder->mesh_trees, &tree->key, sizeof tree->key);
        tree_release(&tree->tree);
        for (uint32_t key = 0; tree->keys && key <= tree->key.bend->step_count; key++) {
            tree_release(&tree->keys[key]);
        }
        free(tree->keys);
        rt_mesh_drop(tree->key.mesh);
        free(tree);
    }
}

static void describe(const void *context, const struct item *item, float *words, size_t stride)
{
    pair_describe(context, item->code, words, stride);
}

static bool build_tree(struct batch *batch, struct tree *tree, const struct placed_mesh *placed, struct rt_pool *pool)
{
    struct build_request request = {describe, placed, pool, batch->control};
    if (!batch->cancelled) {
        tree_init(tree, placed->mesh->triangle_count);
        if (!pairs_add(tree, placed, 1, pool, batch->control) || !tree_build(tree, &request)) {
            batch->cancelled = true;
        }
    }
    return !batch->cancelled;
}

struct refitting {
    const struct mesh_tree *entry;
    struct batch *batch;
};

static void refit_key(void *context, size_t key, unsigned thread_index)
{
    (void)thread_index;
    const struct refitting *refitting = context;
    const struct mesh_tree *entry = refitting->entry;
    if (render_control_step(refitting->batch->control)) {
        tree_refit(&entry->keys[key], &entry->tree, entry->key.bend->keys[key]);
    } else {
        refitting->batch->cancelled = true;
    }
}

/* All keys take the shape of a tree round the middle one. Triangles that coincide there may part, so none is dropped.
 */
static void build_bent(struct batch *batch, struct mesh_tree *entry, struct rt_pool *pool)
{
    const struct rt_bend *bend = entry->key.bend;
    struct placed_mesh placed = {.mesh = bend->keys[bend->step_count / 2], .owner = OWNER_FILTERED, .bends = true};
    if (build_tree(batch, &entry->tree, &placed, pool) && entry->tree.item_count) {
        entry->keys = rt_alloc(bend->step_count + 1, sizeof *entry->keys);
        rt_pool_for(pool, bend->step_count + 1, refit_key, &(struct refitting){entry, batch});
    }
    struct tree counts = {.item_count = entry->tree.item_count, .depth = entry->tree.depth};
    tree_release(&entry->tree);
    entry->tree = counts;
}

static void build_one(struct batch *batch, size_t index, struct rt_pool *pool)
{
    struct mesh_tree *entry = batch->trees[index];
    if (entry->key.bend) {
        build_bent(batch, entry, pool);
    } else {
        build_tree(batch, &entry->tree,
                   &(struct placed_mesh){.mesh = entry->key.mesh, .owner = (uint32_t)entry->key.owner}, pool);
    }
}

static void build_alone(void *context, size_t index, unsigned thread_index)
{
    (void)thread_index;
    build_one(context, index, NULL);
}

static int larger_first(const void *a, const void *b)
{
    return (int)(*(struct mesh_tree *const *)b)->key.mesh->triangle_count -
           (int)(*(struct mesh_tree *const *)a)->key.mesh->triangle_count;
}

/* A mesh that would keep one thread busy while the others idle is built by all; the rest go to a thread each. */
bool mesh_trees_build(struct world_builder *builder, struct render_control *control)
{
    struct batch batch = {builder->unbuilt, control, false};
    size_t count = builder->unbuilt_count, triangle_count = 0;
    if (count == 0) {
        return true;
    }
    qsort(batch.trees, count, sizeof *batch.trees, larger_first);
    for (size_t index = 0; index < count; index++) {
        triangle_count += batch.trees[index]->key.mesh->triangle_count;
    }
    size_t share = triangle_count / (4 * rt_pool_thread_count(builder->pool));
    for (; count > 0 && batch.trees[0]->key.mesh->triangle_count > share; batch.trees++, count--) {
        build_one(&batch, 0, builder->pool);
    }
    rt_pool_for(builder->pool, count, build_alone, &batch);
    builder->unbuilt_count = 0;
    return !batch.cancelled;
}
