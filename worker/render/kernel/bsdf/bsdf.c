#include "worker/render/kernel/bsdf/bsdf.h"

void bsdf_sample_ray(const struct bsdf *bsdf, const struct sampler *sampler, vmask lanes, struct bsdf_sample *sample)
{
    vmask layered = lanes & bsdf->is_layered, course = lanes & bsdf->is_course;
    if (vany(course)) {
        course_sample(&bsdf->course, sampler, course, sample);
    } else {
        *sample = bsdf_no_sample(bsdf->surface->normal);
    }
    if (vany(layered)) {
        struct bsdf_sample own;
        layered_sample(&bsdf->layered, sampler, &own);
        *sample = bsdf_sample_select(layered, &own, sample);
    }
}

void bsdf_fork_rays(const struct bsdf *bsdf, const struct sampler *sampler, vmask lanes, struct bsdf_fork *fork)
{
    vmask layered = lanes & bsdf->is_layered, course = lanes & surface_has(bsdf->surface, TRAIT_SPECULAR);
    if (vany(course)) {
        course_fork(&bsdf->course, sampler, course, fork);
    } else {
        fork->reflected = fork->refracted = bsdf_no_sample(bsdf->surface->normal);
    }
    if (vany(layered)) {
        struct bsdf_fork own;
        layered_fork(&bsdf->layered, sampler, &own);
        fork->reflected = bsdf_sample_select(layered, &own.reflected, &fork->reflected);
        fork->refracted = bsdf_sample_select(layered, &own.refracted, &fork->refracted);
    }
}

struct vvec3 bsdf_albedo(const struct bsdf *bsdf)
{
    /* A layered surface that takes no light is unlit, and glows with its colour. */
    struct vvec3 albedo = bsdf->surface->glow;
    if (vany(bsdf->is_layered)) {
        albedo = v3_select(bsdf->is_layered, v3_add(albedo, layered_albedo(&bsdf->layered)), albedo);
    }
    if (vany(bsdf->is_course)) {
        albedo = v3_select(bsdf->is_course, course_albedo(&bsdf->course), albedo);
    }
    return v3_clamp(albedo, 0, 1);
}

struct vvec3 bsdf_pane_tint(const struct bsdf *bsdf)
{
    return vany(bsdf->transmits) ? layered_pane_tint(&bsdf->layered) : v3_zero();
}
