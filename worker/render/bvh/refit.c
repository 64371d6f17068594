#include "worker/render/bvh/refit.h"

#include "common/base/memory.h"
#include "worker/render/bvh/build.h"
#include "worker/render/bvh/pairs.h"

#include <stdlib.h>

static struct bounds refit_leaf(const struct tree *tree, const struct tree *model, const struct rt_mesh *mesh,
                                uint32_t link)
{
    size_t count = link_count(link);
    float *words = tree->items[link_index(link)];
    const float *codes = (const float *)model->items[link_index(link)] + ITEM_CODE * count;
    struct bounds bounds = BOUNDS_EMPTY;
    for (size_t item = 0; item < count; item++) {
        pair_describe(&(struct placed_mesh){.mesh = mesh}, word_at(codes, item), words + item, count);
        for (size_t corner = 0; corner < PAIR_CORNERS; corner++) {
            const float *x = words + 3 * corner * count + item;
            vfloat point = {x[0], x[count], x[2 * count], 0};
            bounds = bounds_join(bounds, (struct bounds){point, point});
        }
    }
    memcpy(words + ITEM_CODE * count, codes, count * sizeof *codes);
    memset(words + ITEM_OWNER * count, 0, count * sizeof *words);
    struct item padded;
    item_set(&padded, bounds, BOX_PAD, 0, 0);
    return item_bounds(&padded);
}

void tree_refit(struct tree *tree, const struct tree *model, const struct rt_mesh *mesh)
{
    tree_init(tree, model->item_count);
    tree->nodes = rt_alloc_bulk(1, model->node_count * sizeof *tree->nodes + TREE_OVERREAD_BYTES);
    tree->node_count = model->node_count;
    tree->item_count = model->item_count;
    tree->depth = model->depth;
    struct bounds *of_nodes = rt_alloc_bulk(model->node_count, sizeof *of_nodes);
    /* Children come after their parents. No child is the root, so a link of 0 is an unused one. */
    for (uint32_t index = model->node_count; index-- > 0;) {
        struct node *node = &tree->nodes[index];
        *node = model->nodes[index];
        of_nodes[index] = BOUNDS_EMPTY;
        for (int child = 0; child < NODE_WIDTH && node->children[child]; child++) {
            uint32_t link = node->children[child];
            struct bounds bounds =
                link_kind(link) == LINK_NODE ? of_nodes[link_index(link)] : refit_leaf(tree, model, mesh, link);
            for (int axis = 0; axis < 3; axis++) {
                node->bounds[axis][0][child] = bounds.lo[axis];
                node->bounds[axis][1][child] = bounds.hi[axis];
            }
            of_nodes[index] = bounds_join(of_nodes[index], bounds);
        }
    }
    free(of_nodes);
}
