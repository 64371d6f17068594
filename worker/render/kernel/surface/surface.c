#include "worker/render/kernel/surface/surface.h"

#include "worker/render/kernel/surface/mapping.h"

/* A hit's rounding error, as a share of the coordinates and lengths that went into it. */
#define HIT_ERROR 0x1p-21F
/* The least cosine between the view and a layered normal. Below 0 the surface would be black. */
#define FACING_MIN 0.01F

/* The first triangles of any mesh are taken to be in a cache, which spares walls and boxes the asking. */
enum { CACHED_TRIANGLES = 64 };

/* What the loop over objects gathers besides the surface's own fields. */
struct true_surface {
    struct vvec3 normal;
    vfloat extent;
    /* For TRAIT_LAYERED: a point that lies on the surface near the hit, and the size of the numbers in each of its
     * coordinates. */
    struct vvec3 point, size;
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

/* The fields of other layers are left as they are. */
static void add_layers(const struct rt_layers *from, int32_t traits, vmask lanes, struct surface_packet *surface)
{
    struct layers *layers = &surface->layers;
    if (traits & TRAIT_TINTED) {
        put(&layers->specular_weight, vsplat(from->specular_weight), lanes, false);
        put3(&layers->specular_tint, v3_splat(from->specular_tint), lanes, false);
    }
    if (traits & TRAIT_TRANSMITS) {
        put(&layers->transmission, vsplat(from->transmission), lanes, false);
    }
    if (traits & TRAIT_COAT) {
        put(&layers->coat, vsplat(from->coat), lanes, false);
        put(&layers->coat_roughness, vsplat(from->coat_roughness), lanes, false);
        put3(&layers->coat_normal, surface->normal, lanes, false);
    }
    if (traits & TRAIT_SHEEN) {
        put3(&layers->sheen, v3_splat(from->sheen), lanes, false);
        put(&layers->sheen_roughness, vsplat(from->sheen_roughness), lanes, false);
    }
    if (traits & TRAIT_ANISOTROPIC) {
        put(&layers->anisotropy, vsplat(from->anisotropy), lanes, false);
        put3(&layers->tangent, v3_zero(), lanes, false);
    }
    if (traits & TRAIT_FILM) {
        put(&layers->iridescence, vsplat(from->iridescence), lanes, false);
        put(&layers->film_index, vsplat(from->film_index), lanes, false);
        put(&layers->film_nm, vsplat(from->film_max_nm), lanes, false);
    }
    if (traits & TRAIT_TRANSLUCENT) {
        put(&layers->translucency, vsplat(from->translucency), lanes, false);
        put3(&layers->translucency_tint, v3_splat(from->translucency_tint), lanes, false);
    }
}

LANE_INLINE vfloat size_through(const float *row, struct vvec3 size)
{
    return fabsf(row[0]) * size.x + fabsf(row[1]) * size.y + fabsf(row[2]) * size.z + fabsf(row[3]);
}

/* Each ray inverted the map for itself, which mixes the errors of the axes. */
static void anchor_in_flight(const struct object_hits *on, struct vvec3 *point, struct vvec3 *size)
{
    struct vtransform map = flight_at(on->placement->flight, *on->time);
    *point = v3_add(vtransform_vector(&map, *point), map.shift);
    *size = v3_add(v3_all(2.0F * v3_largest(*size) * on->placement->stretch), v3_abs(map.shift));
}

/* A triangle's errors are kept apart by axis, so that the width of a level floor adds nothing to that of its height. */
LANE_INLINE void add_anchor(const struct object_hits *on, const struct shape_normals *normals, bool first,
                            struct true_surface *truth)
{
    const struct rt_object *object = on->object;
    struct vvec3 point = *on->position, size;
    if (object->shape == RT_SHAPE_MESH) {
        struct vvec3 a = v3_abs(normals->corners.a), b = v3_abs(normals->corners.b), c = v3_abs(normals->corners.c);
        size = (struct vvec3){vmax(vmax(a.x, b.x), c.x), vmax(vmax(a.y, b.y), c.y), vmax(vmax(a.z, b.z), c.z)};
        point = corners_blend(&normals->corners, on->hits->u, on->hits->v);
        if (on->placement->flight) {
            anchor_in_flight(on, &point, &size);
        } else if (on->placement->transformed) {
            const float(*m)[4] = object->world_from_object.m;
            point = transform_point(&object->world_from_object, point);
            size = (struct vvec3){size_through(m[0], size), size_through(m[1], size), size_through(m[2], size)};
        }
        if (on->placement->moves) {
            point = v3_add_scaled(point, v3_splat(object->motion), *on->time);
            size = v3_add(size, v3_abs(v3_splat(object->motion)));
        }
    } else {
        size = v3_all(v3_magnitude(point) + normals->extent * on->placement->stretch);
    }
    put3(&truth->point, point, on->lanes, first);
    put3(&truth->size, size, on->lanes, first);
}

LANE_INLINE void add_object(const struct object_hits *on, bool first, bool has_layers, struct surface_packet *surface,
                            struct true_surface *truth)
{
    const struct rt_material *material = &on->scene->materials[on->object->material_index];
    const struct object_space *placement = on->placement;
    vmask lanes = on->lanes;
    struct finish *finish = &surface->finish;
    put3(&finish->diffuse, v3_splat(material->diffuse), lanes, first);
    put(&finish->roughness, vsplat(material->roughness), lanes, first);
    put3(&surface->ambient, v3_splat(material->ambient), lanes, first);
    put3(&surface->glow, v3_splat(material->emission), lanes, first);
    put((vfloat *)&surface->material, (vfloat)visplat((int32_t)on->object->material_index), lanes, first);
    put((vfloat *)&surface->traits, (vfloat)visplat(placement->traits), lanes, first);

    struct shape_normals normals = shape_normals_at(on);
    put3(&surface->normal, world_normal(on, normals.smooth), lanes, first);
    bool layered = has_layers && placement->traits & TRAIT_LAYERED;
    if (layered || on->scene->settings.flags & RT_OFFSET_BY_GEOMETRY) {
        put3(&truth->normal, world_normal(on, normals.flat), lanes, first);
        put(&truth->extent, normals.extent * placement->stretch, lanes, first);
    }
    if (layered) {
        put(&finish->metallic, vsplat(material->metallic), lanes, first);
        put(&surface->layers.index, vsplat(material->refraction_index), lanes, first);
        add_anchor(on, &normals, first, truth);
    } else {
        put3(&finish->specular, v3_splat(material->specular), lanes, first);
        put(&finish->exponent, vsplat(material->exponent), lanes, first);
    }
    if (layered && placement->traits & TRAITS_OF_LAYERS) {
        add_layers(&material->layers, placement->traits, lanes, surface);
    }
    if (placement->mapped) {
        mapping_apply(on, normals.smooth, surface);
    }
    if (layered && material->flags & RT_LAYERS_GLOSSINESS) {
        put(&finish->roughness, 1.0F - finish->roughness, lanes, false);
    }
    if (layered && material->flags & RT_LAYERS_UNLIT) {
        put3(&surface->glow, finish->diffuse, lanes, false);
    }
}

LANE_INLINE void take_object(const struct stage *stage, vmask hit, unsigned *rest, struct object_hits *on)
{
    int32_t index;
    on->lanes = take_alike(rest, hit, &on->hits->object, &index);
    on->object = &stage->scene->objects[index];
    on->placement = &stage->placements[index];
}

LANE_INLINE void add_objects(const struct stage *stage, const struct path_packet *paths, const struct hit_packet *hits,
                             bool has_layers, struct surface_packet *surface, struct true_surface *truth)
{
    vfloat t = vonly(surface->hit, hits->t);
    surface->position = v3_add_scaled(paths->origin, paths->direction, t);
    if (stage->texturing.has_levels) {
        surface->footprint = paths->cone_width + paths->cone_spread * t;
    }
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
    add_object(&on, true, has_layers, surface, truth);
    while (rest) {
        take_object(stage, surface->hit, &rest, &on);
        add_object(&on, false, has_layers, surface, truth);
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

/* The course's materials go by the shading normal. This sets every lane. */
LANE_INLINE void choose_course_side(const struct rt_settings *settings, const struct true_surface *truth,
                                    struct vvec3 direction, vfloat distance, vmask lanes,
                                    struct surface_packet *surface)
{
    vmask two_sided = surface_has(surface, TRAIT_TWO_SIDED), thin = surface_has(surface, TRAIT_THIN);
    vmask turned = vabove_zero(v3_dot(direction, surface->normal)) &
                   surface_has(surface, TRAIT_TWO_SIDED | TRAIT_THIN | TRAIT_CLEAR);
    surface->normal = v3_negate_where(turned, surface->normal);
    surface->leaving = turned & vnot(thin);
    surface->lit = lanes & vnot(surface_has(surface, TRAIT_UNLIT)) & (two_sided | vnot(surface->leaving));
    surface->lift =
        settings->flags & RT_OFFSET_BY_GEOMETRY
            ? geometric_lift(truth, direction, v3_magnitude(surface->position) + distance, settings->ray_epsilon)
            : v3_scale(surface->normal, vsplat(settings->ray_epsilon));
}

/* Smooth and mapped normals can face away from a ray that sees the surface's front. */
LANE_INLINE void face_view(struct vvec3 direction, struct vvec3 flat, vmask lanes, struct vvec3 *normal)
{
    *normal = v3_negate_where(lanes & vlt(v3_dot(*normal, flat), vsplat(0)), *normal);
    vfloat shortfall = FACING_MIN + v3_dot(direction, *normal);
    lanes &= vabove_zero(shortfall);
    if (vany(lanes)) {
        *normal = v3_select(lanes, v3_unit(v3_add_scaled(*normal, direction, -shortfall)), *normal);
    }
}

/* Layered ones go by the true normal, and are left by their own rounding error, whatever the scene's ray_epsilon. The
 * hit is put back on the surface, so the way that the ray came adds little. */
LANE_INLINE void choose_layered_side(const struct true_surface *truth, struct vvec3 direction, vfloat distance,
                                     vmask lanes, struct surface_packet *surface)
{
    struct vvec3 flat = v3_unit_of_any(truth->normal);
    vmask from_behind = lanes & vabove_zero(v3_dot(direction, flat));
    flat = surface->flat = v3_negate_where(from_behind, flat);
    vfloat height = (v3_dot(v3_abs(flat), truth->size) + distance) * HIT_ERROR;
    struct vvec3 settled =
        v3_add_scaled(surface->position, flat, v3_dot(v3_sub(truth->point, surface->position), flat));
    surface->position = v3_select(lanes, settled, surface->position);
    surface->lift = v3_select(lanes, v3_scale(flat, height), surface->lift);
    surface->leaving = (surface->leaving & vnot(lanes)) | from_behind;
    surface->lit |= lanes & vnot(surface_has(surface, TRAIT_UNLIT));
    surface->glow = v3_only(vnot(from_behind & surface_has(surface, TRAIT_DARK_BACK)), surface->glow);
    face_view(direction, flat, lanes, &surface->normal);
    vmask coated = surface_has(surface, TRAIT_COAT);
    if (vany(coated)) {
        surface->layers.coat_normal = v3_unit_of_any(surface->layers.coat_normal);
        face_view(direction, flat, coated, &surface->layers.coat_normal);
    }
}

LANE_INLINE void find(const struct stage *stage, const struct path_packet *paths, const struct hit_packet *hits,
                      unsigned packets, bool has_layers, struct surface_packet *surfaces)
{
    const struct rt_settings *settings = &stage->scene->settings;
    struct true_surface truths[GROUP_PACKETS];
    FOR_EACH_LANE(packet, packets) {
        add_objects(stage, &paths[packet], &hits[packet], has_layers, &surfaces[packet], &truths[packet]);
    }
    FOR_EACH_LANE(packet, packets) {
        surfaces[packet].normal = v3_unit_of_any(surfaces[packet].normal);
    }
    FOR_EACH_LANE(packet, packets) {
        struct surface_packet *surface = &surfaces[packet];
        vmask layered = surface_has(surface, TRAIT_LAYERED) & vmask_if(has_layers),
              course = surface->hit & vnot(layered);
        surface->lit = vmask_if(false);
        if (!has_layers || vany(course)) {
            choose_course_side(settings, &truths[packet], paths[packet].direction, hits[packet].t, course, surface);
        }
        if (has_layers && vany(layered)) {
            choose_layered_side(&truths[packet], paths[packet].direction, hits[packet].t, layered, surface);
        }
    }
}

void surface_find(const struct stage *stage, const struct path_packet *paths, const struct hit_packet *hits,
                  unsigned packets, struct surface_packet *surfaces)
{
    if (stage->traits & TRAIT_LAYERED) {
        find(stage, paths, hits, packets, true, surfaces);
    } else {
        find(stage, paths, hits, packets, false, surfaces);
    }
}

void surface_prefetch(const struct stage *stage, const struct hit_packet *hits, int packet_count)
{
    const struct rt_scene *scene = stage->scene;
    struct {
        const struct rt_mesh *mesh;
        const uint32_t *vertices;
    } wanted[GROUP_RAYS], *end = wanted;
    for (const struct hit_packet *packet = hits; packet < hits + packet_count; packet++) {
        FOR_EACH_LANE(lane, vbits(vilt(visplat(CACHED_TRIANGLES), packet->part) & vilt(visplat(-1), packet->object))) {
            const struct rt_object *object = &scene->objects[packet->object[lane]];
            if (object->shape == RT_SHAPE_MESH) {
                end->mesh = scene->meshes[object->mesh_index];
                end->vertices = end->mesh->triangles[packet->part[lane]];
                __builtin_prefetch(end++->vertices);
            }
        }
    }
    for (size_t index = 0; wanted + index < end; index++) {
        const struct rt_mesh *mesh = wanted[index].mesh;
        const struct rt_vec3 *normals = mesh->normals ? mesh->normals : mesh->positions;
#pragma GCC unroll 3
        for (int corner = 0; corner < 3; corner++) {
            __builtin_prefetch(&mesh->positions[wanted[index].vertices[corner]]);
            __builtin_prefetch(&normals[wanted[index].vertices[corner]]);
        }
    }
}
