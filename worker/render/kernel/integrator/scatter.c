#include "worker/render/kernel/integrator/scatter.h"

#include "worker/render/kernel/bsdf/specular.h"

#define SURVIVAL_MAX 0.95F

/* Starts the path that follows a branch, from above the surface or, where `through`, below it. */
LANE_INLINE void follow(const struct path_packet *parent, const struct surface_packet *surface,
                        const struct branch *branch, vmask through, struct path_packet *child)
{
    child->origin = v3_add(surface->position, v3_negate_where(through, surface->lift));
    child->direction = branch->direction;
    child->weight = v3_mul(parent->weight, branch->factor);
    child->time = parent->time;
    child->sampler.reversed_index = parent->sampler.reversed_index;
    child->sampler.seed =
        seed_for(parent->sampler.seed ^ (vuint)viselect(through, visplat(-1), visplat(0)), DRAW_CHILD);
    child->slot = parent->slot;
    child->depth = parent->depth + 1;
    child->state = parent->state;
    child->cone_width = surface->footprint;
    child->cone_spread = parent->cone_spread;
    child->medium = branch->medium;
    child->bounce_density = child->bounce_cosine = vsplat(0);
}

LANE_INLINE struct branch branch_select(vmask mask, const struct branch *a, const struct branch *b)
{
    return (struct branch){v3_select(mask, a->direction, b->direction), v3_select(mask, a->factor, b->factor),
                           viselect(mask, a->medium, b->medium)};
}

/* Keeps a branch with the given chance, and makes up for the others in its factor. */
LANE_INLINE void gamble(struct branch *branch, vmask lanes, vmask kept, vfloat chance)
{
    branch->factor = v3_scale(branch->factor, vselect(lanes, vonly(kept, 1.0F / chance), vsplat(1)));
}

/* Returns the lanes in which the branch counts enough to be traced. */
LANE_INLINE vmask thin_out(const struct rules *rules, const struct path_packet *paths, struct branch *branch,
                           enum purpose purpose)
{
    vfloat weight = v3_magnitude(v3_mul(paths->weight, branch->factor));
    vmask strong = vge(weight, vsplat(rules->faint_weight)), faint = vabove_zero(weight) & vnot(strong);
    if (!rules->faint_roulette || !vany(faint)) {
        return strong;
    }
    vfloat chance = weight * (1 / rules->faint_weight);
    vmask kept = faint & vlt(fraction_of(draw_pair(paths->sampler, purpose).u), chance);
    gamble(branch, faint, kept, chance);
    return strong | kept;
}

static void fork_paths(const struct rules *rules, const struct path_packet *paths, const struct surface_packet *surface,
                       struct specular_branches *branches, vmask lanes, struct queue *queue)
{
    struct branch *reflected = &branches->reflected, *refracted = &branches->refracted;
    vmask reflects = lanes & thin_out(rules, paths, reflected, DRAW_FAINT_REFLECTION);
    vmask refracts = lanes & thin_out(rules, paths, refracted, DRAW_FAINT_REFRACTION);
    vmask must_choose = reflects & refracts & vieq(paths->state & PATH_FORKS, visplat(FORKS_MAX * PATH_ONE_FORK));
    if (vany(must_choose)) {
        vfloat size = v3_magnitude(reflected->factor), chance = size / (size + v3_magnitude(refracted->factor));
        vmask reflect = vlt(fraction_of(draw_pair(paths->sampler, DRAW_BRANCH).u), chance);
        gamble(reflected, must_choose, reflect, chance);
        gamble(refracted, must_choose, vnot(reflect), 1.0F - chance);
        reflects &= vnot(must_choose) | reflect;
        refracts &= vnot(must_choose & reflect);
    }

    /* Refraction goes first, since neighbours that both refract are more common than ones that both reflect. */
    vmask forks = reflects & refracts;
    struct branch first = branch_select(refracts, refracted, reflected);
    struct path_packet child;
    follow(paths, surface, &first, refracts, &child);
    child.state = viselect(forks, paths->state + PATH_ONE_FORK, paths->state);
    queue_append(queue, &child, vbits(reflects | refracts));
    if (vany(forks)) {
        follow(paths, surface, reflected, vmask_if(false), &child);
        child.state += PATH_ONE_FORK;
        queue_stack(queue, &child, vbits(forks));
    }
}

struct bounce {
    struct branch branch;
    vfloat density, cosine;
};

static void bounce_off(const struct brdf *brdf, const struct path_packet *paths, vmask lanes, struct bounce *bounce)
{
    struct vvec3 direction = brdf_bounce(brdf, lanes, draw_pair(paths->sampler, DRAW_BOUNCE));
    vfloat cosine = v3_dot(direction, brdf->surface->normal);
    lanes &= vabove_zero(cosine);
    struct reflection reflection = brdf_reflect(brdf, direction, cosine, lanes);
    struct vvec3 factor = v3_only(lanes, v3_scale(reflection.value, 1.0F / reflection.density));
    *bounce = (struct bounce){{direction, factor, visplat(-1)}, reflection.density, cosine};
}

/* Takes the bounce, the reflection or the refraction, by how much each is likely to carry. */
static void continue_paths(const struct group *group, int packet, const struct specular_branches *branches,
                           vmask specular, vmask diffuse, struct queue *queue)
{
    const struct path_packet *paths = &group->paths[packet];
    const struct brdf *brdf = &group->brdfs[packet];
    vmask roulette = vnot(vilt(paths->depth, visplat(group->rules->roulette_depth))), through = vmask_if(false);
    struct draw draw = {0};
    if (vany(specular | (diffuse & roulette))) {
        draw = draw_pair(paths->sampler, DRAW_BRANCH);
    }
    struct bounce next = {.branch.direction = paths->direction};
    vfloat chance = vsplat(1);
    if (vany(specular)) {
        const struct finish *finish = &brdf->surface->finish;
        vfloat matte = vonly(diffuse, v3_magnitude(brdf->diffuse) * PI + v3_magnitude(finish->specular));
        vfloat mirror = v3_magnitude(branches->reflected.factor), clear = v3_magnitude(branches->refracted.factor);
        vfloat total = matte + mirror + clear, pick = fraction_of(draw.u) * total;
        diffuse &= vnot(specular) | vlt(pick, matte);
        specular &= vnot(diffuse);
        through = specular & vge(pick, matte + mirror);
        chance = vselect(through, clear, vselect(diffuse, matte, mirror)) / total;
        chance = vselect(surface_has(brdf->surface, TRAIT_SPECULAR), chance, vsplat(1));
    }
    if (vany(diffuse)) {
        bounce_off(brdf, paths, diffuse, &next);
    }
    if (vany(specular)) {
        struct branch chosen = branch_select(through, &branches->refracted, &branches->reflected);
        next.branch = branch_select(specular, &chosen, &next.branch);
    }

    vfloat weight = v3_magnitude(v3_mul(paths->weight, next.branch.factor)) / chance;
    vfloat survival = vselect(roulette, vmin(weight, vsplat(SURVIVAL_MAX)), vsplat(1));
    vmask goes_on = (diffuse | specular) & vabove_zero(weight) & vlt(fraction_of(draw.v), survival);
    next.branch.factor = v3_scale(next.branch.factor, 1.0F / (chance * survival));
    struct path_packet child;
    follow(paths, brdf->surface, &next.branch, through, &child);
    child.bounce_density = vonly(diffuse, next.density);
    child.bounce_cosine = vonly(diffuse, next.cosine);
    queue_append(queue, &child, vbits(goes_on));
}

void scatter_packet(struct group *group, int packet, struct queue *queue)
{
    const struct rules *rules = group->rules;
    const struct rt_scene *scene = rules->stage->scene;
    const struct path_packet *paths = &group->paths[packet];
    const struct surface_packet *surface = &group->surfaces[packet];
    vmask may_continue = group_may_continue(group, packet), specular = surface_has(surface, TRAIT_SPECULAR);
    vmask at_limit = specular & vnot(may_continue) & vmask_if(scene->settings.flags & RT_BACKGROUND_IN_REFLECTIONS);
    specular &= may_continue;

    struct specular_branches branches;
    if (vany(specular | at_limit)) {
        specular_branch(scene, paths, surface, specular | at_limit, &branches);
        if (vany(at_limit)) {
            struct vvec3 factor = v3_add(branches.reflected.factor, branches.refracted.factor);
            struct vvec3 seen = v3_only(at_limit, v3_mul(factor, v3_splat(scene->settings.background)));
            group->radiance[packet] = v3_add(group->radiance[packet], seen);
        }
    }
    if (rules->bounces) {
        vmask diffuse = group->brdfs[packet].reflects & may_continue;
        if (vany(specular | diffuse)) {
            continue_paths(group, packet, &branches, specular, diffuse, queue);
        }
    } else if (vany(specular)) {
        fork_paths(rules, paths, surface, &branches, specular, queue);
    }
}
