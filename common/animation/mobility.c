#include "common/animation/mobility.h"

#include "common/base/memory.h"

#include <stdlib.h>

/* Turns counts of each item into the count of all before it, so that any span's total is one subtraction. */
static void sum_up(uint32_t *counts, uint32_t item_count)
{
    uint32_t total = 0;
    for (uint32_t index = 0; index <= item_count; index++) {
        uint32_t own = counts[index];
        counts[index] = total;
        total += own;
    }
}

void rt_mobility_init(struct rt_mobility *mobility, const struct rt_scene *scene)
{
    const struct rt_animation *all = &scene->animation;
    *mobility =
        (struct rt_mobility){rt_alloc(all->node_count + 1, sizeof(bool)), rt_alloc(all->node_count + 1, sizeof(bool)),
                             rt_alloc(all->deformer_count + 1, sizeof(bool))};
    uint32_t *weights = rt_alloc(all->weight_count + 1, sizeof *weights);
    uint32_t *joints = rt_alloc(all->joint_count + 1, sizeof *joints);
    for (uint32_t index = 0; index < all->track_count; index++) {
        struct rt_target target = all->tracks[index].target;
        target = target.kind == RT_DRIVES_FORMULA ? all->formulas[target.index].target : target;
        if (target.kind == RT_DRIVES_MORPH_WEIGHT) {
            weights[target.index] = 1;
        } else if (target.index && target.kind == RT_DRIVES_NODE) {
            mobility->node_moves[target.index] = true;
        } else if (target.index && (target.kind == RT_DRIVES_LIGHT || target.kind == RT_DRIVES_CAMERA)) {
            mobility->node_has_tracks[target.index] = true;
        }
    }
    for (uint32_t index = 1; index < all->node_count; index++) {
        mobility->node_moves[index] |= mobility->node_moves[all->nodes[index].parent_index];
    }
    for (uint32_t index = 0; index < all->joint_count; index++) {
        joints[index] = mobility->node_moves[all->joints[index].node_index];
    }
    sum_up(weights, all->weight_count);
    sum_up(joints, all->joint_count);
    for (uint32_t index = 1; index < all->deformer_count; index++) {
        const struct rt_deformer *deformer = &all->deformers[index];
        const uint32_t *weight = weights + deformer->first_weight, *joint = joints + deformer->first_joint;
        mobility->deformer_moves[index] =
            weight[deformer->weight_count] > *weight || joint[deformer->joint_count] > *joint;
    }
    free(weights);
    free(joints);
}

void rt_mobility_release(struct rt_mobility *mobility)
{
    free(mobility->node_moves);
    free(mobility->node_has_tracks);
    free(mobility->deformer_moves);
}
