#include "worker/render/kernel/integrator/fork.h"

#include "worker/render/kernel/integrator/follow.h"
#include "worker/render/kernel/integrator/light_passes.h"

/* Keeps a branch with the given chance, and makes up for the others in its weight. */
LANE_INLINE void gamble(struct bsdf_sample *branch, vmask lanes, vmask kept, vfloat chance)
{
    branch->weight = v3_scale(branch->weight, vselect(lanes, vonly(kept, 1.0F / chance), vsplat(1)));
}

/* Returns the lanes in which the branch counts enough to be traced. */
LANE_INLINE vmask thin_out(const struct rules *rules, const struct path_packet *paths, struct bsdf_sample *branch,
                           enum purpose purpose)
{
    vfloat weight = v3_magnitude(v3_mul(paths->weight, branch->weight));
    vmask strong = vge(weight, vsplat(rules->faint_weight)), faint = vabove_zero(weight) & vnot(strong);
    if (!rules->faint_roulette || !vany(faint)) {
        return strong;
    }
    vfloat chance = weight * (1 / rules->faint_weight);
    vmask kept = faint & vlt(fraction_of(draw_pair(paths->sampler, purpose).u), chance);
    gamble(branch, faint, kept, chance);
    return strong | kept;
}

void fork_paths(const struct group *group, int packet, struct queue *queue)
{
    const struct rules *rules = group->rules;
    const struct path_packet *paths = &group->paths[packet];
    const struct bsdf *bsdf = &group->bsdfs[packet];
    vmask lanes =
        (bsdf_forks(bsdf) & (group_may_continue(group, packet) | bsdf->transmits)) | group_buried(group, packet);
    if (!vany(lanes)) {
        return;
    }
    struct bsdf_fork fork;
    struct bsdf_sample *reflected = &fork.reflected, *refracted = &fork.refracted;
    bsdf_fork_rays(bsdf, &paths->sampler, lanes, &fork);
    pass_buried_faces(group, packet, refracted);
    vmask reflects =
        lanes & group_may_continue(group, packet) & thin_out(rules, paths, reflected, DRAW_FAINT_REFLECTION);
    vmask refracts =
        lanes & within_limits(group, packet, refracted) & thin_out(rules, paths, refracted, DRAW_FAINT_REFRACTION);
    vmask must_choose = reflects & refracts & vieq(paths->state & PATH_FORKS, visplat(FORKS_MAX * PATH_ONE_FORK));
    if (vany(must_choose)) {
        vfloat size = v3_magnitude(reflected->weight), chance = size / (size + v3_magnitude(refracted->weight));
        vmask reflect = vlt(fraction_of(draw_pair(paths->sampler, DRAW_BRANCH).u), chance);
        gamble(reflected, must_choose, reflect, chance);
        gamble(refracted, must_choose, vnot(reflect), 1.0F - chance);
        reflects &= vnot(must_choose) | reflect;
        refracts &= vnot(must_choose & reflect);
    }

    /* Refraction goes first, since neighbours that both refract are more common than ones that both reflect. */
    vmask forks = reflects & refracts;
    struct bsdf_sample first = bsdf_sample_select(refracts, refracted, reflected);
    struct path_packet child;
    follow(group, packet, &first, reflects | refracts, &child);
    child.state = viselect(forks, child.state + PATH_ONE_FORK, child.state);
    queue_append(queue, &child, vbits(reflects | refracts));
    if (vany(forks)) {
        follow(group, packet, reflected, forks, &child);
        child.state += PATH_ONE_FORK;
        queue_stack(queue, &child, vbits(forks));
    }
}

void fork_show_background(struct group *group, int packet)
{
    vmask lanes = bsdf_forks(&group->bsdfs[packet]) & vnot(group_may_continue(group, packet));
    if (vany(lanes)) {
        struct bsdf_fork fork;
        bsdf_fork_rays(&group->bsdfs[packet], &group->paths[packet].sampler, lanes, &fork);
        vmask stopped = vnot(within_limits(group, packet, &fork.refracted));
        struct vvec3 weight = v3_add(fork.reflected.weight, v3_only(stopped, fork.refracted.weight));
        struct vvec3 seen = v3_mul(weight, v3_splat(group->rules->stage->scene->settings.background));
        group->radiance[packet] = v3_add(group->radiance[packet], v3_only(lanes, seen));
        if (group->sorts_light) {
            light_passes_add(group->sorted[packet].by_pass, v3_only(lanes, seen), vmask_if(false), v3_zero());
        }
    }
}
