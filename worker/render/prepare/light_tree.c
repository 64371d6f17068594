#include "worker/render/prepare/light_tree.h"

#include "common/base/memory.h"

#include <stdlib.h>
#include <string.h>

/* Of a group's mean square spread. Among its lights, a point gets about what it would from one at that distance. */
#define NEAR_SHARE 0.5F

struct bunch {
    struct glimmer *members;
    uint32_t count;
    struct glimmer all;
};

static struct bunch bunch_of(struct glimmer *members, uint32_t count)
{
    return (struct bunch){members, count, count == 1 ? *members : glimmers_joined(members, count)};
}

static struct light_branch branch_of(const struct glimmer *glimmer)
{
    struct rt_vec3 low = rt_sub(glimmer->center, glimmer->box.lo), high = rt_sub(glimmer->box.hi, glimmer->center);
    bool is_aimed = glimmer->cos_edge > -1;
    float ramp_scale = is_aimed ? 1 / RT_MAX(1 - glimmer->cos_edge, 1e-6F) : 1;
    return (struct light_branch){
        .center = glimmer->center,
        .radius = (float)rt_length(rt_vec3(RT_MAX(low.x, high.x), RT_MAX(low.y, high.y), RT_MAX(low.z, high.z))),
        .peak = (float)RT_MIN(glimmer->flux * (is_aimed ? ramp_scale : 0.25), 1e38),
        .near2 = NEAR_SHARE * glimmer->spread * glimmer->spread,
        .ramp_scale = ramp_scale,
        .link = ~(int32_t)glimmer->index,
        .axis = is_aimed ? glimmer->axis : rt_vec3(0, 0, 0),
        .cos_edge = glimmer->cos_edge,
    };
}

/* The one that a single sketch describes worst. At least one has several members. */
static int coarsest_of(const struct bunch *bunches, int count)
{
    int coarsest = -1;
    double most = 0;
    for (int index = 0; index < count; index++) {
        const struct bunch *bunch = &bunches[index];
        double cost = bunch->all.flux * bunch->all.spread * bunch->all.spread;
        if (bunch->count > 1 &&
            (coarsest < 0 || cost > most || (!(most > 0) && bunch->count > bunches[coarsest].count))) {
            coarsest = index;
            most = cost;
        }
    }
    return coarsest;
}

static void grow(struct light_tree *tree, uint32_t index, int32_t parent, const struct bunch *bunch)
{
    tree->branches[index] = branch_of(&bunch->all);
    tree->parents[index] = parent;
    tree->is_aimed |= bunch->all.cos_edge > -1;
    if (bunch->count == 1 && parent >= 0) {
        return;
    }
    struct bunch children[LIGHT_FAN];
    for (int child = 0; child < LIGHT_FAN; child++) {
        children[child] = *bunch;
    }
    int count = 1;
    for (; count < LIGHT_FAN && (uint32_t)count < bunch->count; count++) {
        /* Halves stay side by side, so that near random numbers choose near lights. */
        int at = coarsest_of(children, count);
        struct bunch whole = children[at];
        uint32_t first_count = glimmers_split(whole.members, whole.count);
        memmove(&children[at + 1], &children[at], (size_t)(count - at) * sizeof *children);
        children[at] = bunch_of(whole.members, first_count);
        children[at + 1] = bunch_of(whole.members + first_count, whole.count - first_count);
    }
    uint32_t first = tree->branch_count;
    tree->branch_count += (uint32_t)count;
    tree->branches[index].link = (int32_t)(first << LIGHT_FAN_BITS) + count - 1;
    for (int child = 0; child < count; child++) {
        grow(tree, first + (uint32_t)child, (int32_t)index, &children[child]);
    }
}

void light_tree_init(struct light_tree *tree, struct glimmer *glimmers, uint32_t count, uint32_t lone_count)
{
    *tree = (struct light_tree){
        .branches = rt_alloc(2 * (size_t)count + LIGHT_FAN, sizeof *tree->branches),
        .parents = rt_alloc(2 * (size_t)count + 1, sizeof *tree->parents),
        .lone_count = lone_count,
        .branch_count = lone_count + (count > lone_count),
    };
    for (uint32_t index = 0; index < lone_count; index++) {
        tree->branches[index] = branch_of(&glimmers[index]);
        tree->parents[index] = -1;
        tree->is_aimed |= glimmers[index].cos_edge > -1;
    }
    if (count > lone_count) {
        struct bunch rest = bunch_of(glimmers + lone_count, count - lone_count);
        grow(tree, lone_count, -1, &rest);
    }
}

void light_tree_release(struct light_tree *tree)
{
    free(tree->branches);
    free(tree->parents);
    *tree = (struct light_tree){0};
}
