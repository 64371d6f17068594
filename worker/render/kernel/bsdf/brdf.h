/* worker/render/kernel/bsdf/brdf.h: how a surface turns light from one direction towards the viewer. */
#pragma once

#include "worker/render/kernel/bsdf/ggx.h"

/* A packet's materials, ready for any number of lights. */
struct brdf {
    struct ggx ggx;
    struct vvec3 view;              /* back along the ray */
    struct vvec3 diffuse, specular; /* with their normalising factors */
    vfloat refraction_index, absorption_index;
    vmask reflects; /* lanes that are lit and not black */
    vmask shiny, phong, modified, torrance, dims_diffuse, is_ggx;
    const struct surface_packet *surface;
    bool by_cosine; /* bounces favour the normal; otherwise they are even over the hemisphere */
};

#define brdf_init ISA_NAME(brdf_init)
#define brdf_add_torrance ISA_NAME(brdf_add_torrance)
#define brdf_bounce ISA_NAME(brdf_bounce)

void brdf_init(struct brdf *brdf, const struct stage *stage, const struct surface_packet *surface,
               const struct vvec3 *direction, bool by_cosine);
void brdf_add_torrance(const struct brdf *brdf, const struct vvec3 *light, vfloat highlight, struct vvec3 *value);
/* The direction may point below the surface. brdf_reflect gives its density. */
struct vvec3 brdf_bounce(const struct brdf *brdf, vmask lanes, struct draw draw);

/* The cosine that the exponent raises. */
LANE_INLINE vfloat highlight_cosine(const struct brdf *brdf, struct vvec3 light, vfloat cos_light, vmask lanes)
{
    vfloat cos_view = v3_dot(brdf->surface->normal, brdf->view);
    vfloat cosine = 2.0F * cos_light * cos_view - v3_dot(light, brdf->view);
    if (vany(lanes & vnot(brdf->phong))) {
        cosine = vselect(brdf->phong, cosine, (cos_light + cos_view) / v3_length(v3_add(light, brdf->view)));
    }
    return vclamp(cosine, 0, 1);
}

/* For the given lanes, in which the light is a unit vector with cos_light > 0. */
LANE_INLINE struct reflection brdf_reflect(const struct brdf *brdf, struct vvec3 light, vfloat cos_light, vmask lanes)
{
    struct reflection reflection = {
        v3_scale(brdf->diffuse, cos_light),
        vselect(vmask_if(brdf->by_cosine), cos_light * (1 / PI), vsplat(1 / (2 * PI))),
    };
    vmask shiny = lanes & brdf->shiny;
    if (vany(shiny)) {
        vfloat exponent = brdf->surface->finish.exponent, highlight = highlight_cosine(brdf, light, cos_light, shiny);
        vmask raised = shiny & vnot(veq(exponent, vsplat(1)));
        if (vany(raised)) {
            highlight = vselect(raised, vpow(highlight, exponent), highlight);
        }
        vfloat weighted =
            vonly(shiny & vnot(brdf->torrance), vselect(brdf->modified, highlight * cos_light, highlight));
        reflection.value = v3_add_scaled(reflection.value, brdf->specular, weighted);
        if (vany(shiny & brdf->torrance)) {
            struct vvec3 towards = light, value = reflection.value;
            brdf_add_torrance(brdf, &towards, highlight, &value);
            reflection.value = value;
        }
    }
    if (vany(lanes & brdf->is_ggx)) {
        struct vvec3 towards = light;
        struct reflection ggx = ggx_reflect(&brdf->ggx, &brdf->surface->normal, &brdf->view, &towards, cos_light);
        reflection.value = v3_select(brdf->is_ggx, ggx.value, reflection.value);
        reflection.density = vselect(brdf->is_ggx, ggx.density, reflection.density);
    }
    return reflection;
}
