/* worker/render/bvh/tree.h: a BVH as it lies in memory. The builder writes it and trace/ reads it.
 *
 * Node 0 is the root. A leaf holds up to LEAF_ITEMS_MAX items of one kind as rows: with n items, word w of item i is
 * at w * n + i. So a row fills a register and no leaf is padded. */
#pragma once

#include "common/math/vector.h"

#include <stddef.h>
#include <stdint.h>
#include <string.h>

enum {
    NODE_WIDTH = 8,
    LEAF_ITEMS_MAX = 8,
    TREE_DEPTH_MAX = 28,
    TREE_STACK_MAX = TREE_DEPTH_MAX * (NODE_WIDTH - 1) + 1,
    TREE_OVERREAD_BYTES = 64, /* a vector load that starts in the last node or leaf stays inside the allocation */
};

/* A shape's test may place a hit off the true ray or shape, by a few roundings of the largest coordinate involved.
 * Boxes grow by this share of their own coordinates at build time, and of the ray's origin when traced, so that no
 * box hides a hit that its content would report. */
#define BOX_PAD 0x1p-20F

/* Unused children have lo = +inf and hi = -inf. */
struct node {
    float bounds[3][2][NODE_WIDTH]; /* by axis, then lo and hi */
    uint32_t children[NODE_WIDTH];  /* links */
};

/* The words of an item. A pair is the triangles ABC and ACD; a lone triangle has D = C. */
enum {
    PAIR_CORNERS = 4,  /* the x, y and z of each come first */
    SPHERE_RADIUS = 3, /* after the centre */
    ITEM_CODE = 12,
    ITEM_OWNER = 13,
    ITEM_WORDS = 14,
};

/* A pair's code: the index of the first triangle, which the second follows, and which corner of each is A. */
enum { CODE_TURN_BITS = 2, CODE_TURN_MASK = 3, CODE_PAIRED = 1 << 4, CODE_TRIANGLE_SHIFT = 5 };

/* An owner is an object's index with these flags. In a mesh's own tree, the instance supplies it. */
enum {
    OWNER_OBJECT_MASK = (1 << 24) - 1,
    OWNER_FLAGS_SHIFT = 24,
    OWNER_CULLS = 1 << 24 | 1 << 27, /* RT_OBJECT_CULL_BACK and RT_OBJECT_SINGLE_SIDED, shifted */
    OWNER_MIRRORED = 1 << 25,        /* baking has turned the winding round */
    OWNER_YIELDS = 1 << 26,          /* its backs give way to fronts in the same place */
    OWNER_FILTERED = 1 << 28,        /* see filters.h */
};

struct tree {
    struct node *nodes;
    float (*items)[ITEM_WORDS];
    float reach; /* the largest coordinate of its boxes */
    uint32_t node_count, item_count;
    uint32_t depth; /* the most nodes on a way from the root to a leaf */
};

/* A link names a node, a leaf by its first item, or an instance. */
enum link_kind { LINK_NODE, LINK_PAIRS, LINK_SPHERES, LINK_INSTANCE };

static inline uint32_t link_to(enum link_kind kind, uint32_t index, uint32_t count)
{
    return index << 5 | (count - 1) << 2 | kind;
}

static inline enum link_kind link_kind(uint32_t link)
{
    return (enum link_kind)(link & 3);
}

static inline size_t link_count(uint32_t link)
{
    return (link >> 2 & 7) + 1;
}

static inline size_t link_index(uint32_t link)
{
    return link >> 5;
}

/* A node's link is its index times 32. */
static inline const struct node *node_at(const struct node *nodes, uint32_t link)
{
    return (const struct node *)((const char *)nodes + (size_t)link * (sizeof *nodes / 32));
}

static inline uint32_t word_at(const float *words, size_t index)
{
    uint32_t word;
    memcpy(&word, &words[index], sizeof word);
    return word;
}
