/* A node starts with one child and splits its largest until it is full. All threads share each split near the root;
 * below that, each takes whole subtrees. */
#include "worker/render/bvh/build.h"

#include "common/base/memory.h"
#include "worker/render/bvh/split.h"

#include <assert.h>
#include <stdlib.h>

enum {
    /* From this depth on ranges are halved, and nine levels of that bring any count down to single items. */
    HALVING_DEPTH = TREE_DEPTH_MAX - 10,
    /* So many rays meet the boxes near the root that small leaves pay there. */
    FINE_DEPTH = 3,
    FINE_NODES_MAX = 1 + 8 + 64 + 512,
    FINE_LEAF_ITEMS = 4,
    FINE_AREA_DIVISOR = 128, /* of the root's area */
    SUBTREES_PER_THREAD = 4,
    SHARED_ITEMS_MIN = 256,
    POLL_ITEMS_MIN = 512,
    ORIGINALS_MAX = 32,
};

struct subtree {
    struct range range;
    uint32_t node_index, depth;
};

struct build {
    const struct build_request *request;
    struct tree *tree;
    float fine_area;
    uint32_t subtree_items_max;
    struct subtree *subtrees; /* put off until the top is done */
    size_t subtree_count, subtree_capacity;
    atomic_bool cancelled;
    atomic_uint depth;
    char gap[64]; /* keeps the busy counter out of the cache line of what all threads read */
    atomic_uint node_count;
};

struct item *tree_init(struct tree *tree, size_t item_count_max)
{
    *tree = (struct tree){.items = rt_alloc_bulk(1, item_count_max * sizeof *tree->items + TREE_OVERREAD_BYTES)};
    return (struct item *)tree->items;
}

void tree_release(struct tree *tree)
{
    free(tree->nodes);
    free(tree->items);
    *tree = (struct tree){0};
}

static uint64_t tie_rank(const struct item *item)
{
    return (uint64_t)(item->owner & OWNER_OBJECT_MASK) << 32 | item->code;
}

/* What a ray can tell of an item, apart from whose it is. */
struct likeness {
    uint32_t owner_flags;
    uint32_t words[DESCRIPTION_WORDS_MAX];
};

static struct likeness likeness_of(const struct build_request *request, const struct item *item)
{
    float words[DESCRIPTION_WORDS_MAX] = {0};
    request->describe(request->context, item, words, 1);
    struct likeness likeness = {.owner_flags = item->owner & ~OWNER_OBJECT_MASK};
    memcpy(likeness.words, words, sizeof words);
    return likeness;
}

/* Every ray that meets a pile of coincident shapes would have to test them all. Keeps the one that wins the tie. */
static void drop_copies(const struct build_request *request, struct range *range)
{
    struct likeness originals[ORIGINALS_MAX]; /* of the first items that are kept */
    uint32_t kept_count = 0;
    for (const struct item *item = range->items; item < range->items + range->count; item++) {
        struct likeness own = likeness_of(request, item);
        uint32_t original_count = RT_MIN(kept_count, ORIGINALS_MAX);
        uint32_t match = item->owner & OWNER_FILTERED ? original_count : 0;
        while (match < original_count && memcmp(&originals[match], &own, sizeof own) != 0) {
            match++;
        }
        if (match == original_count) {
            if (kept_count < ORIGINALS_MAX) {
                originals[kept_count] = own;
            }
            item_put(&range->items[kept_count++], item_bounds(item));
        } else if (tie_rank(item) < tie_rank(&range->items[match])) {
            item_put(&range->items[match], item_bounds(item));
        }
    }
    *range = range_of(range->items, kept_count, NULL);
}

static bool fits_leaf(const struct build *build, const struct range *range, uint32_t depth)
{
    bool fine = depth < FINE_DEPTH && bounds_half_area(range->bounds) > build->fine_area;
    bool one_shape = range->kind_bits == kind_bit(LINK_PAIRS) || range->kind_bits == kind_bit(LINK_SPHERES);
    return range->count <= (!one_shape ? 1 : fine ? FINE_LEAF_ITEMS : LEAF_ITEMS_MAX);
}

/* How much a child gains from being split; negative if it should stay whole. */
static float urgency(const struct build *build, const struct range *range, uint32_t depth)
{
    float area = bounds_half_area(range->bounds);
    if (range->count == 1 ||
        (range->count <= LEAF_ITEMS_MAX / 2 && area <= build->fine_area && fits_leaf(build, range, depth))) {
        return -1;
    }
    return depth < HALVING_DEPTH && area >= 0 ? area : (float)range->count;
}

/* Returns the number of children. */
static int split_into_children(const struct build *build, const struct subtree *subtree, struct rt_pool *pool,
                               struct range children[NODE_WIDTH])
{
    children[0] = subtree->range;
    float urgencies[NODE_WIDTH] = {urgency(build, &children[0], subtree->depth)};
    int count = 1;
    while (count < NODE_WIDTH) {
        int chosen = 0;
        for (int child = 1; child < count; child++) {
            chosen = urgencies[child] > urgencies[chosen] ? child : chosen;
        }
        if (urgencies[chosen] < 0) {
            break;
        }
        struct range *range = &children[chosen], sides[2];
        bool one_center = range_has_one_center(range);
        if (one_center) {
            drop_copies(build->request, range);
        }
        if (range->count > 1) {
            (one_center || subtree->depth >= HALVING_DEPTH ? range_halve : range_split)(range, pool, sides);
            *range = sides[0];
            children[count] = sides[1];
            urgencies[count++] = urgency(build, &sides[1], subtree->depth);
        }
        urgencies[chosen] = urgency(build, range, subtree->depth);
    }
    return count;
}

static uint32_t write_leaf(const struct build *build, const struct range *range)
{
    if (range->kind_bits == kind_bit(LINK_INSTANCE)) {
        return link_to(LINK_INSTANCE, range->items->code, 1);
    }
    size_t count = range->count, first = range->items - (struct item *)build->tree->items;
    struct item items[LEAF_ITEMS_MAX];
    for (size_t index = 0; index < count; index++) {
        item_put(&items[index], item_bounds(&range->items[index]));
    }
    float *words = build->tree->items[first];
    for (size_t index = 0; index < count; index++) {
        uint32_t owner = items[index].owner & ~range->kind_bits;
        build->request->describe(build->request->context, &items[index], words + index, count);
        memcpy(&words[ITEM_CODE * count + index], &items[index].code, sizeof(uint32_t));
        memcpy(&words[ITEM_OWNER * count + index], &owner, sizeof owner);
    }
    return link_to(range->kind_bits == kind_bit(LINK_PAIRS) ? LINK_PAIRS : LINK_SPHERES, first, count);
}

static void put_off(struct build *build, const struct subtree *subtree)
{
    build->subtrees = rt_grow(build->subtrees, &build->subtree_capacity, build->subtree_count + 1, sizeof *subtree);
    build->subtrees[build->subtree_count++] = *subtree;
}

/* With a pool, this builds only the top and puts the rest off. */
static void build_node(struct build *build, const struct subtree *subtree, struct rt_pool *pool)
{
    assert(subtree->depth < TREE_DEPTH_MAX);
    if (subtree->range.count >= POLL_ITEMS_MIN && !render_control_step(build->request->control)) {
        build->cancelled = true;
        return;
    }
    for (uint32_t depth = build->depth; depth <= subtree->depth;) {
        atomic_compare_exchange_weak(&build->depth, &depth, subtree->depth + 1);
    }
    struct range children[NODE_WIDTH];
    int count = split_into_children(build, subtree, pool, children);
    struct node *node = &build->tree->nodes[subtree->node_index];
    unsigned inner_bits = 0, inner_count = 0;
    for (int child = 0; child < NODE_WIDTH; child++) {
        struct bounds bounds = child < count ? children[child].bounds : BOUNDS_EMPTY;
#pragma GCC unroll 3
        for (int axis = 0; axis < 3; axis++) {
            node->bounds[axis][0][child] = bounds.lo[axis];
            node->bounds[axis][1][child] = bounds.hi[axis];
        }
        if (child >= count) {
            node->children[child] = 0;
        } else if (fits_leaf(build, &children[child], subtree->depth)) {
            node->children[child] = write_leaf(build, &children[child]);
        } else {
            inner_bits |= 1U << child;
            inner_count++;
        }
    }
    uint32_t node_index = inner_count ? atomic_fetch_add(&build->node_count, inner_count) : 0;
    FOR_EACH_LANE(child, inner_bits) {
        struct subtree below = {children[child], node_index++, subtree->depth + 1};
        node->children[child] = link_to(LINK_NODE, below.node_index, 1);
        if (pool && below.range.count <= build->subtree_items_max) {
            put_off(build, &below);
        } else {
            build_node(build, &below, pool);
        }
    }
}

static void build_subtree(void *context, size_t index, unsigned thread_index)
{
    (void)thread_index;
    struct build *build = context;
    build_node(build, &build->subtrees[index], NULL);
}

static int larger_first(const void *a, const void *b)
{
    return (int)((const struct subtree *)b)->range.count - (int)((const struct subtree *)a)->range.count;
}

/* A node that is not full has only leaves, and more items than fit one. Pages that stay unused cost nothing. */
static size_t node_count_max(const struct range *root)
{
    bool one_shape = root->kind_bits == kind_bit(LINK_PAIRS) || root->kind_bits == kind_bit(LINK_SPHERES);
    return one_shape ? 1 + root->count / (NODE_WIDTH - 1) + RT_MIN(root->count / 2, FINE_NODES_MAX)
                     : 1 + root->count * 4 / 7;
}

bool tree_build(struct tree *tree, const struct build_request *request)
{

    if (tree->item_count == 0) {
        return true;
    }
    unsigned thread_count = rt_pool_thread_count(request->pool);
    struct rt_pool *pool = thread_count > 1 && tree->item_count >= SHARED_ITEMS_MIN ? request->pool : NULL;
    struct subtree root = {range_of((struct item *)tree->items, tree->item_count, pool), 0, 0};
    struct bounds bounds = root.range.bounds;
    tree->reach = vmost(without_spare(vmax(-bounds.lo, bounds.hi)));
    tree->nodes = rt_alloc_bulk(1, node_count_max(&root.range) * sizeof *tree->nodes + TREE_OVERREAD_BYTES);
    struct build build = {
        .request = request,
        .tree = tree,
        .fine_area = bounds_half_area(bounds) / FINE_AREA_DIVISOR,
        .subtree_items_max = RT_MAX(tree->item_count / (thread_count * SUBTREES_PER_THREAD / 2), 4096),
        .node_count = 1,
    };
    build_node(&build, &root, pool);
    if (build.subtrees) {
        qsort(build.subtrees, build.subtree_count, sizeof *build.subtrees, larger_first);
        rt_pool_for(pool, build.subtree_count, build_subtree, &build);
        free(build.subtrees);
    }
    tree->node_count = build.node_count;
    tree->depth = build.depth;
    assert(tree->node_count <= node_count_max(&root.range));
    return !build.cancelled;
}
