#include "worker/render/kernel/surface/mapping.h"

#include "worker/render/kernel/texture/texture.h"

/* The surface round a hit, in object space. On a sphere, place.point is in world space. */
struct patch {
    struct texture_place place;
    struct vvec3 along_u, along_v; /* how the point moves with u and v */
    vmask has_tangents;
};

static void chart_sphere(const struct object_hits *on, struct patch *patch)
{
    struct vvec3 p = v3_sub(patch->place.point, v3_splat(on->object->center));
    vfloat ring = vsqrt(p.x * p.x + p.z * p.z), y_over_ring = p.y / ring;
    patch->place.u = (PI - vatan2(p.z, p.x)) * (1 / (2 * PI));
    patch->place.v = vatan2(ring, p.y) * (1 / PI);
    patch->along_u = v3_scale((struct vvec3){p.z, vsplat(0), -p.x}, vsplat(2 * PI));
    patch->along_v = v3_scale((struct vvec3){y_over_ring * p.x, -ring, y_over_ring * p.z}, vsplat(PI));
    patch->has_tangents = vabove_zero(ring);
}

static void chart_mesh(const struct object_hits *on, const struct rt_mesh *mesh, bool needs_tangents,
                       struct patch *patch)
{
    vfloat u[3] = {0}, v[3] = {0};
    for (unsigned rest = vbits(on->lanes); rest;) {
        int32_t triangle;
        vmask alike = take_alike(&rest, on->lanes, &on->hits->part, &triangle);
        for (int corner = 0; corner < 3; corner++) {
            const float *uv = mesh->uvs[0][mesh->triangles[triangle][corner]];
            u[corner] = vselect(alike, vsplat(uv[0]), u[corner]);
            v[corner] = vselect(alike, vsplat(uv[1]), v[corner]);
        }
    }
    vfloat u1 = u[1] - u[0], v1 = v[1] - v[0], u2 = u[2] - u[0], v2 = v[2] - v[0];
    patch->place.u = u[0] + on->hits->u * u1 + on->hits->v * u2;
    patch->place.v = v[0] + on->hits->u * v1 + on->hits->v * v2;
    if (needs_tangents) {
        struct triangle_corners corners = mesh_corners(mesh, mesh->positions, &on->hits->part, on->lanes);
        struct vvec3 e1 = v3_sub(corners.b, corners.a), e2 = v3_sub(corners.c, corners.a);
        vfloat determinant = u1 * v2 - u2 * v1, inverse = 1.0F / determinant;
        patch->along_u = v3_add_scaled(v3_scale(e1, v2 * inverse), e2, -v1 * inverse);
        patch->along_v = v3_add_scaled(v3_scale(e2, u1 * inverse), e1, -u2 * inverse);
        patch->has_tangents = vabove_zero(vabs(determinant));
    }
}

static bool uses_images(const struct rt_scene *scene, const struct rt_material *material)
{
    for (int slot = 0; slot < RT_SLOT_COUNT; slot++) {
        uint32_t index = material->textures[slot];
        if (index != RT_NONE && scene->textures[index].kind == RT_TEXTURE_IMAGE) {
            return true;
        }
    }
    return false;
}

static void chart(const struct object_hits *on, const struct rt_material *material, struct patch *patch)
{
    const struct rt_object *object = on->object;
    *patch = (struct patch){.place.point = object_point(object, on->placement, *on->position, *on->time)};
    bool images = uses_images(on->scene, material);
    if (object->shape == RT_SHAPE_SPHERE) {
        if (images) {
            chart_sphere(on, patch);
        }
        patch->place.point = *on->position;
    } else if (images && object->shape == RT_SHAPE_MESH && on->scene->meshes[object->mesh_index]->uvs[0]) {
        chart_mesh(on, on->scene->meshes[object->mesh_index], material->textures[RT_SLOT_NORMAL] != RT_NONE, patch);
    }
}

static struct vvec3 across(struct vvec3 vector, struct vvec3 unit_normal)
{
    return v3_add_scaled(vector, unit_normal, -v3_dot(vector, unit_normal));
}

static struct vvec3 normal_from_map(const struct rt_scene *scene, const struct rt_texture *texture,
                                    const struct patch *patch, struct vvec3 normal, enum rt_normal_mode mode)
{
    struct vvec3 texel = texture_texel(scene, texture, patch->place.u, patch->place.v);
    float half_range = scene->images[texture->image_index]->format == RT_TEXELS_RGBA8 ? 127.5F : 0.5F;
    struct vvec3 tilt = v3_sub(v3_scale(texel, vsplat(1 / half_range)), v3_all(vsplat(1)));
    struct vvec3 red = patch->along_u, green = patch->along_v;
    if (mode == RT_NORMAL_MAP_GREEN_UP) {
        /* These maps are baked against a square frame about the smooth normal. */
        red = across(red, normal);
        struct vvec3 square = v3_cross(normal, red);
        green = v3_negate_where(vabove_zero(v3_dot(square, green)), square);
    }
    return v3_combine(v3_unit_of_any(red), tilt.x * texture->strength, v3_unit_of_any(green),
                      tilt.y * texture->strength, normal, tilt.z);
}

static struct vvec3 normal_from_bumps(const struct rt_scene *scene, const struct rt_texture *texture,
                                      const struct patch *patch, struct vvec3 normal)
{
    if (texture->kind != RT_TEXTURE_IMAGE) {
        struct vvec3 gradient = texture_gradient(texture, patch->place.point);
        return v3_add_scaled(normal, across(gradient, normal), vsplat(-texture->strength));
    }
    struct texture_slope slope = texture_image_slope(scene, texture, patch->place.u, patch->place.v);
    struct vvec3 bumped = v3_cross(v3_add_scaled(patch->along_v, normal, slope.along_v * texture->strength),
                                   v3_add_scaled(patch->along_u, normal, slope.along_u * texture->strength));
    return v3_negate_where(vlt(v3_dot(bumped, normal), vsplat(0)), bumped);
}

static void bend_normal(const struct object_hits *on, const struct rt_material *material, struct patch patch,
                        struct vvec3 object_normal, struct surface_packet *surface)
{
    const struct rt_texture *texture = &on->scene->textures[material->textures[RT_SLOT_NORMAL]];
    bool image = texture->kind == RT_TEXTURE_IMAGE;
    struct vvec3 bent;
    if (image && material->normal_mode != RT_NORMAL_BUMP) {
        bent = normal_from_map(on->scene, texture, &patch, v3_unit_of_any(object_normal), material->normal_mode);
        bent = world_normal(on->placement, bent);
    } else if (on->object->shape == RT_SHAPE_SPHERE) {
        patch.along_u = transform_vector(&on->object->world_from_object, patch.along_u);
        patch.along_v = transform_vector(&on->object->world_from_object, patch.along_v);
        bent =
            normal_from_bumps(on->scene, texture, &patch, v3_unit_of_any(world_normal(on->placement, object_normal)));
    } else {
        bent =
            world_normal(on->placement, normal_from_bumps(on->scene, texture, &patch, v3_unit_of_any(object_normal)));
    }
    vmask usable = on->lanes & vabove_zero(vabs(bent.x) + vabs(bent.y) + vabs(bent.z));
    usable &= patch.has_tangents | vmask_if(!image);
    surface->normal = v3_select(usable, bent, surface->normal);
}

static struct vvec3 vertex_color(const struct object_hits *on, const struct rt_mesh *mesh)
{
    vint packed[3] = {0};
    FOR_EACH_LANE(lane, vbits(on->lanes)) {
        for (int corner = 0; corner < 3; corner++) {
            int32_t color;
            memcpy(&color, mesh->colors[mesh->triangles[on->hits->part[lane]][corner]], sizeof color);
            packed[corner][lane] = color;
        }
    }
    struct triangle_corners corners = {bytes_to_color(packed[0]), bytes_to_color(packed[1]), bytes_to_color(packed[2])};
    struct vvec3 color = v3_scale(corners_blend(&corners, on->hits->u, on->hits->v), vsplat(1.0F / 255));
    return color_undo_curve(color, RT_CURVE_SRGB);
}

static void paint_slot(const struct rt_material *material, enum rt_texture_slot slot, struct vvec3 color, vmask lanes,
                       struct surface_packet *surface)
{
    struct finish *finish = &surface->finish;
    switch (slot) {
    case RT_SLOT_DIFFUSE:
        if (material->diffuse_mode == RT_DIFFUSE_BLEND) {
            color = v3_scale(v3_add(color, finish->diffuse), vsplat(0.5F));
        } else if (material->diffuse_mode == RT_DIFFUSE_MULTIPLY) {
            color = v3_mul(color, finish->diffuse);
        }
        finish->diffuse = v3_select(lanes, color, finish->diffuse);
        break;
    case RT_SLOT_SPECULAR:
        finish->specular = v3_select(lanes, color, finish->specular);
        break;
    case RT_SLOT_UNLIT:
        surface->glow = v3_select(lanes, color, surface->glow);
        break;
    case RT_SLOT_EMISSION:
        surface->glow = v3_select(lanes, v3_mul(color, surface->glow), surface->glow);
        break;
    case RT_SLOT_ROUGHNESS:
        finish->roughness = vselect(lanes, finish->roughness * color.y, finish->roughness);
        break;
    case RT_SLOT_METALLIC:
        finish->metallic = vselect(lanes, finish->metallic * color.z, finish->metallic);
        break;
    default:
        break;
    }
}

void mapping_apply(const struct object_hits *on, struct vvec3 object_normal, struct surface_packet *surface)
{
    const struct rt_scene *scene = on->scene;
    const struct rt_material *material = &scene->materials[on->object->material_index];
    struct patch patch;
    chart(on, material, &patch);
    for (enum rt_texture_slot slot = 0; slot < RT_SLOT_COUNT; slot++) {
        if (material->textures[slot] == RT_NONE) {
            continue;
        }
        if (slot == RT_SLOT_NORMAL) {
            bend_normal(on, material, patch, object_normal, surface);
        } else {
            struct vvec3 color = texture_color(scene, &scene->textures[material->textures[slot]], &patch.place);
            paint_slot(material, slot, color, on->lanes, surface);
        }
    }
    if (on->object->shape == RT_SHAPE_MESH && scene->meshes[on->object->mesh_index]->colors) {
        struct vvec3 *diffuse = &surface->finish.diffuse;
        struct vvec3 color = vertex_color(on, scene->meshes[on->object->mesh_index]);
        *diffuse = v3_select(on->lanes, v3_mul(*diffuse, color), *diffuse);
    }
}
