#include "worker/render/kernel/integrator/steer.h"

#include "worker/render/kernel/guide/aim.h"

/* The ray counts as diffuse as often as the material's own would in that direction. */
static void aim_at_beacons(const struct bsdf *bsdf, const struct vvec3 *direction, vmask lanes, const vuint *bits,
                           struct bsdf_sample *sample)
{
    struct bsdf_sample own = bsdf_no_sample(*direction);
    vfloat cosine = v3_dot(*direction, bsdf->surface->normal);
    vmask faces = lanes & bsdf_faces(bsdf, cosine);
    if (vany(faces)) {
        struct bsdf_value value = bsdf_evaluate(bsdf, *direction, cosine, faces);
        faces &= vabove_zero(value.density);
        own.weight = v3_only(faces, v3_scale(value.value, 1.0F / value.density));
        own.density = vonly(faces, value.density);
        vmask is_diffuse = vlt(fraction_of(*bits) * value.density, bsdf_diffuse_chance(bsdf) * cosine * (1 / PI));
        own.lobe = viselect(is_diffuse, visplat(LOBE_DIFFUSE), visplat(0));
    }
    *sample = bsdf_sample_select(lanes, &own, sample);
}

vfloat steer_bounce(const struct group *group, int packet, vmask lanes, struct bsdf_sample *sample)
{
    const struct guide *guide = group->rules->guide;
    const struct bsdf *bsdf = &group->bsdfs[packet];
    const struct sampler *sampler = &group->paths[packet].sampler;
    struct draw draw = draw_pair(*sampler, DRAW_BOUNCE);
    if (!guide->beacon_count) {
        bsdf_sample_ray(bsdf, sampler, &draw, lanes, sample);
        return vsplat(1);
    }
    struct beacon_view view;
    beacons_view(&view, guide, &bsdf->surface->position, &group->stances[packet]);
    vfloat share = vonly(lanes, guide->share_max * bsdf_matte_share(bsdf) * beacons_appeal(&view));

    /* One draw makes the choice and then serves either way, so that both stay stratified. */
    vfloat u = fraction_of(draw.u);
    vmask aims = vlt(u, share);
    draw.u = bits_of(vselect(aims, u / share, (u - share) / (1.0F - share)));
    bsdf_sample_ray(bsdf, sampler, &draw, lanes & vnot(aims), sample);
    if (vany(aims)) {
        struct draw more = draw_pair(*sampler, DRAW_BEACON);
        struct vvec3 direction = beacons_draw(&view, &draw, &more.u);
        aim_at_beacons(bsdf, &direction, aims, &more.v, sample);
    }
    vmask either_way = vabove_zero(share) & vabove_zero(sample->density);
    vfloat excess = vonly(either_way, beacons_density(&view, &sample->direction) / sample->density);
    vfloat left = 1.0F / (1.0F - share + share * excess);
    sample->weight = v3_scale(sample->weight, left);
    return left;
}
