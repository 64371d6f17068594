/* worker/render/trace/walker_bends.h: a walker in a mesh that bends while the shutter is open. For solo.c.
 *
 * Each key has a tree, and all have one shape. A node or leaf is made for the ray's time from the two keys round it, so
 * boxes stay tight at any speed. A corner comes out the same in every leaf, so the mesh stays watertight. */
#pragma once

#include "worker/render/trace/walker_leaves.h"
#include "worker/render/trace/walker_nodes.h"

LANE_INLINE void enter_bend(struct excursion *excursion, float time)
{
    struct instant instant = instant_of(vsplat(time), excursion->instance->bend_step_count);
    excursion->key = excursion->instance->tree + instant.key[0];
    excursion->share = instant.share[0];
}

/* Rounds the count up to whole vectors. */
LANE_INLINE void blend_words(float *out, const float *from, const float *to, size_t count, float share)
{
    for (size_t at = 0; at < count; at += LANES) {
        vstore(out + at, BETWEEN(vload(from + at), vload(to + at), share));
    }
}

LANE_INLINE uint32_t step_at_bent_node(struct walkers *walkers, uint32_t id, uint32_t link, enum query query)
{
    const struct excursion *excursion = excursion_at(walkers, id);
    const struct node *from = node_at(excursion->key[0].nodes, link), *to = node_at(excursion->key[1].nodes, link);
    struct node node;
    blend_words((float *)&node, (const float *)from, (const float *)to, 6 * NODE_WIDTH, excursion->share);
    memcpy(node.children, from->children, sizeof node.children);
    struct meeting meeting = meet_node(walker_at(walkers, id), &node);
    return descend(walkers, &meeting, query);
}

LANE_INLINE uint32_t step_at_bent_pairs(struct walkers *walkers, uint32_t id, uint32_t link, enum query query)
{
    const struct excursion *excursion = excursion_at(walkers, id);
    struct walker *walker = walker_at(walkers, id);
    size_t first = link_index(link), count = link_count(link);
    const float *from = excursion->key[0].items[first], *to = excursion->key[1].items[first];
    float words[(ITEM_WORDS + 1) * LEAF_ITEMS_MAX];
    blend_words(words, from, to, ITEM_CODE * count, excursion->share);
    memcpy(words + ITEM_CODE * count, from + ITEM_CODE * count, sizeof(float[2 * LEAF_ITEMS_MAX]));
    unsigned bits = screen_leaf(&walker->space, words, count);
    if (bits) {
        struct candidates candidates;
        size_t end = add_candidates(&candidates, 0, id, &walker->space, words, count, bits);
        cross_candidates(walkers, &candidates, end, query);
    }
    return pop(walkers, walker);
}

/* Returns the walker's next link. */
static __attribute__((noinline)) uint32_t step_in_bend(struct walkers *walkers, uint32_t id, uint32_t link,
                                                       enum query query)
{
    return link_kind(link) == LINK_NODE ? step_at_bent_node(walkers, id, link, query)
                                        : step_at_bent_pairs(walkers, id, link, query);
}
