/* worker/render/kernel/bsdf/bsdf.h: all that integrators know of a material: prepare it, evaluate it, sample it.
 *
 * A packet may hold both kinds, the course's and the layered one. Radiance is not scaled by the squared ratio of
 * indices where it refracts, since that cancels on any path that leaves the solids that it enters. */
#pragma once

#include "worker/render/kernel/bsdf/course.h"
#include "worker/render/kernel/bsdf/layered.h"

/* A packet's materials as its rays see them, ready for any number of lights. */
struct bsdf {
    const struct surface_packet *surface;
    bool has_layers;   /* some lane is_layered */
    vmask takes_light; /* a light sample may give something */
    vmask transmits;   /* and may do so from behind the surface */
    vmask is_course, is_layered;
    struct course course;
    struct layered layered;
};

#define bsdf_sample_ray ISA_NAME(bsdf_sample_ray)
#define bsdf_fork_rays ISA_NAME(bsdf_fork_rays)
#define bsdf_albedo ISA_NAME(bsdf_albedo)
#define bsdf_diffuse_share ISA_NAME(bsdf_diffuse_share)
#define bsdf_pane_tint ISA_NAME(bsdf_pane_tint)

/* One ray for each of the lanes, in a direction that the draw decides. Not for BOUNCE_FORKED. */
void bsdf_sample_ray(const struct bsdf *bsdf, const struct sampler *sampler, const struct draw *draw, vmask lanes,
                     struct bsdf_sample *sample);
/* The two rays of BOUNCE_FORKED. */
void bsdf_fork_rays(const struct bsdf *bsdf, const struct sampler *sampler, vmask lanes, struct bsdf_fork *fork);
/* For the albedo pass. Mirrors and glass count with what they pass on, as a denoiser expects. */
struct vvec3 bsdf_albedo(const struct bsdf *bsdf);
/* How much of what the lanes reflect of a light is diffuse: 0 to 1, and 0 in the other lanes. */
struct vvec3 bsdf_diffuse_share(const struct bsdf *bsdf, const struct vvec3 *light, vmask lanes);
/* What is left of light that goes straight through. */
struct vvec3 bsdf_pane_tint(const struct bsdf *bsdf);

/* Borrows the surface. The direction is that of the rays which hit it. */
LANE_INLINE void bsdf_prepare(struct bsdf *bsdf, const struct stage *stage, const struct surface_packet *surface,
                              const struct vvec3 *direction, enum bounce_style style)
{
    bsdf->surface = surface;
    bsdf->has_layers = false;
    bsdf->is_course = surface->hit;
    bsdf->is_layered = bsdf->takes_light = bsdf->transmits = vmask_if(false);
    if (stage->traits & TRAIT_LAYERED) {
        vmask layered = surface_has(surface, TRAIT_LAYERED);
        bsdf->is_course &= vnot(layered);
        bsdf->is_layered = layered & surface->lit;
        bsdf->has_layers = vany(bsdf->is_layered);
    }
    if (vany(bsdf->is_course)) {
        course_prepare(&bsdf->course, stage->scene, surface, direction, bsdf->is_course, style);
        bsdf->takes_light = bsdf->course.reflects;
    }
    if (bsdf->has_layers) {
        layered_prepare(&bsdf->layered, stage->albedos, surface, direction, bsdf->is_layered, style);
        bsdf->takes_light |= bsdf->layered.takes_light;
        bsdf->transmits = bsdf->layered.transmits;
    }
}

/* The lanes that bsdf_sample_ray may have a ray for. */
LANE_INLINE vmask bsdf_scatters(const struct bsdf *bsdf)
{
    return bsdf->takes_light | surface_has(bsdf->surface, TRAIT_SPECULAR) | bsdf->is_layered;
}

/* And those of bsdf_fork_rays. */
LANE_INLINE vmask bsdf_forks(const struct bsdf *bsdf)
{
    vmask lanes = surface_has(bsdf->surface, TRAIT_SPECULAR);
    if (bsdf->has_layers && bsdf->layered.forks) {
        lanes |= bsdf->is_layered;
    }
    return lanes;
}

/* The chance that a sample follows the cosine, for lanes with no mirror of the course's. */
LANE_INLINE vfloat bsdf_diffuse_chance(const struct bsdf *bsdf)
{
    return bsdf->has_layers ? vselect(bsdf->is_layered, bsdf->layered.chances.diffuse, vsplat(1)) : vsplat(1);
}

/* About the share of its samples that spread too widely to find a bright spot. 0 if light also passes through. */
LANE_INLINE vfloat bsdf_matte_share(const struct bsdf *bsdf)
{
    vfloat share = bsdf_diffuse_chance(bsdf);
    if (bsdf->has_layers) {
        vfloat width = vclamp(2.0F * bsdf->layered.roughness - 0.5F, 0, 1);
        share += vonly(bsdf->is_layered, bsdf->layered.chances.facets * width);
    }
    return vonly(bsdf->takes_light & vnot(bsdf->transmits | surface_has(bsdf->surface, TRAIT_SPECULAR)), share);
}

/* Lanes that pass light on in a narrow lobe and bend it: glass and mirrors, but not panes. */
LANE_INLINE vmask bsdf_is_lens(const struct bsdf *bsdf)
{
    vmask is_pane = bsdf->transmits & vnot(surface_has(bsdf->surface, TRAIT_SOLID));
    return bsdf_scatters(bsdf) & vnot(is_pane) & vlt(bsdf_matte_share(bsdf), vsplat(0.25F));
}

/* GGX's alpha and the share of the reflected light, in lanes whose highlight is narrow but no mirror's. */
LANE_INLINE void bsdf_highlight(const struct bsdf *bsdf, vfloat *alpha, vfloat *share)
{
    if (bsdf->has_layers) {
        const struct layered *layered = &bsdf->layered;
        vmask lanes = bsdf->is_layered & vnot(layered->sharp) & vlt(layered->roughness, vsplat(0.6F));
        *alpha = vselect(lanes, layered->roughness * layered->roughness, *alpha);
        *share = vselect(lanes, layered->chances.facets, *share);
    }
}

/* About how many times brighter than white paint a highlight of the surface can be. */
LANE_INLINE vfloat bsdf_peak(const struct bsdf *bsdf)
{
    vfloat peak = vsplat(INFINITY);
    if (bsdf->has_layers) {
        const struct layered *layered = &bsdf->layered;
        vfloat facets = layered->chances.facets / (4.0F * layered->facets.alpha_x * layered->facets.alpha_y);
        peak = vselect(bsdf->is_layered & vnot(layered->has_coat | bsdf->transmits),
                       1.0F + vonly(vnot(layered->sharp), facets), peak);
    }
    return vany(bsdf->is_course) ? vselect(bsdf->is_course & vnot(bsdf->course.shiny), vsplat(1), peak) : peak;
}

/* What the surface emits, less what its coat holds back. */
LANE_INLINE struct vvec3 bsdf_glow(const struct bsdf *bsdf)
{
    vmask coated = bsdf->is_layered & surface_has(bsdf->surface, TRAIT_COAT);
    return v3_scale(bsdf->surface->glow, vselect(coated, bsdf->layered.view_cover.coat, vsplat(1)));
}

/* The lanes that may take light which comes at this cosine to the normal. A coat has a horizon of its own. */
LANE_INLINE vmask bsdf_faces(const struct bsdf *bsdf, vfloat cosine)
{
    vmask faces = vabove_zero(cosine);
    if (bsdf->has_layers) {
        faces |= bsdf->transmits | bsdf->layered.has_coat;
    }
    return bsdf->takes_light & faces;
}

/* For lanes that face the light, which is a unit vector with that cosine. Sharp lobes give nothing. */
LANE_INLINE struct bsdf_value bsdf_evaluate(const struct bsdf *bsdf, struct vvec3 light, vfloat cosine, vmask lanes)
{
    /* The course's half is prepared only if some lane has it. */
    if (!bsdf->has_layers || (vany(bsdf->is_course) && !vany(lanes & bsdf->is_layered))) {
        return course_evaluate(&bsdf->course, light, cosine, lanes);
    }
    vmask layered = lanes & bsdf->is_layered, course = lanes & bsdf->is_course;
    struct vvec3 towards = light;
    struct bsdf_value value;
    layered_evaluate(&bsdf->layered, &towards, &value);
    if (!vany(course)) {
        return value;
    }
    struct bsdf_value other = course_evaluate(&bsdf->course, light, cosine, course);
    return (struct bsdf_value){v3_select(layered, value.value, other.value),
                               vselect(layered, value.density, other.density), v3_only(layered, value.forked)};
}

/* Of the lanes that were evaluated, those that are worth a shadow ray. */
LANE_INLINE vmask bsdf_gives(const struct bsdf *bsdf, const struct bsdf_value *value)
{
    if (!bsdf->has_layers) {
        return bsdf->is_course;
    }
    return bsdf->is_course | vabove_zero(v3_magnitude(value->value));
}
