/* worker/render/kernel/bsdf/layered.h: glTF's metallic-roughness material with its extensions.
 *
 * From the top: a clear coat, a sheen, GGX facets that are metal, glass or the varnish of a diffuse base, and that
 * base. Light that bounces more than once among the facets comes back diffusely (Kulla and Conty 2017), and the base
 * gets all that nothing above it reflects. So the material is reciprocal, and a white one keeps its energy, but for
 * what the sheen's specification takes.
 *
 * layered.c prepares it, layered_shares.c says what passes each layer, and layered_rays.c evaluates and samples it.
 * Each optional part is skipped unless a lane has it, and its fields hold only in the lanes of its mask. */
#pragma once

#include "worker/render/kernel/bsdf/albedo.h"
#include "worker/render/kernel/bsdf/facets.h"
#include "worker/render/kernel/bsdf/records.h"

#define COAT_HEAD_ON 0.04F

/* The share of light that gets under facets with no film is linear in their albedo. */
struct underneath {
    vfloat constant, per_lost, per_bias;
};

/* The chances with which a sample follows each lobe. */
struct lobe_chances {
    vfloat facets, coat, diffuse, through;
};

/* Colours marked "for the view" hold every factor that does not depend on the light. */
struct layered {
    const struct albedos *albedos;
    const struct surface_packet *surface;
    bool forks;
    vmask takes_light, transmits;
    vmask sharp; /* the facets are a mirror, and glass is clear */
    vmask has_grain, has_glass, has_solid, has_rough_solid, has_film, has_coat, has_sheen, has_burley;

    struct basis frame;
    struct facets facets;
    vint row;
    struct vvec3 head_on; /* the facets' reflectance, as if none were glass and there were no film */
    vfloat grazing;
    struct underneath underneath;
    struct vvec3 diffuse, scattered; /* of the base and of further bounces, for the view */
    struct lobe_chances chances;
    vfloat forked_share; /* of the facets' reflection, which fades from BOUNCE_FORKED's rays as it gets rough */

    vfloat roughness; /* of isotropic facets that lose as much */
    vfloat metallic, dielectric_grazing;
    struct vvec3 dielectric_head_on;
    struct vvec3 diffuse_through, scattered_through; /* for the view */
    struct {
        vfloat share, eta;
        struct vvec3 scattered; /* of a rough solid, for the view */
    } glass;
    struct {
        struct basis frame;
        struct facets facets;
        vint row;
        vmask sharp;
        vfloat forked_share;
    } coat;
    struct {
        vfloat roughness, view_shadowing, view_albedo;
    } sheen;
    struct cover {
        vfloat coat, sheen; /* the light that passes each */
    } view_cover;
};

#define layered_prepare ISA_NAME(layered_prepare)
#define layered_cover ISA_NAME(layered_cover)
#define layered_albedo_of_grain ISA_NAME(layered_albedo_of_grain)
#define layered_under_film ISA_NAME(layered_under_film)
#define layered_albedo ISA_NAME(layered_albedo)
#define layered_evaluate ISA_NAME(layered_evaluate)
#define layered_diffuse ISA_NAME(layered_diffuse)
#define layered_sample ISA_NAME(layered_sample)
#define layered_fork ISA_NAME(layered_fork)
#define layered_pane_tint ISA_NAME(layered_pane_tint)

/* These are the functions of bsdf.h. Their results are unspecified outside the lanes that were prepared. */
void layered_prepare(struct layered *layered, const struct albedos *albedos, const struct surface_packet *surface,
                     const struct vvec3 *direction, vmask lanes, enum bounce_style style);
void layered_evaluate(const struct layered *layered, const struct vvec3 *light, struct bsdf_value *value);
void layered_sample(const struct layered *layered, const struct sampler *sampler, const struct draw *given,
                    struct bsdf_sample *sample);
void layered_fork(const struct layered *layered, const struct sampler *sampler, struct bsdf_fork *fork);
struct vvec3 layered_albedo(const struct layered *layered);
/* The base's part of layered_evaluate, for a light above the surface. */
struct vvec3 layered_diffuse(const struct layered *layered, const struct vvec3 *light);
/* Black in the other lanes. */
struct vvec3 layered_pane_tint(const struct layered *layered);

/* For light at these cosines to the normal and to the coat's. 1 in lanes that have neither coat nor sheen. */
void layered_cover(const struct layered *layered, const vfloat *cosine, const vfloat *coat_cosine, struct cover *cover);

/* These two correct their last argument, in the lanes that have a grain or a film. */
void layered_albedo_of_grain(const struct layered *layered, const struct vvec3 *upper, struct facet_albedo *albedo);
void layered_under_film(const struct layered *layered, const struct facet_albedo *albedo, vfloat *share);

/* For a direction above the surface, in its frame. */
LANE_INLINE struct facet_albedo albedo_towards(const struct layered *layered, struct vvec3 upper)
{
    struct facet_albedo albedo = facet_albedo_at(layered->albedos, layered->row, upper.z);
    if (vany(layered->has_grain)) {
        struct facet_albedo own = albedo;
        struct vvec3 direction = upper;
        layered_albedo_of_grain(layered, &direction, &own);
        return own;
    }
    return albedo;
}

/* The share of light that gets under the facets. */
LANE_INLINE vfloat share_underneath(const struct layered *layered, struct facet_albedo albedo)
{
    const struct underneath *under = &layered->underneath;
    vfloat share = vpositive(under->constant + under->per_lost * albedo.lost + under->per_bias * albedo.bias);
    if (vany(layered->has_film)) {
        struct facet_albedo own = albedo;
        vfloat corrected = share;
        layered_under_film(layered, &own, &corrected);
        return corrected;
    }
    return share;
}
