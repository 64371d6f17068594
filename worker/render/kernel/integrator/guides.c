#include "worker/render/kernel/integrator/guides.h"

/* Up to this roughness a surface shows a picture of its surroundings. */
#define MIRROR_ROUGHNESS_MAX 0.1F
/* No diffuse bounce is drawn with this density, and nearly every reflection of such a surface is. */
#define MIRROR_DENSITY_MIN 1.0F

/* Returns the lanes whose look is mostly what they reflect or let through, and the colour of the rest of it. */
static vmask find_mirrors(const struct bsdf *bsdf, struct vvec3 albedo, struct vvec3 *matte)
{
    const struct surface_packet *surface = bsdf->surface;
    *matte = surface->finish.diffuse;
    vmask mirrors =
        surface_has(surface, TRAIT_SPECULAR) & vlt(2.0F * v3_magnitude(surface->finish.diffuse), v3_magnitude(albedo));
    if (bsdf->has_layers) {
        vfloat matte_share = vpositive(1.0F - bsdf->layered.metallic - bsdf->layered.glass.share);
        *matte = v3_select(bsdf->is_layered, v3_scale(albedo, matte_share), *matte);
        mirrors |= bsdf->is_layered & vlt(matte_share, vsplat(0.5F));
    }
    return mirrors & vle(surface->finish.roughness, vsplat(MIRROR_ROUGHNESS_MAX));
}

void guides_gather(struct group *group, int packet)
{
    struct path_packet *paths = &group->paths[packet];
    const struct surface_packet *surface = &group->surfaces[packet];
    vmask scattered = vabove_zero(paths->bounce_density) & vlt(paths->bounce_density, vsplat(MIRROR_DENSITY_MIN));
    vmask open = group->rays[packet].active & vnot(scattered | vhas_bits(paths->state, PATH_GAVE_GUIDES));
    struct vvec3 albedo = guide_of_background(group->radiance[packet]);
    vmask mirrors = vmask_if(false);
    if (vany(open & surface->hit)) {
        struct vvec3 own = bsdf_albedo(&group->bsdfs[packet]), matte;
        mirrors = find_mirrors(&group->bsdfs[packet], own, &matte) & group_may_continue(group, packet) &
                  vnot(group->mattes[packet].caught);
        vmask buried = group_buried(group, packet) & surface->hit;
        albedo = v3_select(surface->hit, v3_only(vnot(buried), v3_select(mirrors, matte, own)), albedo);
        mirrors |= buried;
    }
    group->guides[packet] = (struct guide_packet){
        v3_only(open, v3_mul(albedo, paths->weight)),
        v3_only(open & surface->hit & vnot(mirrors), v3_scale(surface->normal, v3_largest(paths->weight)))};
    paths->state = viselect(open & mirrors, paths->state, paths->state | PATH_GAVE_GUIDES);
}
