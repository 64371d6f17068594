#include "worker/render/kernel/integrator/bounce.h"

#include "worker/render/kernel/integrator/follow.h"
#include "worker/render/kernel/integrator/steer.h"

/* A path that weighs less than the first plays roulette. From the roulette depth on, none is surer than the second. */
#define WEIGHT_SPARED 0.3F
#define SURVIVAL_MAX 0.98F

/* The camera ray's own bounce is spared, as a dark surface shows noise no less than a bright one. At glass and mirrors
 * only faint paths play, since long ones there still bring much. */
LANE_INLINE vfloat survival_of(const struct group *group, int packet, vfloat weight, vfloat left)
{
    const struct rules *rules = group->rules;
    const struct path_packet *paths = &group->paths[packet];
    vmask is_lens = bsdf_is_lens(&group->bsdfs[packet]);
    /* A steered ray weighs little because it is likely to find much. Under a clamp, steering must not sway the odds. */
    weight *= rules->clamps ? paths->unsteering / left
                            : vselect(is_lens, vmax(paths->unsteering, vsplat(1)), vsplat(1)) / vmin(left, vsplat(1));
    vmask is_sure = is_lens | vilt(paths->depth, visplat(rules->roulette_depth));
    vfloat survival = vmin(weight * (1 / WEIGHT_SPARED), vselect(is_sure, vsplat(1), vsplat(SURVIVAL_MAX)));
    return vselect(vieq(paths->depth, visplat(0)) & is_sure, vsplat(1), survival);
}

/* Returns the lanes in which the ray goes on. */
LANE_INLINE vmask make_child(struct group *group, int packet, struct steered *ray, vmask lanes, bool is_second,
                             struct path_packet *child)
{
    const struct path_packet *paths = &group->paths[packet];
    struct bsdf_sample *sample = &ray->sample;
    vfloat weight = v3_magnitude(v3_mul(paths->weight, sample->weight));
    lanes &= within_limits(group, packet, sample) & vabove_zero(weight);
    lanes &= vnot(limit_sinking(group->rules, &group->surfaces[packet], sample));

    vfloat survival = survival_of(group, packet, weight, ray->left);
    vmask gambles = lanes & vlt(survival, vsplat(1)) & vnot(crosses_freely(group, packet, sample));
    if (group->rules->roulette && vany(gambles)) {
        survival = vselect(gambles, survival, vsplat(1));
        lanes &= vlt(fraction_of(draw_pair(paths->sampler, DRAW_BRANCH).v), survival);
        sample->weight = v3_scale(sample->weight, 1.0F / survival);
    }
    if (group->sorts_light) {
        vmask reflects = lanes & vabove_zero(sample->density) & vnot(vhas_bits(sample->lobe, LOBE_THROUGH));
        struct vvec3 direction = sample->direction;
        group->sorted[packet].diffuse_shares[is_second] =
            bsdf_diffuse_share(&group->bsdfs[packet], &direction, reflects);
    }
    follow(group, packet, sample, lanes, child);
    child->unsteering = paths->unsteering / ray->left;
    return lanes;
}

static void queue_second(struct group *group, int packet, struct steered *ray, vmask lanes, struct queue *queue)
{
    struct path_packet child;
    lanes = make_child(group, packet, ray, lanes, true, &child);
    child.sampler.seed = ~child.sampler.seed;
    child.slot += BATCH_SAMPLES;
    queue_append(queue, &child, vbits(lanes));
}

void bounce_paths(struct group *group, int packet, struct queue *queue)
{
    const struct bsdf *bsdf = &group->bsdfs[packet];
    vmask lanes =
        (bsdf_scatters(bsdf) & (group_may_continue(group, packet) | bsdf->transmits)) | group_buried(group, packet);
    if (!vany(lanes)) {
        return;
    }
    struct steered first, second;
    vmask seconds = steer_bounce(group, packet, lanes, &first, &second);
    pass_buried_faces(group, packet, &first.sample);
    struct path_packet child;
    lanes = make_child(group, packet, &first, lanes, false, &child);
    queue_append(queue, &child, vbits(lanes));
    if (vany(seconds)) {
        queue_second(group, packet, &second, seconds, queue);
    }
}
