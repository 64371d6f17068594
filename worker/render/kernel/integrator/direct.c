#include "worker/render/kernel/integrator/direct.h"

/* Among many lights, this many are drawn by power, and one of them is kept by what it would give (Talbot 2005). */
enum { CANDIDATES = 4 };

/* One shadow ray a lane, and what it brings if nothing blocks it. */
struct shadows {
    struct ray_packet rays[GROUP_PACKETS];
    struct vvec3 gains[GROUP_PACKETS];
};

LANE_INLINE struct receiver receiver_of(const struct group *group, const struct shadows *shadows, int packet)
{
    return (struct receiver){&group->surfaces[packet].position, &shadows->rays[packet].origin,
                             &shadows->rays[packet].time};
}

/* Returns the lanes in which the sample gives anything. */
LANE_INLINE vmask weigh(const struct group *group, int packet, const struct light_sample *sample, struct vvec3 *gain)
{
    const struct brdf *brdf = &group->brdfs[packet];
    vfloat cosine = v3_dot(brdf->surface->normal, sample->direction);
    vmask lanes = brdf->reflects & vabove_zero(cosine) & vabove_zero(v3_magnitude(sample->irradiance));
    if (!vany(lanes)) {
        return lanes;
    }
    struct reflection reflection = brdf_reflect(brdf, sample->direction, cosine, lanes);
    *gain = v3_mul(sample->irradiance, reflection.value);
    if (group->rules->mis) {
        vmask shared = vabove_zero(sample->density) & group_may_continue(group, packet);
        *gain = v3_scale(*gain, vselect(shared, sample->density / (sample->density + reflection.density), vsplat(1)));
    }
    return lanes;
}

LANE_INLINE void aim(const struct group *group, struct shadows *shadows, int packet, const struct light_sample *sample)
{
    struct ray_packet *ray = &shadows->rays[packet];
    ray->active = weigh(group, packet, sample, &shadows->gains[packet]);
    ray->direction = sample->aim;
    ray->t_max = sample->distance;
}

static void cast(struct group *group, const struct shadows *shadows, enum ray_spread spread)
{
    unsigned ray_count = 0;
    for (int packet = 0; packet < group->packet_count; packet++) {
        ray_count += (unsigned)__builtin_popcount(vbits(shadows->rays[packet].active));
    }
    group_count_trace(group);
    if (!ray_count) {
        return;
    }
    vmask blocked[GROUP_PACKETS];
    trace_any(group->rules->stage->world, shadows->rays, group->packet_count, spread, blocked, NULL);
    group->ray_count += ray_count;
    for (int packet = 0; packet < group->packet_count; packet++) {
        vmask arrives = shadows->rays[packet].active & vnot(blocked[packet]);
        if (vany(arrives)) {
            group->radiance[packet] = v3_add(group->radiance[packet], v3_only(arrives, shadows->gains[packet]));
        }
    }
}

static void aim_at_source(const struct group *group, struct shadows *shadows, unsigned packets, uint32_t source_index)
{
    const struct stage *stage = group->rules->stage;
    const struct source *source = &stage->sources[source_index];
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
    }
}

static void sample_picked_sources(const struct stage *stage, const struct receiver *receiver, const struct choice *pick,
                                  struct draw draw, vmask lanes, struct light_sample *sample)
{
    *sample = (struct light_sample){0};
    for (unsigned rest = vbits(lanes); rest;) {
        int32_t index;
        vmask alike = take_alike(&rest, lanes, &pick->index, &index);
        struct light_sample own;
        source_sample(stage, &stage->sources[index], receiver, &draw, &own);
        sample->direction = v3_select(alike, own.direction, sample->direction);
        sample->irradiance = v3_select(alike, own.irradiance, sample->irradiance);
        sample->aim = v3_select(alike, own.aim, sample->aim);
        sample->distance = vselect(alike, own.distance, sample->distance);
        sample->density = vselect(alike, own.density, sample->density);
    }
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
    for (uint32_t candidate = 0; candidate < CANDIDATES; candidate++) {
        struct draw draw = draw_pair(sampler, DRAW_LIGHTS + 2 * candidate);
        /* Each candidate comes from its own part of the list. */
        vuint spread_bits = draw.u / CANDIDATES + candidate * (uint32_t)((1ULL << 32) / CANDIDATES);
        struct choice pick = distribution_choose(&stage->sources_by_power, visplat(0), spread_bits);
        struct light_sample sample;
        sample_picked_sources(stage, &receiver, &pick, draw_pair(sampler, DRAW_LIGHTS + 2 * candidate + 1),
                              group->brdfs[packet].reflects, &sample);
        struct vvec3 gain = v3_zero();
        vmask gives = weigh(group, packet, &sample, &gain);
        vfloat size = vonly(gives, vpositive(v3_magnitude(gain)));
        total += size;
        vmask keep = vlt(fraction_of(draw.v) * total, size);
        kept_hue = v3_select(keep, v3_scale(gain, 1.0F / size), kept_hue);
        ray->direction = v3_select(keep, sample.aim, ray->direction);
        ray->t_max = vselect(keep, sample.distance, ray->t_max);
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
}

/* Returns a bit for each packet that has a lane to light. */
static unsigned start_shadows(const struct group *group, struct shadows *shadows)
{
    unsigned lit_packets = 0;
    for (int packet = 0; packet < group->packet_count; packet++) {
        struct ray_packet *ray = &shadows->rays[packet];
        *ray = group->rays[packet];
        ray->active = vmask_if(false);
        if (group->hit_packets >> packet & 1 && vany(group->brdfs[packet].reflects)) {
            ray->origin = v3_add(group->surfaces[packet].position, group->surfaces[packet].lift);
            lit_packets |= 1U << packet;
        }
    }
    return lit_packets;
}

void direct_add_light(struct group *group)
{
    const struct rules *rules = group->rules;
    struct shadows shadows;
    unsigned lit_packets = start_shadows(group, &shadows);
    if (!lit_packets) {
        return;
    }
    if (rules->picks_source) {
        FOR_EACH_LANE(packet, lit_packets) {
            aim_at_one_of_many(group, &shadows, (int)packet);
        }
        cast(group, &shadows, RAYS_SCATTERED);
    } else {
        for (uint32_t index = 0; index < rules->stage->source_count && !group->cancelled; index++) {
            aim_at_source(group, &shadows, lit_packets, index);
            cast(group, &shadows, group->spread == RAYS_SCATTERED ? RAYS_SCATTERED : RAYS_RELATED);
        }
    }
    if (rules->sky.environment->light) {
        FOR_EACH_LANE(packet, lit_packets) {
            aim_at_sky(group, &shadows, (int)packet);
        }
        cast(group, &shadows, RAYS_SCATTERED);
    }
}
