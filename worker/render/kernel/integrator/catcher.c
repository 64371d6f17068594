#include "worker/render/kernel/integrator/catcher.h"

#include "worker/render/kernel/integrator/emission.h"

/* Of a hit's coordinates: more than their rounding, so that the next trace starts behind it. */
#define STEP_SHARE 0x1p-19F

LANE_INLINE vmask hits_trait(const struct stage *stage, const struct hit_packet *hits, int32_t trait)
{
    vint traits = visplat(0);
    FOR_EACH_LANE(lane, vbits(vilt(visplat(-1), hits->object))) {
        traits[lane] = stage->placements[hits->object[lane]].traits;
    }
    return vhas_bits(traits, trait);
}

/* In the given lanes, replaces each hit by the next one along the ray. */
static void trace_on(struct group *group, const struct ray_packet *ray, vmask lanes, struct hit_packet *hits)
{
    vfloat travelled = hits->t + (v3_largest(v3_abs(ray->origin)) + hits->t) * STEP_SHARE;
    struct ray_packet rest = *ray;
    rest.origin = v3_add_scaled(ray->origin, ray->direction, travelled);
    rest.t_max = ray->t_max - travelled;
    rest.active = lanes & vabove_zero(rest.t_max);
    struct hit_packet next = {.object = visplat(-1)};
    if (vany(rest.active)) {
        trace_closest(group->rules->stage->world, &rest, 1, RAYS_SCATTERED, &next);
        group->ray_count += (unsigned)__builtin_popcount(vbits(rest.active));
    }
    *hits = (struct hit_packet){viselect(lanes, next.object, hits->object), viselect(lanes, next.part, hits->part),
                                vselect(lanes, travelled + next.t, hits->t), vselect(lanes, next.u, hits->u),
                                vselect(lanes, next.v, hits->v)};
}

static struct vvec3 glow_of_hits(struct group *group, int packet, vmask lanes)
{
    const struct rules *rules = group->rules;
    group->surfaces[packet].hit = lanes;
    surface_find(rules->stage, group->paths, group->hits, 1U << packet, group->surfaces);
    bsdf_prepare(&group->bsdfs[packet], rules->stage, &group->surfaces[packet], &group->paths[packet].direction,
                 rules->style);
    return emission_of_hits(group, packet, lanes);
}

/* An emitter hides its own far side, here as from shadow rays. */
static void look_past_objects(struct group *group, int packet)
{
    const struct stage *stage = group->rules->stage;
    struct hit_packet *hits = &group->hits[packet];
    struct vvec3 *glow = &group->mattes[packet].passed_glow;
    vint last_emitter = visplat(-1);
    for (int crossing = 0;; crossing++) {
        vmask passes = vilt(visplat(-1), hits->object) & vnot(hits_trait(stage, hits, TRAIT_CATCHER));
        if (!vany(passes) || crossing == CROSSINGS_MAX) {
            hits->object = viselect(passes, visplat(-1), hits->object);
            return;
        }
        vmask glows = passes & hits_trait(stage, hits, TRAIT_GLOWS) & vnot(vieq(hits->object, last_emitter));
        if (vany(glows)) {
            *glow = v3_add(*glow, glow_of_hits(group, packet, glows));
            last_emitter = viselect(glows, hits->object, last_emitter);
        }
        trace_on(group, &group->rays[packet], passes, hits);
    }
}

static void sort_camera_hits(struct group *group, int packet)
{
    const struct stage *stage = group->rules->stage;
    struct hit_packet *hits = &group->hits[packet];
    struct matte_packet *mattes = &group->mattes[packet];
    mattes->held_out = hits_trait(stage, hits, TRAIT_HOLDOUT);
    mattes->caught = hits_trait(stage, hits, TRAIT_CATCHER) & vnot(mattes->held_out);
    vmask ended = group->is_bare ? vnot(mattes->caught) : mattes->held_out;
    hits->object = viselect(ended, visplat(-1), hits->object);
    group->rays[packet].active &= vnot(ended);
}

void catcher_sort_hits(struct group *group)
{
    for (int packet = 0; packet < group->packet_count; packet++) {
        group->mattes[packet] = (struct matte_packet){0};
        if (group->spread == RAYS_FROM_CAMERA) {
            sort_camera_hits(group, packet);
        } else if (group->is_bare) {
            look_past_objects(group, packet);
        }
    }
}

vmask catcher_blocks(struct group *group, const struct ray_packet *ray, const vint *sources, vmask lanes)
{
    const struct stage *stage = group->rules->stage;
    struct hit_packet hits = {.object = visplat(-1)};
    vmask blocked = vmask_if(false);
    lanes &= ray->active;
    vint emitters = visplat(-1);
    FOR_EACH_LANE(lane, vbits(lanes & vilt(visplat(-1), *sources))) {
        emitters[lane] = (int32_t)stage->lighting.sources[(*sources)[lane]].object_index;
    }
    for (int crossing = 0; crossing < CROSSINGS_MAX && vany(lanes); crossing++) {
        trace_on(group, ray, lanes, &hits);
        vmask is_own_emitter = vilt(visplat(-1), emitters) & vieq(hits.object, emitters);
        blocked |= lanes & (hits_trait(stage, &hits, TRAIT_CATCHER) | is_own_emitter);
        lanes &= vilt(visplat(-1), hits.object) & vnot(blocked);
    }
    return blocked;
}
