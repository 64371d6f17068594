#include "worker/render/bvh/meshes.h"

#include "common/base/memory.h"
#include "worker/render/bvh/build.h"
#include "worker/render/bvh/pairs.h"

#include <assert.h>
#include <search.h>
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
        assert(!builder->mesh_trees);
        free(builder->unbuilt);
        free(builder);
    }
}

static int by_mesh_address(const void *a, const void *b)
{
    uintptr_t first = (uintptr_t)((const struct mesh_tree *)a)->mesh;
    uintptr_t second = (uintptr_t)((const struct mesh_tree *)b)->mesh;
    return (first > second) - (first < second);
}

struct mesh_tree *mesh_tree_hold(struct world_builder *builder, struct rt_mesh *mesh)
{
    struct mesh_tree *fresh = rt_alloc(1, sizeof *fresh);
    fresh->mesh = mesh;
    struct mesh_tree **entry = tsearch(fresh, &builder->mesh_trees, by_mesh_address);
    if (!entry) {
        rt_out_of_memory(sizeof *fresh);
    }
    if (*entry == fresh) {
        rt_mesh_hold(mesh);
        builder->unbuilt =
            rt_grow(builder->unbuilt, &builder->unbuilt_capacity, builder->unbuilt_count + 1, sizeof fresh);
        builder->unbuilt[builder->unbuilt_count++] = fresh;
    } else {
        free(fresh);
    }
    (*entry)->user_count++;
    return *entry;
}

void mesh_tree_drop(struct world_builder *builder, struct mesh_tree *tree)
{
    if (tree && --tree->user_count == 0) {
        tdelete(tree, &builder->mesh_trees, by_mesh_address);
        tree_release(&tree->tree);
        rt_mesh_drop(tree->mesh);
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
    struct placed_mesh placed = {.mesh = entry->mesh};
    struct build_request request = {describe, &placed, pool, batch->control};
    if (!batch->cancelled) {
        tree_init(&entry->tree, entry->mesh->triangle_count);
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
    return (int)(*(struct mesh_tree *const *)b)->mesh->triangle_count -
           (int)(*(struct mesh_tree *const *)a)->mesh->triangle_count;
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
        triangle_count += batch.trees[index]->mesh->triangle_count;
    }
    size_t share = triangle_count / (4 * rt_pool_thread_count(builder->pool));
    for (; count > 0 && batch.trees[0]->mesh->triangle_count > share; batch.trees++, count--) {
        build_one(&batch, 0, builder->pool);
    }
    rt_pool_for(builder->pool, count, build_alone, &batch);
    builder->unbuilt_count = 0;
    return !batch.cancelled;
}
