#include "worker/render/kernel/surface/surface.h"

#include "worker/render/kernel/surface/mapping.h"

/* A hit's rounding error, as a share of the coordinates and lengths that went into it. */
#define HIT_ERROR 0x1p-21F
/* The least cosine between the view and a GGX normal. Below 0 the surface would be black. */
#define FACING_MIN 0.01F

/* What the loop over objects gathers besides the surface's own fields. */
struct true_surface {
    struct vvec3 normal;
    vfloat extent;
};

/* The first object of a packet fills every lane, which is cheaper than choosing. */
LANE_INLINE void put(vfloat *field, vfloat value, vmask lanes, bool first)
{
    *field = first ? value : vselect(lanes, value, *field);
}

LANE_INLINE void put3(struct vvec3 *field, struct vvec3 value, vmask lanes, bool first)
{
    *field = first ? value : v3_select(lanes, value, *field);
}

LANE_INLINE void add_object(const struct object_hits *on, bool first, struct surface_packet *surface,
                            struct true_surface *truth)
{
    const struct rt_material *material = &on->scene->materials[on->object->material_index];
    const struct object_space *placement = on->placement;
    vmask lanes = on->lanes;
    struct finish *finish = &surface->finish;
    put3(&finish->diffuse, v3_splat(material->diffuse), lanes, first);
    put3(&finish->specular, v3_splat(material->specular), lanes, first);
    put(&finish->exponent, vsplat(material->exponent), lanes, first);
    put(&finish->roughness, vsplat(material->roughness), lanes, first);
    put(&finish->metallic, vsplat(material->metallic), lanes, first);
    put3(&surface->ambient, v3_splat(material->ambient), lanes, first);
    put3(&surface->glow, v3_splat(material->emission), lanes, first);
    put((vfloat *)&surface->material, (vfloat)visplat((int32_t)on->object->material_index), lanes, first);
    put((vfloat *)&surface->traits, (vfloat)visplat(placement->traits), lanes, first);

    struct shape_normals normals = shape_normals_at(on);
    put3(&surface->normal, world_normal(placement, normals.smooth), lanes, first);
    if (on->scene->settings.flags & RT_OFFSET_BY_GEOMETRY) {
        put3(&truth->normal, world_normal(placement, normals.flat), lanes, first);
        put(&truth->extent, normals.extent * placement->stretch, lanes, first);
    }
    if (placement->mapped) {
        mapping_apply(on, normals.smooth, surface);
    }
}

LANE_INLINE void take_object(const struct stage *stage, vmask hit, unsigned *rest, struct object_hits *on)
{
    int32_t index;
    on->lanes = take_alike(rest, hit, &on->hits->object, &index);
    on->object = &stage->scene->objects[index];
    on->placement = &stage->placements[index];
}

/* Smooth and mapped normals can face away from a ray that sees the surface's front. */
static void face_view(struct vvec3 direction, vmask lanes, struct surface_packet *surface)
{
    vfloat shortfall = FACING_MIN + v3_dot(direction, surface->normal);
    lanes &= vabove_zero(shortfall);
    if (vany(lanes)) {
        struct vvec3 bent = v3_unit(v3_add_scaled(surface->normal, direction, -shortfall));
        surface->normal = v3_select(lanes, bent, surface->normal);
    }
}

LANE_INLINE void add_objects(const struct stage *stage, const struct path_packet *paths, const struct hit_packet *hits,
                             struct surface_packet *surface, struct true_surface *truth)
{
    vfloat t = vonly(surface->hit, hits->t);
    surface->position = v3_add_scaled(paths->origin, paths->direction, t);
    surface->footprint = paths->cone_width + paths->cone_spread * t;
    struct object_hits on = {
        .stage = stage,
        .scene = stage->scene,
        .hits = hits,
        .position = &surface->position,
        .direction = &paths->direction,
        .time = &paths->time,
        .footprint = &surface->footprint,
    };
    unsigned rest = vbits(surface->hit);
    take_object(stage, surface->hit, &rest, &on);
    add_object(&on, true, surface, truth);
    while (rest) {
        take_object(stage, surface->hit, &rest, &on);
        add_object(&on, false, surface, truth);
    }
}

/* Along the true normal, on the side that the ray came from. */
LANE_INLINE struct vvec3 geometric_lift(const struct true_surface *truth, struct vvec3 direction, vfloat reach,
                                        float least)
{
    struct vvec3 normal = v3_unit_of_any(truth->normal);
    vfloat height = vmax((reach + truth->extent) * HIT_ERROR, vsplat(least));
    return v3_scale(normal, vnegate_where(vabove_zero(v3_dot(direction, normal)), height));
}

LANE_INLINE void choose_side(const struct rt_settings *settings, struct vvec3 direction, struct surface_packet *surface)
{
    bool by_geometry = settings->flags & RT_OFFSET_BY_GEOMETRY;
    vmask from_behind = vabove_zero(v3_dot(direction, surface->normal)), ggx = surface_has(surface, TRAIT_LAYERED);
    if (by_geometry) {
        from_behind = (from_behind & vnot(ggx)) | (ggx & vlt(v3_dot(surface->lift, surface->normal), vsplat(0)));
    }
    vmask two_sided = surface_has(surface, TRAIT_TWO_SIDED), thin = surface_has(surface, TRAIT_THIN);
    vmask turned = from_behind & surface_has(surface, TRAIT_TWO_SIDED | TRAIT_THIN | TRAIT_CLEAR);
    surface->normal = v3_negate_where(turned, surface->normal);
    surface->leaving = turned & vnot(thin);
    surface->lit = surface->hit & vnot(surface_has(surface, TRAIT_UNLIT)) & (two_sided | vnot(surface->leaving));
    if (!by_geometry) {
        surface->lift = v3_scale(surface->normal, vsplat(settings->ray_epsilon));
    }
    if (vany(ggx)) {
        face_view(direction, ggx, surface);
    }
}

void surface_find(const struct stage *stage, const struct path_packet *paths, const struct hit_packet *hits,
                  unsigned packets, struct surface_packet *surfaces)
{
    const struct rt_settings *settings = &stage->scene->settings;
    struct true_surface truths[GROUP_PACKETS];
    FOR_EACH_LANE(packet, packets) {
        add_objects(stage, &paths[packet], &hits[packet], &surfaces[packet], &truths[packet]);
    }
    FOR_EACH_LANE(packet, packets) {
        surfaces[packet].normal = v3_unit_of_any(surfaces[packet].normal);
    }
    FOR_EACH_LANE(packet, settings->flags & RT_OFFSET_BY_GEOMETRY ? packets : 0) {
        vfloat reach = v3_magnitude(surfaces[packet].position) + hits[packet].t;
        surfaces[packet].lift = geometric_lift(&truths[packet], paths[packet].direction, reach, settings->ray_epsilon);
    }
    FOR_EACH_LANE(packet, packets) {
        choose_side(settings, paths[packet].direction, &surfaces[packet]);
    }
}
