#include "worker/render/kernel/integrator/bounce.h"

#include "worker/render/kernel/integrator/follow.h"
#include "worker/render/kernel/integrator/steer.h"

/* A path that weighs less than the first plays roulette. From the roulette depth on, none is surer than the second. */
#define WEIGHT_SPARED 0.3F
#define SURVIVAL_MAX 0.98F

/* The camera ray's own bounce is spared, as a dark surface shows noise no less than a bright one. */
LANE_INLINE vfloat survival_of(const struct rules *rules, vint depth, vfloat weight)
{
    vfloat early = vselect(vieq(depth, visplat(0)), vsplat(1), vmin(weight * (1 / WEIGHT_SPARED), vsplat(1)));
    return vselect(vilt(depth, visplat(rules->roulette_depth)), early,
                   vmin(weight * (1 / WEIGHT_SPARED), vsplat(SURVIVAL_MAX)));
}

void bounce_paths(struct group *group, int packet, struct queue *queue)
{
    const struct path_packet *paths = &group->paths[packet];
    const struct bsdf *bsdf = &group->bsdfs[packet];
    vmask lanes =
        (bsdf_scatters(bsdf) & (group_may_continue(group, packet) | bsdf->transmits)) | group_buried(group, packet);
    if (!vany(lanes)) {
        return;
    }
    struct bsdf_sample sample;
    vfloat left = steer_bounce(group, packet, lanes, &sample);
    pass_buried_faces(group, packet, &sample);
    /* A ray towards a beacon weighs little because it is likely to find much. */
    vfloat weight = v3_magnitude(v3_mul(paths->weight, sample.weight)) / vmin(left, vsplat(1));
    lanes &= within_limits(group, packet, &sample) & vabove_zero(weight);
    lanes &= vnot(limit_sinking(group->rules, &group->surfaces[packet], &sample));

    vfloat survival = survival_of(group->rules, paths->depth, weight);
    vmask gambles = lanes & vlt(survival, vsplat(1)) & vnot(crosses_freely(group, packet, &sample));
    if (group->rules->roulette && vany(gambles)) {
        survival = vselect(gambles, survival, vsplat(1));
        lanes &= vlt(fraction_of(draw_pair(paths->sampler, DRAW_BRANCH).v), survival);
        sample.weight = v3_scale(sample.weight, 1.0F / survival);
    }
    if (group->sorts_light) {
        vmask reflects = lanes & vabove_zero(sample.density) & vnot(vhas_bits(sample.lobe, LOBE_THROUGH));
        struct vvec3 direction = sample.direction;
        group->sorted[packet].diffuse_share = bsdf_diffuse_share(bsdf, &direction, reflects);
    }
    struct path_packet child;
    follow(group, packet, &sample, lanes, &child);
    queue_append(queue, &child, vbits(lanes));
}
