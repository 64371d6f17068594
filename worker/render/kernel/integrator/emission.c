#include "worker/render/kernel/integrator/emission.h"

LANE_INLINE vmask bounced_after_sampling(const struct rules *rules, const struct path_packet *paths)
{
    return vabove_zero(paths->bounce_density) & vmask_if(rules->samples_lights);
}

/* The share that a bounce ray keeps of a light which its surface samples with the given density. */
LANE_INLINE vfloat bounce_share(const struct rules *rules, const struct path_packet *paths, vfloat light_density)
{
    vfloat share = vonly(vmask_if(rules->mis), paths->bounce_density / (paths->bounce_density + light_density));
    return vselect(vabove_zero(light_density), share, vsplat(1));
}

struct vvec3 emission_of_misses(const struct rules *rules, const struct path_packet *paths, vmask misses)
{
    const struct rt_settings *settings = &rules->stage->scene->settings;
    if (!rules->sky.environment->light) {
        vmask sees = vnot(path_is_from_camera(paths)) & vmask_if(settings->flags & RT_BACKGROUND_IN_REFLECTIONS);
        return v3_only(misses & sees, v3_splat(settings->background));
    }
    vmask shared = misses & bounced_after_sampling(rules, paths);
    vfloat density = vsplat(0);
    struct vvec3 radiance =
        sky_radiance(&rules->sky, &paths->direction, paths->bounce_cosine, vany(shared) ? &density : NULL);
    return v3_only(misses, v3_scale(radiance, vselect(shared, bounce_share(rules, paths, density), vsplat(1))));
}

struct vvec3 emission_of_hits(const struct group *group, int packet, vmask glows)
{
    const struct rules *rules = group->rules;
    const struct stage *stage = rules->stage;
    const struct path_packet *paths = &group->paths[packet];
    const struct hit_packet *hits = &group->hits[packet];
    struct vvec3 start = v3_add_scaled(paths->origin, paths->direction, -paths->since_bounce);
    struct receiver from = {&start, &start, &paths->time};
    vfloat share = vsplat(1), distance = hits->t + paths->since_bounce;
    vmask bounced = glows & bounced_after_sampling(rules, paths);
    for (unsigned rest = vbits(bounced); rest;) {
        int32_t object;
        vmask alike = take_alike(&rest, bounced, &hits->object, &object);
        uint32_t index = stage->lighting.object_sources[object];
        if (index == RT_NONE) {
            continue;
        }
        vfloat density = source_density(stage, &stage->lighting.sources[index], &from, &paths->direction, distance,
                                        &hits->part, alike);
        if (rules->picks_source) {
            density *= distribution_probability(&stage->lighting.by_power, visplat(0), visplat((int32_t)index));
        }
        share = vselect(alike, bounce_share(rules, paths, density), share);
    }
    return v3_only(glows, v3_scale(bsdf_glow(&group->bsdfs[packet]), share));
}

struct vvec3 emission_of_lamps(const struct group *group, int packet)
{
    const struct rules *rules = group->rules;
    const struct path_packet *paths = &group->paths[packet];
    vmask lanes = group->rays[packet].active & vnot(path_is_from_camera(paths));
    if (!vany(lanes)) {
        return v3_zero();
    }
    struct vvec3 start = v3_add_scaled(paths->origin, paths->direction, -paths->since_bounce);
    struct lamp_search search = {
        .origin = &start,
        .direction = &paths->direction,
        .time = &paths->time,
        .near = paths->since_bounce,
        .far = vselect(group->surfaces[packet].hit, group->hits[packet].t + paths->since_bounce, vsplat(INFINITY)),
        .lanes = lanes,
        .shared = bounced_after_sampling(rules, paths),
        .bounce_density = vonly(vmask_if(rules->mis), paths->bounce_density),
        .picks_source = rules->picks_source,
    };
    return lamps_seen(rules->stage, &search);
}
