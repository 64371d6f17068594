#include "worker/render/kernel/bsdf/bsdf.h"

void bsdf_sample_ray(const struct bsdf *bsdf, const struct sampler *sampler, const struct draw *draw, vmask lanes,
                     struct bsdf_sample *sample)
{
    vmask layered = lanes & bsdf->is_layered, course = lanes & bsdf->is_course;
    if (vany(course)) {
        course_sample(&bsdf->course, sampler, draw, course, sample);
    } else {
        *sample = bsdf_no_sample(bsdf->surface->normal);
    }
    if (vany(layered)) {
        struct bsdf_sample own;
        layered_sample(&bsdf->layered, sampler, draw, &own);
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

LANE_INLINE vfloat share_of(vfloat part, vfloat whole, vmask lanes)
{
    return vonly(lanes & vabove_zero(part) & vabove_zero(whole), vmin(part / whole, vsplat(1)));
}

struct vvec3 bsdf_diffuse_share(const struct bsdf *bsdf, const struct vvec3 *light, vmask lanes)
{
    vfloat cosine = v3_dot(bsdf->surface->normal, *light);
    lanes &= bsdf->takes_light & vabove_zero(cosine);
    if (!vany(lanes)) {
        return v3_zero();
    }
    struct vvec3 whole = bsdf_evaluate(bsdf, *light, cosine, lanes).value, diffuse = v3_zero();
    if (vany(lanes & bsdf->is_course)) {
        struct course matte = bsdf->course;
        matte.specular = v3_zero();
        diffuse = course_evaluate(&matte, *light, cosine, lanes & bsdf->is_course).value;
    }
    if (vany(lanes & bsdf->is_layered)) {
        diffuse = v3_select(bsdf->is_layered, layered_diffuse(&bsdf->layered, light), diffuse);
    }
    return (struct vvec3){share_of(diffuse.x, whole.x, lanes), share_of(diffuse.y, whole.y, lanes),
                          share_of(diffuse.z, whole.z, lanes)};
}

struct vvec3 bsdf_pane_tint(const struct bsdf *bsdf)
{
    return vany(bsdf->transmits) ? layered_pane_tint(&bsdf->layered) : v3_zero();
}
