/* worker/render/prepare/light_tree.h: the sources in nested groups, for choosing one by what it may give a point.
 *
 * Compare Conty Estevez and Kulla, "Importance Sampling of Many Lights with Adaptive Tree Splitting", 2018. */
#pragma once

#include "worker/render/prepare/glimmer.h"

enum { LIGHT_FAN_BITS = 3, LIGHT_FAN = 1 << LIGHT_FAN_BITS, LONE_SOURCES_MAX = 4 };

/* A group or one source, in rows of four words that lanes can gather. */
struct light_branch {
    _Alignas(16) struct rt_vec3 center;
    float radius;
    float peak;       /* its intensity along the axis */
    float near2;      /* added to the square of a distance from the centre */
    float ramp_scale; /* by which the intensity falls with the cosine */
    /* Of a source, the complement of its index. Else its first child's index, then its count less 1 in the low bits. */
    int32_t link;
    struct rt_vec3 axis;
    float cos_edge;
};

/* A few sources may stand alone, outside the tree, and each of those gets a sample of its own. */
struct light_tree {
    struct light_branch *branches; /* the lone ones, then the root if there is one; and LIGHT_FAN of slack */
    int32_t *parents;              /* by branch; -1 for the root and the lone */
    uint32_t lone_count, branch_count;
    bool is_aimed; /* some branch does not shine all round */
};

/* Takes a glimmer for each source, with its index, and the lone ones first. It reorders the rest. */
void light_tree_init(struct light_tree *tree, struct glimmer *glimmers, uint32_t count, uint32_t lone_count);
void light_tree_release(struct light_tree *tree);

static inline bool light_tree_has_root(const struct light_tree *tree)
{
    return tree->branch_count > tree->lone_count;
}
