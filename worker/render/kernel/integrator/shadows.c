#include "worker/render/kernel/integrator/shadows.h"

#include "worker/render/kernel/integrator/catcher.h"
#include "worker/render/kernel/integrator/light_passes.h"
#include "worker/render/kernel/integrator/limits.h"
#include "worker/render/kernel/integrator/media.h"
#include "worker/render/kernel/surface/terminator.h"

unsigned shadows_start(struct shadows *shadows, const struct group *group)
{
    unsigned lit_packets = 0;
    FOR_EACH_LANE(packet, group->hit_packets) {
        lit_packets |= (unsigned)vany(group->bsdfs[packet].takes_light) << packet;
    }
    for (int packet = 0; packet < group->packet_count; packet++) {
        shadows->rays[packet].active = vmask_if(false);
        shadows->rays[packet].t_max = vsplat(0);
    }
    shadows->moves_starts = group->rules->stage->traits & (TRAIT_CURVED | TRAIT_TRANSMITS | TRAIT_TRANSLUCENT);
    FOR_EACH_LANE(packet, lit_packets) {
        struct ray_packet *ray = &shadows->rays[packet];
        ray->origin = v3_add(group->surfaces[packet].position, group->surfaces[packet].lift);
        ray->direction = v3_all(vsplat(1));
        ray->time = group->rays[packet].time;
        ray->passes = visplat(RT_OBJECT_NO_SHADOW);
        ray->seed = group->rays[packet].seed ^ 0x55555555;
        if (shadows->moves_starts) {
            shadows->starts[packet] = ray->origin;
        }
    }
    return lit_packets;
}

/* A layered surface's rays may start on its far side, or clear of its facets. They still end where they were aimed. */
static void move_starts(struct shadows *shadows, const struct group *group, int packet)
{
    const struct stage *stage = group->rules->stage;
    const struct surface_packet *surface = &group->surfaces[packet];
    struct ray_packet *ray = &shadows->rays[packet];
    vmask through = group->bsdfs[packet].transmits & vlt(v3_dot(ray->direction, surface->normal), vsplat(0));
    ray->origin = surface_start(stage, surface, &group->hits[packet], &ray->time, ray->direction, through, ray->active);
    struct vvec3 shift = v3_sub(shadows->starts[packet], ray->origin);
    vmask moved = ray->active & vabove_zero(v3_magnitude(shift)) & vlt(ray->t_max, vsplat(INFINITY));
    if (vany(moved)) {
        struct vvec3 way = v3_add_scaled(shift, ray->direction, ray->t_max);
        ray->t_max = vselect(moved, v3_length(way), ray->t_max);
        ray->direction = v3_select(moved, v3_unit(way), ray->direction);
    }
    if (stage->solids.count) {
        vint solid = viselect(through, group->boundaries[packet].beyond[0], group->paths[packet].solids[0]);
        shadows->gains[packet] = v3_mul(shadows->gains[packet], media_left_after(&stage->solids, &solid, &ray->t_max));
    }
}

/* Follows rays that only panes stand in the way of, from pane to pane. Returns what is left of their light. */
static struct vvec3 tint_of_panes(struct group *group, const struct ray_packet *aimed, vmask lanes)
{
    const struct stage *stage = group->rules->stage;
    struct ray_packet ray = *aimed;
    struct path_packet path = {.direction = ray.direction, .time = ray.time};
    struct vvec3 tint = v3_all(vsplat(1));
    struct surface_packet surface = {0};
    ray.active = lanes;
    for (int crossing = 0; crossing <= CROSSINGS_MAX && vany(ray.active); crossing++) {
        struct hit_packet hits;
        trace_closest(stage->world, &ray, 1, RAYS_SCATTERED, &hits);
        group->ray_count += (unsigned)__builtin_popcount(vbits(ray.active));
        ray.active = surface.hit = vilt(visplat(-1), hits.object);
        if (vany(surface.hit)) {
            path.origin = ray.origin;
            surface_find(stage, &path, &hits, 1, &surface);
            struct bsdf bsdf;
            bsdf_prepare(&bsdf, stage, &surface, &ray.direction, BOUNCE_BY_COSINE);
            tint = v3_select(surface.hit, v3_mul(tint, bsdf_pane_tint(&bsdf)), tint);
            /* The lift is counted against the length, so that no ray ends beyond its light. */
            ray.origin = v3_sub(surface.position, surface.lift);
            ray.t_max -= vonly(surface.hit, hits.t + v3_length(surface.lift));
            ray.active &= vabove_zero(v3_magnitude(tint)) & vabove_zero(ray.t_max);
        }
    }
    return v3_only(vnot(ray.active), tint);
}

void shadows_cast(struct shadows *shadows, struct group *group, enum ray_spread spread)
{
    const struct stage *stage = group->rules->stage;
    unsigned ray_count = 0;
    for (int packet = 0; packet < group->packet_count; packet++) {
        struct ray_packet *ray = &shadows->rays[packet];
        ray_count += (unsigned)__builtin_popcount(vbits(ray->active));
        if (shadows->moves_starts && vany(ray->active)) {
            move_starts(shadows, group, packet);
        }
    }
    group_count_trace(group);
    if (!ray_count) {
        return;
    }
    vmask blocked[GROUP_PACKETS], veiled[GROUP_PACKETS];
    bool has_panes = stage->traits & TRAIT_TRANSMITS && !group->is_bare;
    trace_any(stage->world, shadows->rays, group->packet_count, spread, blocked, has_panes ? veiled : NULL);
    group->ray_count += ray_count;
    for (int packet = 0; packet < group->packet_count; packet++) {
        if (group->is_bare && vany(blocked[packet])) {
            blocked[packet] = catcher_blocks(group, &shadows->rays[packet], &shadows->sources[packet], blocked[packet]);
        }
        vmask arrives = shadows->rays[packet].active & vnot(blocked[packet]);
        if (!vany(arrives)) {
            continue;
        }
        struct vvec3 gain = shadows->gains[packet];
        if (has_panes && vany(arrives & veiled[packet])) {
            gain = v3_mul(gain, tint_of_panes(group, &shadows->rays[packet], arrives & veiled[packet]));
        }
        gain = limit_gain(group->rules, &group->paths[packet], 0, gain);
        group->radiance[packet] = v3_add(group->radiance[packet], v3_only(arrives, gain));
        if (group->sorts_light) {
            light_passes_add_direct(group, packet, &shadows->rays[packet].direction, arrives, gain);
        }
    }
}
