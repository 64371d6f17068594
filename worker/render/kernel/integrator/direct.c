#include "worker/render/kernel/integrator/direct.h"

#include "worker/render/kernel/integrator/shadows.h"
#include "worker/render/kernel/light/choose.h"

/* Among many lights, this many are drawn from the tree, and one of them is kept by what it would give (Talbot 2005). */
enum { CANDIDATES = 2 };

/* Even the faintest light is sampled at this rate. */
#define RATE_MIN 0x1p-6F

LANE_INLINE struct receiver receiver_of(const struct group *group, const struct shadows *shadows, int packet)
{
    return (struct receiver){&group->surfaces[packet].position, shadows_origin(shadows, packet),
                             &shadows->rays[packet].time};
}

/* A shadow ray is cast only now and then if its light is faint, and from a direction that the surface cares little
 * for. The second keeps dark surfaces clean. Returns the lanes that cast one. */
LANE_INLINE vmask thin_out(const struct group *group, int packet, uint32_t purpose, vmask lanes, vfloat density,
                           struct vvec3 *gain)
{
    const struct path_packet *paths = &group->paths[packet];
    vfloat rate =
        vmax(v3_magnitude(v3_mul(*gain, paths->weight)) * (1 / group->rules->guide->faint_level), density * PI);
    vmask gambles = lanes & vlt(rate, vsplat(1));
    if (vany(gambles)) {
        lanes &= vnot(gambles) | vlt(fraction_of(draw_pair(paths->sampler, purpose).u), rate);
        *gain = v3_select(gambles, v3_scale(*gain, 1.0F / rate), *gain);
    }
    return lanes;
}

/* Returns the lanes in which the sample gives anything. The density is that of a bounce the same way. */
LANE_INLINE vmask weigh(const struct group *group, int packet, const struct light_sample *sample, struct vvec3 *gain,
                        vfloat *density)
{
    const struct bsdf *bsdf = &group->bsdfs[packet];
    vfloat cosine = v3_dot(bsdf->surface->normal, sample->direction);
    vmask lanes = bsdf_faces(bsdf, cosine) & vabove_zero(v3_magnitude(sample->irradiance));
    if (!vany(lanes)) {
        return lanes;
    }
    struct bsdf_value scattered = bsdf_evaluate(bsdf, sample->direction, cosine, lanes);
    *gain = v3_mul(sample->irradiance, scattered.value);
    *density = scattered.density;
    if (group->rules->mis) {
        vmask shared = vabove_zero(sample->density) & group_may_continue(group, packet);
        vfloat share = vselect(shared, sample->density / (sample->density + scattered.density), vsplat(1));
        if (group->rules->bounces) {
            *gain = v3_scale(*gain, share);
        } else {
            *gain = v3_mul(sample->irradiance, v3_add_scaled(scattered.value, scattered.forked, share - 1.0F));
        }
    }
    return lanes & bsdf_gives(bsdf, &scattered);
}

/* Each source has its own number, and the sky 0. */
LANE_INLINE void aim(const struct group *group, struct shadows *shadows, int packet, uint32_t number,
                     const struct light_sample *sample)
{
    struct ray_packet *ray = &shadows->rays[packet];
    vfloat density = vsplat(0);
    ray->active = weigh(group, packet, sample, &shadows->gains[packet], &density);
    if (group->rules->guide->faint_level > 0 && vany(ray->active)) {
        ray->active =
            thin_out(group, packet, DRAW_FAINT_SHADOWS + number, ray->active, density, &shadows->gains[packet]);
    }
    ray->direction = sample->aim;
    ray->t_max = sample->distance;
}

/* What `aim` does, in short steps, for a scene of the course's materials whose lights no bounce shares. */
static void aim_by_course(const struct group *group, struct shadows *shadows, unsigned packets,
                          const struct light_sample *samples)
{
    vfloat cosines[GROUP_PACKETS], highlights[GROUP_PACKETS];
    unsigned raised = 0;
    FOR_EACH_LANE(packet, packets) {
        const struct bsdf *bsdf = &group->bsdfs[packet];
        const struct light_sample *sample = &samples[packet];
        struct ray_packet *ray = &shadows->rays[packet];
        vfloat cosine = cosines[packet] = v3_dot(bsdf->surface->normal, sample->direction);
        vmask lanes = ray->active =
            bsdf->takes_light & vabove_zero(cosine) & vabove_zero(v3_magnitude(sample->irradiance));
        ray->direction = sample->aim;
        ray->t_max = sample->distance;
        raised |= (unsigned)course_start_highlight(&bsdf->course, sample->direction, cosine, lanes, &highlights[packet])
                  << packet;
    }
    FOR_EACH_LANE(packet, raised) {
        course_raise_highlight(&group->bsdfs[packet].course, &highlights[packet]);
    }
    FOR_EACH_LANE(packet, packets) {
        struct bsdf_value scattered =
            course_evaluate_with(&group->bsdfs[packet].course, samples[packet].direction, cosines[packet],
                                 shadows->rays[packet].active, highlights[packet]);
        shadows->gains[packet] = v3_mul(samples[packet].irradiance, scattered.value);
    }
}

/* The lanes that sample a branch of the light tree, and what makes up for those that do not. */
struct turn {
    vmask lanes;
    vfloat boost;
};

/* Faint light is sampled only now and then. The estimate ignores shadows, so it never slights a room's only lamp. */
static struct turn turn_for(const struct group *group, const struct shadows *shadows, int packet, uint32_t branch)
{
    const struct rules *rules = group->rules;
    const struct bsdf *bsdf = &group->bsdfs[packet];
    if (!(rules->guide->faint_level > 0)) {
        return (struct turn){bsdf->takes_light, vsplat(1)};
    }
    struct lit_point point = {shadows_origin(shadows, packet), &group->stances[packet], NULL};
    vfloat most = light_tree_estimate(&rules->stage->lighting.tree, branch, point) * bsdf_peak(bsdf) *
                  v3_magnitude(group->paths[packet].weight);
    vfloat rate = vmax(vmin(most * (1 / (PI * rules->guide->faint_level)), vsplat(1)), vsplat(RATE_MIN));
    vmask lanes = bsdf->takes_light;
    if (vany(lanes & vlt(rate, vsplat(1)))) {
        struct draw draw = draw_pair(group->paths[packet].sampler, DRAW_FAINT_LIGHTS + branch);
        lanes &= vlt(fraction_of(draw.u), rate);
    }
    return (struct turn){lanes, 1.0F / rate};
}

static void aim_at_source(const struct group *group, struct shadows *shadows, unsigned packets, uint32_t source_index)
{
    const struct stage *stage = group->rules->stage;
    const struct source *source = &stage->lighting.sources[source_index];
    struct light_request requests[GROUP_PACKETS];
    struct light_sample samples[GROUP_PACKETS];
    if (!packets) {
        return;
    }
    FOR_EACH_LANE(packet, source_has_extent(source) ? packets : 0) {
        requests[packet].draw = draw_pair(group->paths[packet].sampler, DRAW_LIGHTS + source_index);
    }
    FOR_EACH_LANE(packet, packets) {
        requests[packet].receiver = receiver_of(group, shadows, (int)packet);
    }
    source_sample_packets(stage, source, packets, requests, samples);
    if (group->rules->mis || stage->traits & TRAIT_LAYERED) {
        FOR_EACH_LANE(packet, packets) {
            aim(group, shadows, (int)packet, source_index + 1, &samples[packet]);
        }
    } else {
        aim_by_course(group, shadows, packets, samples);
    }
    FOR_EACH_LANE(packet, group->is_bare ? packets : 0) {
        shadows->sources[packet] = visplat((int32_t)source_index);
    }
}

static void aim_at_lone_source(const struct group *group, struct shadows *shadows, unsigned packets, uint32_t branch)
{
    struct turn turns[GROUP_PACKETS];
    unsigned sampled = 0;
    FOR_EACH_LANE(packet, packets) {
        turns[packet] = turn_for(group, shadows, (int)packet, branch);
        sampled |= (unsigned)vany(turns[packet].lanes) << packet;
        shadows->rays[packet].active = vmask_if(false);
    }
    aim_at_source(group, shadows, sampled, ~(uint32_t)group->rules->stage->lighting.tree.branches[branch].link);
    FOR_EACH_LANE(packet, sampled) {
        shadows->rays[packet].active &= turns[packet].lanes;
        shadows->gains[packet] = v3_scale(shadows->gains[packet], turns[packet].boost);
    }
}

static void sample_picked_sources(const struct stage *stage, const struct receiver *receiver, const struct choice *pick,
                                  struct draw draw, vmask lanes, struct light_sample *sample)
{
    sources_sample(stage, &pick->index, lanes, receiver, &draw, sample);
    sample->irradiance = v3_scale(sample->irradiance, 1.0F / pick->probability);
    sample->density *= pick->probability;
}

static void aim_at_one_of_many(const struct group *group, struct shadows *shadows, int packet)
{
    const struct stage *stage = group->rules->stage;
    struct sampler sampler = group->paths[packet].sampler;
    struct receiver receiver = receiver_of(group, shadows, packet);
    struct ray_packet *ray = &shadows->rays[packet];
    struct vvec3 kept_hue = v3_zero();
    vfloat total = vsplat(0);
    struct turn turn = turn_for(group, shadows, packet, stage->lighting.tree.lone_count);
    shadows->sources[packet] = visplat(-1);
    /* One candidate will do for faint light. */
    vmask resamples = veq(turn.boost, vsplat(1));
    for (uint32_t candidate = 0; candidate < CANDIDATES && vany(turn.lanes); candidate++, turn.lanes &= resamples) {
        struct draw draw = draw_pair(sampler, DRAW_MANY_LIGHTS + 2 * candidate);
        /* Each candidate comes from its own part of the list. */
        vuint spread_bits = draw.u / CANDIDATES + candidate * (uint32_t)((1ULL << 32) / CANDIDATES);
        spread_bits = (vuint)viselect(resamples, (vint)spread_bits, (vint)draw.u);
        struct choice pick;
        light_tree_choose(&stage->lighting.tree,
                          (struct lit_point){receiver.start, &group->stances[packet], &group->gleams[packet]},
                          &spread_bits, turn.lanes, &pick);
        struct light_sample sample;
        sample_picked_sources(stage, &receiver, &pick, draw_pair(sampler, DRAW_MANY_LIGHTS + 2 * candidate + 1),
                              turn.lanes, &sample);
        struct vvec3 gain = v3_zero();
        vfloat density;
        vmask gives = turn.lanes & weigh(group, packet, &sample, &gain, &density);
        vfloat size = vonly(gives, vpositive(v3_magnitude(gain)));
        total += size;
        vmask keep = vlt(fraction_of(draw.v) * total, size);
        kept_hue = v3_select(keep, v3_scale(gain, 1.0F / size), kept_hue);
        ray->direction = v3_select(keep, sample.aim, ray->direction);
        ray->t_max = vselect(keep, sample.distance, ray->t_max);
        shadows->sources[packet] = viselect(keep, pick.index, shadows->sources[packet]);
    }
    ray->active = vabove_zero(total);
    shadows->gains[packet] = v3_scale(kept_hue, total * vselect(resamples, vsplat(1.0F / CANDIDATES), turn.boost));
}

static void aim_at_sky(const struct group *group, struct shadows *shadows, int packet)
{
    struct light_sample sample;
    sky_sample(&group->rules->sky, &group->surfaces[packet].normal, &group->stances[packet],
               draw_pair(group->paths[packet].sampler, DRAW_ENVIRONMENT), group->bsdfs[packet].takes_light, &sample);
    aim(group, shadows, packet, 0, &sample);
    shadows->sources[packet] = visplat(-1);
}

void direct_add_light(struct group *group)
{
    const struct rules *rules = group->rules;
    struct shadows shadows;
    unsigned lit_packets = shadows_start(&shadows, group);
    if (!lit_packets) {
        return;
    }
    const struct lighting *lighting = &rules->stage->lighting;
    uint32_t each_count = rules->bounces ? lighting->tree.lone_count : lighting->source_count;
    for (uint32_t index = 0; index < each_count && !group->cancelled; index++) {
        (rules->bounces ? aim_at_lone_source : aim_at_source)(group, &shadows, lit_packets, index);
        shadows_cast(&shadows, group, group->spread == RAYS_SCATTERED ? RAYS_SCATTERED : RAYS_RELATED);
    }
    if (rules->bounces && light_tree_has_root(&lighting->tree)) {
        FOR_EACH_LANE(packet, lit_packets) {
            aim_at_one_of_many(group, &shadows, (int)packet);
        }
        shadows_cast(&shadows, group, RAYS_SCATTERED);
    }
    if (rules->sky.environment->light) {
        FOR_EACH_LANE(packet, lit_packets) {
            aim_at_sky(group, &shadows, (int)packet);
        }
        shadows_cast(&shadows, group, RAYS_SCATTERED);
    }
}
