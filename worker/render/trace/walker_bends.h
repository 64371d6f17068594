/* worker/render/trace/walker_bends.h: a lone ray in a mesh that bends while the shutter is open. For solo.c.
 *
 * Each key has a tree, and all have one shape. A node or leaf is made for the ray's time from the two keys round it, so
 * boxes stay tight at any speed. A corner comes out the same in every leaf, so the mesh stays watertight. */
#pragma once

#include "worker/render/trace/walker_leaves.h"

LANE_INLINE void enter_bend(struct walkers *walkers, size_t ray, const struct instance *instance)
{
    struct instant instant = instant_of(vsplat(walkers->rays->time[ray]), instance->bend_step_count);
    walkers->keys[ray] = instance->tree + instant.key[0];
    walkers->shares[ray] = instant.share[0];
    walkers->bent |= UINT64_C(1) << ray;
}

/* Rounds the count up to whole vectors. */
LANE_INLINE void blend_words(float *out, const float *from, const float *to, size_t count, float share)
{
    for (size_t at = 0; at < count; at += LANES) {
        vstore(out + at, BETWEEN(vload(from + at), vload(to + at), share));
    }
}

LANE_INLINE void blend_node(const struct walkers *walkers, size_t ray, struct node *out)
{
    const struct node *from = node_at(walkers->keys[ray][0].nodes, walkers->links[ray]);
    const struct node *to = node_at(walkers->keys[ray][1].nodes, walkers->links[ray]);
    blend_words((float *)out, (const float *)from, (const float *)to, 6 * NODE_WIDTH, walkers->shares[ray]);
    memcpy(out->children, from->children, sizeof out->children);
}

LANE_INLINE void step_at_bent_pairs(struct walkers *walkers, size_t ray, enum query query)
{
    size_t first = link_index(walkers->links[ray]), count = link_count(walkers->links[ray]);
    const float *from = walkers->keys[ray][0].items[first], *to = walkers->keys[ray][1].items[first];
    float words[(ITEM_WORDS + 1) * LEAF_ITEMS_MAX];
    blend_words(words, from, to, ITEM_CODE * count, walkers->shares[ray]);
    memcpy(words + ITEM_CODE * count, from + ITEM_CODE * count, sizeof(float[2 * LEAF_ITEMS_MAX]));
    unsigned candidates = screen_leaf(walkers, ray, words);
    if (candidates) {
        cross_leaf(walkers, ray, words, candidates, query);
    }
    pop(walkers, ray);
}
