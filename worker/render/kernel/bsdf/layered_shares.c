/* worker/render/kernel/bsdf/layered_shares.c: how much of one direction's light the optional layers hold back. */
#include "worker/render/kernel/bsdf/layered.h"

#include "worker/render/kernel/bsdf/film.h"

void layered_cover(const struct layered *layered, const vfloat *cosine, const vfloat *coat_cosine, struct cover *cover)
{
    const struct layers *layers = &layered->surface->layers;
    cover->coat = cover->sheen = vsplat(1);
    if (vany(layered->has_coat)) {
        struct facet_albedo albedo = facet_albedo_at(layered->albedos, layered->coat.row, *coat_cosine);
        vfloat reflected = COAT_HEAD_ON * (1.0F - albedo.lost - albedo.bias) + albedo.bias;
        cover->coat = 1.0F - vonly(layered->has_coat, vmin(layers->coat, vsplat(1)) * reflected);
    }
    if (vany(layered->has_sheen)) {
        vfloat albedo = vmin(sheen_albedo_at(layered->albedos, layered->sheen.roughness, *cosine), vsplat(1));
        cover->sheen = 1.0F - vonly(layered->has_sheen, vclamp(v3_largest(layers->sheen), 0, 1) * albedo);
    }
}

/* Stretched facets lose as much as isotropic ones do at the angle that masks them alike. Their Fresnel term is that of
 * isotropic ones with the roughness that lies along the direction. */
void layered_albedo_of_grain(const struct layered *layered, const struct vvec3 *upper, struct facet_albedo *albedo)
{
    const struct facets *facets = &layered->facets;
    vfloat x = upper->x * facets->alpha_x, y = upper->y * facets->alpha_y, slant = x * x + y * y;
    vfloat alpha = alpha_of(layered->roughness),
           cosine = upper->z / vsqrt(upper->z * upper->z + slant / (alpha * alpha));
    vfloat lost = facet_albedo_at(layered->albedos, layered->row, cosine).lost;
    vfloat along = vsqrt(vsqrt(slant / (upper->x * upper->x + upper->y * upper->y)));
    struct facet_albedo even = facet_albedo_at(layered->albedos, facet_row_of(along), upper->z);
    albedo->bias = vselect(layered->has_grain, even.bias * (1.0F - lost) / (1.0F - even.lost), albedo->bias);
    albedo->lost = vselect(layered->has_grain, lost, albedo->lost);
}

/* The film is taken at the one angle whose Schlick term is the facets' mean, and in its brightest channel. */
void layered_under_film(const struct layered *layered, const struct facet_albedo *albedo, vfloat *share)
{
    const struct layers *layers = &layered->surface->layers;
    vfloat kept = 1.0F - albedo->lost, ramp = vclamp(albedo->bias / kept, 0, 1),
           cosine = 1.0F - vpow(ramp, vsplat(0.2F));
    vfloat film =
        v3_largest(film_reflectance(&layers->film_index, &layers->film_nm, &layered->dielectric_head_on, &cosine));
    vfloat bare = vmix(v3_largest(layered->dielectric_head_on), layered->dielectric_grazing, ramp);
    *share = vselect(layered->has_film, vpositive(*share - vclamp(layers->iridescence, 0, 1) * kept * (film - bare)),
                     *share);
}
