#include "worker/render/kernel/integrator/emission.h"

#include "worker/render/kernel/light/choose.h"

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
    struct vvec3 radiance = sky_radiance(&rules->sky, &paths->direction, paths->bounce_cosine, &paths->bounce_stance,
                                         misses, vany(shared) ? &density : NULL);
    return v3_only(misses, v3_scale(radiance, vselect(shared, bounce_share(rules, paths, density), vsplat(1))));
}

/* The source that samples each hit, or -1. Only the path tracer samples a mesh by its parts. */
LANE_INLINE vint sources_of_hits(const struct rules *rules, const struct hit_packet *hits, vmask lanes)
{
    const struct lighting *lighting = &rules->stage->lighting;
    vint indices = visplat(-1);
    FOR_EACH_LANE(lane, vbits(lanes)) {
        uint32_t index = lighting->object_sources[hits->object[lane]];
        if (rules->bounces && index != RT_NONE && lighting->sources[index].first_part != RT_NONE) {
            index = lighting->sources[index].first_part + lighting->sources[index].glow->places[hits->part[lane]].part;
        }
        indices[lane] = (int32_t)index;
    }
    return indices;
}

struct vvec3 emission_of_hits(const struct group *group, int packet, vmask glows)
{
    const struct rules *rules = group->rules;
    const struct stage *stage = rules->stage;
    const struct path_packet *paths = &group->paths[packet];
    const struct hit_packet *hits = &group->hits[packet];
    struct vvec3 start = v3_add_scaled(paths->origin, paths->direction, -paths->since_bounce);
    struct receiver from = {&start, &start, &paths->time};
    vfloat density = vsplat(0), distance = hits->t + paths->since_bounce;
    vint indices = sources_of_hits(rules, hits, glows & bounced_after_sampling(rules, paths)), branches = visplat(0);
    vmask sampled = vilt(visplat(-1), indices);
    for (unsigned rest = vbits(sampled); rest;) {
        int32_t index;
        vmask alike = take_alike(&rest, sampled, &indices, &index);
        const struct source *source = &stage->lighting.sources[index];
        vfloat own = source_density(stage, source, &from, &paths->direction, distance, &hits->part, alike);
        density = vselect(alike, own, density);
        branches = viselect(alike, visplat((int32_t)source->branch_index), branches);
    }
    if (rules->bounces && vany(sampled)) {
        struct lit_point point = {&start, &paths->bounce_stance, &paths->bounce_gleam};
        density *= light_tree_chance(&stage->lighting.tree, point, &branches, sampled);
    }
    vfloat share = bounce_share(rules, paths, density);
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
        .stance = rules->bounces ? &paths->bounce_stance : NULL,
        .gleam = &paths->bounce_gleam,
    };
    return lamps_seen(rules->stage, &search);
}
