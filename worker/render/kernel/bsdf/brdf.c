#include "worker/render/kernel/bsdf/brdf.h"

static void normalize(struct brdf *brdf, vmask lanes)
{
    vfloat exponent = brdf->surface->finish.exponent;
    vfloat factor =
        vselect(brdf->phong | brdf->torrance, (exponent + 2.0F) * (1 / (2 * PI)), (exponent + 8.0F) * (1 / (8 * PI)));
    brdf->diffuse = v3_select(lanes, v3_scale(brdf->diffuse, vsplat(1 / PI)), brdf->diffuse);
    brdf->specular = v3_select(lanes, v3_scale(brdf->specular, factor), brdf->specular);
}

static void load_torrance(struct brdf *brdf, const struct rt_scene *scene)
{
    brdf->refraction_index = brdf->absorption_index = vsplat(1);
    brdf->dims_diffuse = vmask_if(false);
    for (unsigned rest = vbits(brdf->torrance); rest;) {
        int32_t index;
        vmask alike = take_alike(&rest, brdf->torrance, &brdf->surface->material, &index);
        const struct rt_material *material = &scene->materials[index];
        brdf->refraction_index = vselect(alike, vsplat(material->refraction_index), brdf->refraction_index);
        brdf->absorption_index = vselect(alike, vsplat(material->absorption_index), brdf->absorption_index);
        brdf->dims_diffuse |= alike & vmask_if(material->flags & RT_BRDF_DIFFUSE_FRESNEL);
    }
}

void brdf_init(struct brdf *brdf, const struct stage *stage, const struct surface_packet *surface,
               const struct vvec3 *direction, bool by_cosine)
{
    brdf->surface = surface;
    brdf->view = v3_negate(*direction);
    brdf->by_cosine = by_cosine;
    brdf->diffuse = surface->finish.diffuse;
    brdf->specular = surface->finish.specular;
    brdf->phong = surface_has(surface, TRAIT_PHONG);
    brdf->modified = surface_has(surface, TRAIT_MODIFIED);
    brdf->torrance = surface_has(surface, TRAIT_TORRANCE);
    brdf->is_ggx = surface_has(surface, TRAIT_LAYERED);
    vmask has_specular = vabove_zero(v3_magnitude(brdf->specular));
    brdf->shiny = (has_specular & vnot(brdf->is_ggx)) | brdf->torrance;
    brdf->reflects = surface->lit & (has_specular | vabove_zero(v3_magnitude(brdf->diffuse)) | brdf->is_ggx);

    vmask normalized = surface_has(surface, TRAIT_NORMALIZED);
    if (vany(normalized)) {
        normalize(brdf, normalized);
    }
    if (vany(brdf->torrance)) {
        load_torrance(brdf, stage->scene);
    }
    if (vany(brdf->is_ggx)) {
        ggx_init(&brdf->ggx, stage->ggx_table, &surface->finish, v3_dot(surface->normal, brdf->view));
    }
}

void brdf_add_torrance(const struct brdf *brdf, const struct vvec3 *light, vfloat highlight, struct vvec3 *value)
{
    struct vvec3 normal = brdf->surface->normal, half = v3_unit(v3_add(*light, brdf->view));
    vfloat cos_light = v3_dot(normal, *light), cos_view = v3_dot(normal, brdf->view);
    vfloat unmasked =
        vmin(2.0F * vpositive(v3_dot(normal, half)) * vmin(cos_view, cos_light) / v3_dot(brdf->view, half), vsplat(1));
    vfloat fresnel = fresnel_conductor(brdf->refraction_index, brdf->absorption_index, cos_light);
    vfloat lobe = vonly(vabove_zero(cos_view), highlight * fresnel * unmasked / (4.0F * cos_view));
    struct vvec3 diffuse = v3_scale(*value, 1.0F - vonly(brdf->dims_diffuse, fresnel));
    *value = v3_select(brdf->torrance, v3_add_scaled(diffuse, brdf->specular, lobe), *value);
}

struct vvec3 brdf_bounce(const struct brdf *brdf, vmask lanes, struct draw draw)
{
    struct basis frame = frame_about(brdf->surface->normal);
    struct vvec3 local = v3_zero();
    if (vany(lanes & vnot(brdf->is_ggx))) {
        local = brdf->by_cosine ? cosine_direction(draw) : cap_direction(draw, vsplat(1));
    }
    if (vany(lanes & brdf->is_ggx)) {
        local = v3_select(brdf->is_ggx, ggx_bounce(&brdf->ggx, frame_to_local(&frame, brdf->view), draw), local);
    }
    return basis_to_world(&frame, local);
}
