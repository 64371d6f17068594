/* worker/render/kernel/integrator/follow.h: the path that goes on from a hit along a sample. */
#pragma once

#include "worker/render/kernel/integrator/limits.h"
#include "worker/render/kernel/surface/terminator.h"

/* A rough bounce widens the cone to this share of the angle that its density stands for. */
#define CONE_SHARE 0.125F

/* The lanes whose sample goes through a pane or a buried face, which is no bounce. */
LANE_INLINE vmask crosses_freely(const struct group *group, int packet, const struct bsdf_sample *sample)
{
    return vhas_bits(sample->lobe, LOBE_STRAIGHT) | group_buried(group, packet);
}

/* The lanes whose sample may be followed. */
LANE_INLINE vmask within_limits(const struct group *group, int packet, const struct bsdf_sample *sample)
{
    if (group->rules->path_words <= PATH_WORDS_WITH_HISTORY) {
        return group_may_continue(group, packet);
    }
    vmask free = crosses_freely(group, packet, sample);
    vmask has_crossings = vilt(group->paths[packet].state & PATH_CROSSINGS, visplat(CROSSINGS_MAX * PATH_ONE_CROSSING));
    return (free & has_crossings) | (vnot(free) & group_may_continue(group, packet));
}

/* Gives the lanes at buried faces the sample that goes on as it came. */
LANE_INLINE void pass_buried_faces(const struct group *group, int packet, struct bsdf_sample *sample)
{
    vmask buried = group_buried(group, packet);
    if (vany(buried)) {
        struct bsdf_sample on = bsdf_no_sample(group->paths[packet].direction);
        on.weight = v3_all(vsplat(1));
        on.lobe |= LOBE_THROUGH;
        *sample = bsdf_sample_select(buried, &on, sample);
    }
}

/* The ray's kind. Only what shows a sharp picture of the camera's view goes on overlooking single-sided backs. */
LANE_INLINE vint passes_after(const struct stage *stage, vint state, const struct bsdf_sample *sample)
{
    vint culls = sample->medium >> 31 & RT_OBJECT_CULL_BACK;
    if (!(stage->traits & TRAIT_CHOOSY)) {
        return culls;
    }
    vint kind =
        viselect(vhas_bits(sample->lobe, LOBE_DIFFUSE), visplat(RT_OBJECT_NO_DIFFUSE), visplat(RT_OBJECT_NO_GLOSSY));
    kind = viselect(vhas_bits(sample->lobe, LOBE_THROUGH), visplat(RT_OBJECT_NO_TRANSMISSION), kind);
    kind = viselect(vhas_bits(sample->lobe, LOBE_SHARP), kind | (state & RT_OBJECT_SINGLE_SIDED), kind);
    return kind | culls;
}

/* Behind a pane, a bounce ray still shares its lights with the shadow rays that crossed the pane. */
LANE_INLINE void follow_through_glass(const struct group *group, int packet, const struct bsdf_sample *sample,
                                      struct path_packet *child)
{
    const struct path_packet *parent = &group->paths[packet];
    vmask straight = vhas_bits(sample->lobe, LOBE_STRAIGHT), free = crosses_freely(group, packet, sample);
    vint state = viselect(path_is_from_camera(parent), child->state, parent->state) + PATH_ONE_CROSSING;
    child->state = viselect(free, state, child->state);
    child->depth = viselect(free, parent->depth, child->depth);
    child->medium = viselect(free, parent->medium, child->medium);
    child->direction = v3_select(free, parent->direction, child->direction);
    child->bounce_density = vselect(straight, parent->bounce_density, child->bounce_density);
    child->bounce_cosine = vselect(straight, parent->bounce_cosine, child->bounce_cosine);
    child->bounce_stance = viselect(straight, parent->bounce_stance, child->bounce_stance);
    child->bounce_gleam = viselect(straight, parent->bounce_gleam, child->bounce_gleam);
    child->since_bounce = vonly(straight, parent->since_bounce + group->hits[packet].t);
    if (group->rules->stage->solids.count) {
        const struct boundary *boundary = &group->boundaries[packet];
        vmask through = vhas_bits(sample->lobe, LOBE_THROUGH);
        for (int place = 0; place < SOLIDS_MAX; place++) {
            child->solids[place] = viselect(through, boundary->beyond[place], parent->solids[place]);
        }
        child->wavelength = vselect(through, boundary->wavelength, parent->wavelength);
        child->weight = v3_select(through, v3_mul(child->weight, boundary->hue), child->weight);
    }
}

/* Sets the words of the child that the queue holds, in the given lanes. */
LANE_INLINE void follow(const struct group *group, int packet, const struct bsdf_sample *sample, vmask lanes,
                        struct path_packet *child)
{
    const struct rules *rules = group->rules;
    const struct path_packet *parent = &group->paths[packet];
    const struct surface_packet *surface = &group->surfaces[packet];
    vmask through = vhas_bits(sample->lobe, LOBE_THROUGH), rough = vabove_zero(sample->density);
    child->origin = surface_start(rules->stage, surface, &group->hits[packet], &group->paths[packet].time,
                                  sample->direction, through, lanes & rough);
    child->direction = sample->direction;
    child->weight = v3_mul(parent->weight, sample->weight);
    child->time = parent->time;
    child->sampler.reversed_index = parent->sampler.reversed_index;
    child->sampler.seed =
        seed_for(parent->sampler.seed ^ (vuint)viselect(through, visplat(-1), visplat(0)), DRAW_CHILD);
    child->slot = parent->slot;
    child->depth = parent->depth + 1;
    child->state = (parent->state & ~PATH_PASSES) | passes_after(rules->stage, parent->state, sample);
    if (group->sorts_light) {
        child->state = viselect(through, child->state | PATH_BEGAN_THROUGH, child->state);
    }
    child->medium = sample->medium;
    if (rules->path_words == PATH_WORDS_PLAIN) {
        return;
    }
    child->bounce_density = sample->density;
    child->bounce_cosine = vonly(rough, v3_dot(sample->direction, surface->normal));
    child->bounce_stance = group->stances[packet];
    child->bounce_gleam = group->gleams[packet];
    if (rules->path_words > PATH_WORDS_WITH_BOUNCE) {
        child->cone_width = surface->footprint;
        child->cone_spread = parent->cone_spread + vonly(rough, vmin(CONE_SHARE / vsqrt(sample->density), vsplat(1)));
    }
    if (rules->path_words > PATH_WORDS_WITH_HISTORY) {
        follow_through_glass(group, packet, sample, child);
    }
    if (rules->path_words > PATH_WORDS_WITH_CONE) {
        limit_bounces(rules, parent, sample, vnot(crosses_freely(group, packet, sample)), child);
    }
}
