#include "worker/render/kernel/integrator/integrator.h"

#include "worker/render/kernel/integrator/direct.h"
#include "worker/render/kernel/integrator/scatter.h"

/* A path tracer with more lights than this samples one of them at each hit. */
enum { SOURCES_SAMPLED_EACH_MAX = 4 };
/* An eighth of a grey level of a white surface. */
#define FAINT_WEIGHT_DROPPED 0x1p-11F

struct rules rules_of(const struct stage *stage, const struct rt_camera *camera)
{
    const struct rt_transport *transport = &camera->transport;
    bool path = transport->integrator == RT_INTEGRATOR_PATH;
    uint32_t options = path ? transport->path_options : RT_PATH_NEXT_EVENT, samples = camera->sampling.count;
    bool mis = options & RT_PATH_MIS && options & RT_PATH_NEXT_EVENT, roulette = options & RT_PATH_ROULETTE;
    return (struct rules){
        .stage = stage,
        .sky = sky_of(&stage->environment, mis),
        .bounces = path,
        .samples_lights = options & RT_PATH_NEXT_EVENT,
        .picks_source = path && stage->source_count > SOURCES_SAMPLED_EACH_MAX,
        .mis = mis,
        .by_cosine = options & RT_PATH_IMPORTANCE,
        .depth_max = roulette ? RT_DEPTH_MAX : (int32_t)transport->depth_max,
        .roulette_depth = roulette ? (int32_t)transport->roulette_depth : INT32_MAX,
        /* Growing with the root of the count keeps roulette's noise near a third of a grey level. */
        .faint_weight = samples < 16 ? FAINT_WEIGHT_DROPPED : fminf(sqrtf((float)samples) / 256, 0.125F),
        .faint_roulette = samples >= 16,
    };
}

static void trace_paths(struct group *group, uint32_t ray_count)
{
    group->packet_count = (int)(ray_count + LANES - 1) / LANES;
    for (int packet = 0; packet < group->packet_count; packet++) {
        struct path_packet *paths = &group->paths[packet];
        struct ray_packet *ray = &group->rays[packet];
        ray->origin = paths->origin;
        ray->direction = paths->direction = v3_unit(paths->direction);
        ray->t_max = vsplat(INFINITY);
        ray->time = paths->time;
        ray->active = vilt(vlane_index(), visplat((int32_t)ray_count - packet * LANES));
        ray->passes = viselect(vilt(paths->medium, visplat(0)), visplat(RT_OBJECT_CULL_BACK), visplat(0));
        ray->seed = paths->sampler.seed ^ paths->sampler.reversed_index;
    }
    trace_closest(group->rules->stage->world, group->rays, group->packet_count, group->spread, group->hits);
    group->ray_count += ray_count;
    group_count_trace(group);
}

/* Beer's law. */
static void absorb(const struct rt_scene *scene, struct path_packet *paths, vmask inside, vfloat length)
{
    for (unsigned rest = vbits(inside); rest;) {
        int32_t index;
        vmask alike = take_alike(&rest, inside, &paths->medium, &index);
        struct rt_vec3 sigma = scene->materials[index].absorption;
        if (!rt_is_zero(sigma)) {
            struct vvec3 left = {vexp(-sigma.x * length), vexp(-sigma.y * length), vexp(-sigma.z * length)};
            paths->weight = v3_select(alike, v3_mul(paths->weight, left), paths->weight);
        }
    }
}

/* The share that a bounce ray keeps of a light which its surface has also sampled, with the given density. */
LANE_INLINE vfloat bounce_share(const struct rules *rules, const struct path_packet *paths, vfloat light_density)
{
    return vonly(vmask_if(rules->mis), paths->bounce_density / (paths->bounce_density + light_density));
}

LANE_INLINE vmask bounced_after_sampling(const struct rules *rules, const struct path_packet *paths)
{
    return vabove_zero(paths->bounce_density) & vmask_if(rules->samples_lights);
}

static struct vvec3 seen_by_misses(const struct rules *rules, const struct path_packet *paths, vmask misses)
{
    const struct rt_settings *settings = &rules->stage->scene->settings;
    if (!rules->sky.environment->light) {
        vmask sees = vilt(visplat(0), paths->depth) & vmask_if(settings->flags & RT_BACKGROUND_IN_REFLECTIONS);
        return v3_only(misses & sees, v3_splat(settings->background));
    }
    vmask shared = misses & bounced_after_sampling(rules, paths);
    vfloat density = vsplat(0);
    struct vvec3 radiance = sky_radiance(&rules->sky, &paths->direction, paths->bounce_cosine,
                                         rules->mis && vany(shared) ? &density : NULL);
    return v3_only(misses, v3_scale(radiance, vselect(shared, bounce_share(rules, paths, density), vsplat(1))));
}

static struct vvec3 glow_of_hits(const struct group *group, int packet, vmask glows)
{
    const struct rules *rules = group->rules;
    const struct stage *stage = rules->stage;
    const struct path_packet *paths = &group->paths[packet];
    const struct hit_packet *hits = &group->hits[packet];
    struct receiver from = {&paths->origin, &paths->origin, &paths->time};
    vfloat share = vsplat(1);
    vmask bounced = glows & bounced_after_sampling(rules, paths);
    for (unsigned rest = vbits(bounced); rest;) {
        int32_t object;
        vmask alike = take_alike(&rest, bounced, &hits->object, &object);
        uint32_t index = stage->placements[object].source_index;
        if (index == RT_NONE) {
            continue;
        }
        vfloat density =
            source_density(stage, &stage->sources[index], &from, &paths->direction, hits->t, &hits->part, alike);
        if (rules->picks_source) {
            density *= distribution_probability(&stage->sources_by_power, visplat(0), visplat((int32_t)index));
        }
        share = vselect(alike & vabove_zero(density), bounce_share(rules, paths, density), share);
    }
    return v3_only(glows, v3_scale(group->surfaces[packet].glow, share));
}

LANE_INLINE void end_rays(struct group *group, int packet)
{
    struct path_packet *paths = &group->paths[packet];
    const struct hit_packet *hits = &group->hits[packet];
    vmask active = group->rays[packet].active, inside = active & vilt(visplat(-1), paths->medium);
    vmask hit = group->surfaces[packet].hit = vilt(visplat(-1), hits->object), misses = active & vnot(hit);
    if (vany(inside)) {
        absorb(group->rules->stage->scene, paths, inside, vselect(hit, hits->t, vsplat(1e30F)));
    }
    group->radiance[packet] = vany(misses) ? seen_by_misses(group->rules, paths, misses) : v3_zero();
    group->hit_packets |= (unsigned)vany(hit) << packet;
}

/* All that a surface gives without a further ray. */
LANE_INLINE void add_own_light(struct group *group, int packet)
{
    const struct surface_packet *surface = &group->surfaces[packet];
    struct vvec3 *radiance = &group->radiance[packet];
    if (!group->rules->bounces) {
        struct vvec3 ambient = v3_splat(group->rules->stage->scene->settings.ambient);
        *radiance = v3_select(surface->lit, v3_mul(surface->ambient, ambient), *radiance);
    }
    vmask glows = surface_has(surface, TRAIT_GLOWS);
    if (vany(glows)) {
        *radiance = v3_add(*radiance, glow_of_hits(group, packet, glows));
    }
}

void integrator_step(struct group *group, uint32_t ray_count, struct queue *queue)
{
    const struct rules *rules = group->rules;
    trace_paths(group, ray_count);
    group->hit_packets = 0;
    for (int packet = 0; packet < group->packet_count; packet++) {
        end_rays(group, packet);
    }
    surface_find(rules->stage, group->paths, group->hits, group->hit_packets, group->surfaces);
    FOR_EACH_LANE(packet, group->hit_packets) {
        brdf_init(&group->brdfs[packet], rules->stage, &group->surfaces[packet], &group->paths[packet].direction,
                  rules->by_cosine);
        add_own_light(group, (int)packet);
    }
    if (rules->samples_lights) {
        direct_add_light(group);
    }
    for (int packet = 0; packet < group->packet_count; packet++) {
        const struct path_packet *paths = &group->paths[packet];
        const struct surface_packet *surface = &group->surfaces[packet];
        bool scatters = rules->bounces ? vany(surface->hit) : vany(surface_has(surface, TRAIT_SPECULAR));
        if (scatters) {
            scatter_packet(group, packet, queue);
        }
        group->radiance[packet] = v3_mul(group->radiance[packet], paths->weight);
    }
}
