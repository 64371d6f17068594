#include "worker/render/bvh/meshes.h"

#include "common/base/memory.h"
#include "worker/render/bvh/build.h"
#include "worker/render/bvh/pairs.h"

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
        rt_mesh_drop(tree->key.mesh);
        free(tree);
    }
}

static void describe(const void *context, const struct item *item, float *words, size_t stride)
{
    pair_describe(context, item->code, words, stride);
}

static void build_one(struct batch *batch, size_t index, struct rt_pool *pool)
{
    struct mesh_tree *entry = batch->trees[index];
    struct placed_mesh placed = {.mesh = entry->key.mesh, .owner = (uint32_t)entry->key.owner};
    struct build_request request = {describe, &placed, pool, batch->control};
    if (!batch->cancelled) {
        tree_init(&entry->tree, entry->key.mesh->triangle_count);
        if (!pairs_add(&entry->tree, &placed, 1, pool, batch->control) || !tree_build(&entry->tree, &request)) {
            batch->cancelled = true;
        }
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
