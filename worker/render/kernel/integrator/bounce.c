#include "worker/render/kernel/integrator/bounce.h"

#include "worker/render/kernel/integrator/follow.h"

#define SURVIVAL_MAX 0.95F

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
    bsdf_sample_ray(bsdf, &paths->sampler, lanes, &sample);
    pass_buried_faces(group, packet, &sample);
    vfloat weight = v3_magnitude(v3_mul(paths->weight, sample.weight));
    lanes &= within_limits(group, packet, &sample) & vabove_zero(weight);
    lanes &= vnot(limit_sinking(group->rules, &group->surfaces[packet], &sample));

    vmask gambles = lanes & vnot(vilt(paths->depth, visplat(group->rules->roulette_depth)) |
                                 crosses_freely(group, packet, &sample));
    if (vany(gambles)) {
        vfloat survival = vselect(gambles, vmin(weight, vsplat(SURVIVAL_MAX)), vsplat(1));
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
