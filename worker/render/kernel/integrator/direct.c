#include "worker/render/kernel/integrator/direct.h"

#include "worker/render/kernel/integrator/shadows.h"

/* Among many lights, this many are drawn by power, and one of them is kept by what it would give (Talbot 2005). */
enum { CANDIDATES = 4 };

LANE_INLINE struct receiver receiver_of(const struct group *group, const struct shadows *shadows, int packet)
{
    return (struct receiver){&group->surfaces[packet].position, &shadows->starts[packet], &shadows->rays[packet].time};
}

/* Returns the lanes in which the sample gives anything. */
LANE_INLINE vmask weigh(const struct group *group, int packet, const struct light_sample *sample, struct vvec3 *gain)
{
    const struct bsdf *bsdf = &group->bsdfs[packet];
    vfloat cosine = v3_dot(bsdf->surface->normal, sample->direction);
    vmask lanes = bsdf_faces(bsdf, cosine) & vabove_zero(v3_magnitude(sample->irradiance));
    if (!vany(lanes)) {
        return lanes;
    }
    struct bsdf_value scattered = bsdf_evaluate(bsdf, sample->direction, cosine, lanes);
    *gain = v3_mul(sample->irradiance, scattered.value);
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

LANE_INLINE void aim(const struct group *group, struct shadows *shadows, int packet, const struct light_sample *sample)
{
    struct ray_packet *ray = &shadows->rays[packet];
    ray->active = weigh(group, packet, sample, &shadows->gains[packet]);
    ray->direction = sample->aim;
    ray->t_max = sample->distance;
}

static void aim_at_source(const struct group *group, struct shadows *shadows, unsigned packets, uint32_t source_index)
{
    const struct stage *stage = group->rules->stage;
    const struct source *source = &stage->lighting.sources[source_index];
    struct draw draws[GROUP_PACKETS];
    struct light_sample samples[GROUP_PACKETS];
    FOR_EACH_LANE(packet, source_has_extent(source) ? packets : 0) {
        draws[packet] = draw_pair(group->paths[packet].sampler, DRAW_LIGHTS + source_index);
    }
    FOR_EACH_LANE(packet, packets) {
        struct receiver receiver = receiver_of(group, shadows, (int)packet);
        source_sample(stage, source, &receiver, &draws[packet], &samples[packet]);
    }
    FOR_EACH_LANE(packet, packets) {
        aim(group, shadows, (int)packet, &samples[packet]);
        shadows->sources[packet] = visplat((int32_t)source_index);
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
    shadows->sources[packet] = visplat(-1);
    for (uint32_t candidate = 0; candidate < CANDIDATES; candidate++) {
        struct draw draw = draw_pair(sampler, DRAW_LIGHTS + 2 * candidate);
        /* Each candidate comes from its own part of the list. */
        vuint spread_bits = draw.u / CANDIDATES + candidate * (uint32_t)((1ULL << 32) / CANDIDATES);
        struct choice pick = distribution_choose(&stage->lighting.by_power, visplat(0), spread_bits);
        struct light_sample sample;
        sample_picked_sources(stage, &receiver, &pick, draw_pair(sampler, DRAW_LIGHTS + 2 * candidate + 1),
                              group->bsdfs[packet].takes_light, &sample);
        struct vvec3 gain = v3_zero();
        vmask gives = weigh(group, packet, &sample, &gain);
        vfloat size = vonly(gives, vpositive(v3_magnitude(gain)));
        total += size;
        vmask keep = vlt(fraction_of(draw.v) * total, size);
        kept_hue = v3_select(keep, v3_scale(gain, 1.0F / size), kept_hue);
        ray->direction = v3_select(keep, sample.aim, ray->direction);
        ray->t_max = vselect(keep, sample.distance, ray->t_max);
        shadows->sources[packet] = viselect(keep, pick.index, shadows->sources[packet]);
    }
    ray->active = vabove_zero(total);
    shadows->gains[packet] = v3_scale(kept_hue, total * (1.0F / CANDIDATES));
}

static void aim_at_sky(const struct group *group, struct shadows *shadows, int packet)
{
    struct light_sample sample;
    sky_sample(&group->rules->sky, &group->surfaces[packet].normal,
               draw_pair(group->paths[packet].sampler, DRAW_ENVIRONMENT), &sample);
    aim(group, shadows, packet, &sample);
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
    if (rules->picks_source) {
        FOR_EACH_LANE(packet, lit_packets) {
            aim_at_one_of_many(group, &shadows, (int)packet);
        }
        shadows_cast(&shadows, group, RAYS_SCATTERED);
    } else {
        for (uint32_t index = 0; index < rules->stage->lighting.source_count && !group->cancelled; index++) {
            aim_at_source(group, &shadows, lit_packets, index);
            shadows_cast(&shadows, group, group->spread == RAYS_SCATTERED ? RAYS_SCATTERED : RAYS_RELATED);
        }
    }
    if (rules->sky.environment->light) {
        FOR_EACH_LANE(packet, lit_packets) {
            aim_at_sky(group, &shadows, (int)packet);
        }
        shadows_cast(&shadows, group, RAYS_SCATTERED);
    }
}
