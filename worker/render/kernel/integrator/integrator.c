#include "worker/render/kernel/integrator/integrator.h"

#include "worker/render/kernel/integrator/bounce.h"
#include "worker/render/kernel/integrator/camera.h"
#include "worker/render/kernel/integrator/catcher.h"
#include "worker/render/kernel/integrator/direct.h"
#include "worker/render/kernel/integrator/emission.h"
#include "worker/render/kernel/integrator/fork.h"
#include "worker/render/kernel/integrator/guides.h"
#include "worker/render/kernel/integrator/light_passes.h"
#include "worker/render/kernel/integrator/limits.h"
#include "worker/render/kernel/integrator/media.h"
#include "worker/render/kernel/integrator/sort.h"
#include "worker/render/kernel/integrator/trails.h"

/* An eighth of a grey level of a white surface. */
#define FAINT_WEIGHT_DROPPED 0x1p-11F

static int path_words_of(const struct stage *stage, bool bounces, bool needs_history)
{
    if (stage->solids.count) {
        return PATH_WORDS;
    }
    if (stage->traits & TRAIT_TRANSMITS) {
        return PATH_WORDS_WITH_PANES;
    }
    if (needs_history) {
        return PATH_WORDS_WITH_HISTORY;
    }
    if (stage->texturing.has_levels) {
        return PATH_WORDS_WITH_CONE;
    }
    return bounces || stage->traits & TRAIT_LAYERED ? PATH_WORDS_WITH_BOUNCE : PATH_WORDS_PLAIN;
}

struct rules rules_of(const struct stage *stage, const struct rt_camera *camera, const struct guide *guide)
{
    const struct rt_transport *transport = &camera->transport;
    bool path = transport->integrator == RT_INTEGRATOR_PATH;
    uint32_t options = path ? transport->path_options : RT_PATH_NEXT_EVENT, samples = camera->sampling.count;
    bool mis = options & RT_PATH_MIS && options & RT_PATH_NEXT_EVENT, roulette = options & RT_PATH_ROULETTE;
    bool limits = options & RT_PATH_LIMITS, blurs = path && transport->glossy_blur > 0;
    bool clamps = path && (transport->direct_clamp > 0 || transport->indirect_clamp > 0);
    /* A cap on whole samples would cut less of the light that two rays share. */
    bool has_lenses = guide->lens_count && !(camera->sampling.value_max > 0);
    return (struct rules){
        .stage = stage,
        .view = &camera->view,
        .transport = transport,
        .guide = guide,
        .sky = sky_of(&stage->lighting.environment, mis),
        .bounces = path,
        .samples_lights = options & RT_PATH_NEXT_EVENT,
        .needs_stances = path || stage->lighting.environment.image,
        .mis = mis || (!path && stage->traits & TRAIT_LAYERED),
        .disperses = stage->solids.disperse && (path || samples >= 16),
        .style = !path                          ? BOUNCE_FORKED
                 : options & RT_PATH_IMPORTANCE ? BOUNCE_BY_COSINE
                                                : BOUNCE_EVEN,
        .limits = limits,
        .has_lenses = has_lenses,
        .clamps = clamps,
        .blurs = blurs,
        /* Whitted rays stay alike, so a larger group would only crowd the cache. */
        .group_packets = path ? GROUP_PACKETS : CONVOY_PACKETS,
        .path_words = path_words_of(stage, path, limits || clamps || blurs || has_lenses),
        .depth_max = limits     ? RT_DEPTH_MAX + 1
                     : roulette ? RT_DEPTH_MAX
                                : (int32_t)transport->depth_max,
        .roulette_depth = (int32_t)transport->roulette_depth,
        .roulette = roulette,
        /* Growing with the root of the count keeps roulette's noise near a third of a grey level. */
        .faint_weight = samples < 16 ? FAINT_WEIGHT_DROPPED : fminf(sqrtf((float)samples) / 256, 0.125F),
        .faint_roulette = samples >= 16,
    };
}

/* Directions must be made unit exactly once. */
LANE_INLINE void aim_rays(struct group *group, uint32_t ray_count, bool are_unit)
{
    for (int packet = 0; packet < group->packet_count; packet++) {
        struct path_packet *paths = &group->paths[packet];
        struct ray_packet *ray = &group->rays[packet];
        ray->origin = paths->origin;
        ray->direction = paths->direction = are_unit ? paths->direction : v3_unit(paths->direction);
        ray->t_max = group->spread == RAYS_FROM_CAMERA
                         ? camera_reach(group->rules->view, group->rules->stage->pan, paths)
                         : vsplat(INFINITY);
        ray->time = paths->time;
        ray->active = vilt(vlane_index(), visplat((int32_t)ray_count - packet * LANES));
        ray->passes = paths->state & PATH_PASSES;
        if (group->rules->stage->traits & TRAIT_BLENDS) {
            ray->seed = path_alpha_seed(paths, DRAW_CHILD);
        }
    }
}

static void trace_paths(struct group *group, uint32_t ray_count)
{
    group->packet_count = (int)(ray_count + LANES - 1) / LANES;
    aim_rays(group, ray_count, false);
    trace_closest(group->rules->stage->world, group->rays, group->packet_count, group->spread, group->hits);
    group->ray_count += ray_count;
    group_count_trace(group);
}

LANE_INLINE void end_rays(struct group *group, int packet)
{
    struct path_packet *paths = &group->paths[packet];
    const struct hit_packet *hits = &group->hits[packet];
    vmask active = group->rays[packet].active, inside = active & vilt(visplat(-1), paths->medium);
    vmask hit = group->surfaces[packet].hit = vilt(visplat(-1), hits->object), misses = active & vnot(hit);
    if (vany(inside) || group->rules->stage->solids.count) {
        media_absorb(group, packet);
    }
    group->radiance[packet] = vany(misses) ? emission_of_misses(group->rules, paths, misses) : v3_zero();
    group->hit_packets |= (unsigned)vany(hit) << packet;
}

LANE_INLINE void take_stances(struct group *group, int packet)
{
    const struct rules *rules = group->rules;
    const struct surface_packet *surface = &group->surfaces[packet];
    const struct bsdf *bsdf = &group->bsdfs[packet];
    if (rules->bounces && light_tree_has_root(&rules->stage->lighting.tree)) {
        struct gleam gleam = {v3_negate(group->paths[packet].direction), vsplat(1), vsplat(0)};
        bsdf_highlight(bsdf, &gleam.alpha, &gleam.share);
        group->gleams[packet] = gleam_packed(&gleam);
        group->stances[packet] = stance_of(surface->normal, bsdf->transmits);
    } else {
        /* Only the sky is sampled by the stance, and a solid hides it from its own inner side. */
        vmask is_solid = bsdf->transmits & surface_has(surface, TRAIT_SOLID);
        group->stances[packet] =
            stance_of(v3_negate_where(is_solid & surface->leaving, surface->normal), bsdf->transmits & vnot(is_solid));
    }
}

LANE_INLINE void prepare_hits(struct group *group, int packet)
{
    const struct rules *rules = group->rules;
    const struct path_packet *paths = &group->paths[packet];
    struct bsdf *bsdf = &group->bsdfs[packet];
    if (rules->stage->solids.count) {
        media_find_boundaries(group, packet);
    }
    if (rules->blurs) {
        limit_sharpness(rules, paths, &group->surfaces[packet]);
    }
    bsdf_prepare(bsdf, rules->stage, &group->surfaces[packet], &paths->direction, rules->style);
    if (rules->needs_stances) {
        take_stances(group, packet);
    }
    if (rules->limits) {
        bsdf->takes_light &= group_may_continue(group, packet);
    }
}

LANE_INLINE struct vvec3 ambient_light(const struct group *group, const struct surface_packet *surface)
{
    return v3_mul(surface->ambient, v3_splat(group->rules->stage->scene->settings.ambient));
}

/* All that a surface gives without a further ray. */
LANE_INLINE void add_own_light(struct group *group, int packet)
{
    const struct surface_packet *surface = &group->surfaces[packet];
    struct vvec3 *radiance = &group->radiance[packet];
    if (!group->rules->bounces) {
        *radiance = v3_select(surface->lit, ambient_light(group, surface), *radiance);
    }
    vmask glows = surface_has(surface, TRAIT_GLOWS);
    if (vany(glows)) {
        *radiance = v3_add(*radiance, emission_of_hits(group, packet, glows));
    }
}

/* Call before any light is sampled. */
static void start_passes(struct group *group, int packet)
{
    const struct surface_packet *surface = &group->surfaces[packet];
    if (group->gathers_guides) {
        guides_gather(group, packet);
    }
    if (group->sorts_light) {
        vmask has_ambient = surface->hit & surface->lit & vmask_if(!group->rules->bounces);
        light_passes_start(group, packet, v3_only(has_ambient, ambient_light(group, surface)));
    }
}

static void shade(struct group *group, struct queue *queue)
{
    const struct rules *rules = group->rules;
    if (rules->stage->traits & (TRAIT_CATCHER | TRAIT_HOLDOUT)) {
        catcher_sort_hits(group);
    }
    group->hit_packets = 0;
    for (int packet = 0; packet < group->packet_count; packet++) {
        end_rays(group, packet);
    }
    surface_find(rules->stage, group->paths, group->hits, group->hit_packets, group->surfaces);
    FOR_EACH_LANE(packet, group->hit_packets) {
        prepare_hits(group, (int)packet);
        add_own_light(group, (int)packet);
    }
    for (int packet = 0; rules->stage->lighting.has_visible_lamps && packet < group->packet_count; packet++) {
        group->radiance[packet] = v3_add(group->radiance[packet], emission_of_lamps(group, packet));
    }
    for (int packet = 0; group->is_bare && packet < group->packet_count; packet++) {
        group->radiance[packet] = v3_add(group->radiance[packet], group->mattes[packet].passed_glow);
    }
    for (int packet = 0; rules->clamps && packet < group->packet_count; packet++) {
        group->radiance[packet] = limit_gain(rules, &group->paths[packet], 1, group->radiance[packet]);
    }
    for (int packet = 0; (group->gathers_guides || group->sorts_light) && packet < group->packet_count; packet++) {
        start_passes(group, packet);
    }
    if (rules->samples_lights) {
        direct_add_light(group);
    }
    FOR_EACH_LANE(packet, rules->stage->scene->settings.flags & RT_BACKGROUND_IN_REFLECTIONS ? group->hit_packets : 0) {
        if (vany(vnot(group_may_continue(group, (int)packet)))) {
            fork_show_background(group, (int)packet);
        }
    }
    bool goes_on = rules->bounces || rules->stage->traits & (TRAIT_SPECULAR | TRAIT_LAYERED);
    FOR_EACH_LANE(packet, goes_on ? group->hit_packets : 0) {
        if (rules->bounces) {
            bounce_paths(group, (int)packet, queue);
        } else if (vany(bsdf_forks(&group->bsdfs[packet]) | group_buried(group, (int)packet))) {
            fork_paths(group, (int)packet, queue);
        }
    }
    bool has_weights = group->spread != RAYS_FROM_CAMERA || rules->stage->solids.count;
    for (int packet = 0; has_weights && packet < group->packet_count; packet++) {
        group->radiance[packet] = v3_mul(group->radiance[packet], group->paths[packet].weight);
    }
    for (int packet = 0; group->trails && packet < group->packet_count; packet++) {
        trails_note(group, packet);
    }
}

void integrator_step(struct group *group, uint32_t ray_count, struct queue *queue)
{
    trace_paths(group, ray_count);
    if (group->spread == RAYS_SCATTERED && ray_count > LANES) {
        sort_hits(group, ray_count);
        surface_prefetch(group->rules->stage, group->hits, group->packet_count);
        aim_rays(group, ray_count, true);
    }
    shade(group, queue);
}
