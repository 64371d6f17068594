#include "worker/render/kernel/integrator/steer.h"

#include "worker/render/kernel/guide/aim.h"
#include "worker/render/kernel/guide/lens.h"

/* The ray counts as diffuse as often as the material's own would in that direction. */
static void aim_along(const struct bsdf *bsdf, const struct vvec3 *direction, vmask lanes, const vuint *bits,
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

/* The ways in which a surface's rays are drawn besides the material's own. */
struct steering {
    struct beacon_view beacons;
    struct lens_view lenses;
    vfloat beacon_share; /* of first rays */
    vfloat lens_chance;  /* of a second ray */
};

static void weigh_steered(const struct steering *steering, struct steered *ray)
{
    struct bsdf_sample *sample = &ray->sample;
    vmask is_rough = vabove_zero(sample->density), by_beacons = is_rough & vabove_zero(steering->beacon_share);
    vmask by_lenses = is_rough & vabove_zero(steering->lens_chance);
    vfloat others = vsplat(0);
    if (vany(by_beacons)) {
        others = vonly(by_beacons, steering->beacon_share * beacons_density(&steering->beacons, &sample->direction));
    }
    if (vany(by_lenses)) {
        others += vonly(by_lenses, steering->lens_chance * lenses_density(&steering->lenses, &sample->direction));
    }
    ray->left = 1.0F / (1.0F - steering->beacon_share + vonly(is_rough, others / sample->density));
    sample->weight = v3_scale(sample->weight, ray->left);
}

static void draw_first(const struct group *group, int packet, vmask lanes, struct steering *steering,
                       struct bsdf_sample *sample)
{
    const struct guide *guide = group->rules->guide;
    const struct bsdf *bsdf = &group->bsdfs[packet];
    const struct sampler *sampler = &group->paths[packet].sampler;
    struct draw draw = draw_pair(*sampler, DRAW_BOUNCE);
    vmask aims = vmask_if(false);
    steering->beacon_share = vsplat(0);
    if (guide->beacon_count) {
        beacons_view(&steering->beacons, guide, &bsdf->surface->position, &group->stances[packet]);
        vfloat share = steering->beacon_share =
            vonly(lanes, guide->share_max * bsdf_matte_share(bsdf) * beacons_appeal(&steering->beacons));
        /* One draw makes the choice and then serves either way, so that both stay stratified. */
        vfloat u = fraction_of(draw.u);
        aims = vlt(u, share);
        draw.u = bits_of(vselect(aims, u / share, (u - share) / (1.0F - share)));
    }
    bsdf_sample_ray(bsdf, sampler, &draw, lanes & vnot(aims), sample);
    if (vany(aims)) {
        struct draw more = draw_pair(*sampler, DRAW_BEACON);
        struct vvec3 direction = beacons_draw(&steering->beacons, &draw, &more.u);
        aim_along(bsdf, &direction, aims, &more.v, sample);
    }
}

static vmask draw_second(const struct group *group, int packet, vmask lanes, struct steering *steering,
                         struct bsdf_sample *sample)
{
    const struct guide *guide = group->rules->guide;
    const struct bsdf *bsdf = &group->bsdfs[packet];
    vfloat matte = vonly(lanes, bsdf_matte_share(bsdf));
    if (!vany(vabove_zero(matte))) {
        return vmask_if(false);
    }
    lenses_view(&steering->lenses, guide, &bsdf->surface->position, &bsdf->surface->normal);
    steering->lens_chance = vonly(vabove_zero(matte), vmin(steering->lenses.total * matte, vsplat(1)));
    struct draw draw = draw_pair(group->paths[packet].sampler, DRAW_TO_LENSES);
    vfloat u = fraction_of(draw.u);
    vmask aims = vlt(u, steering->lens_chance);
    if (vany(aims)) {
        draw.u = bits_of(u / steering->lens_chance);
        struct vvec3 direction = lenses_draw(&steering->lenses, &draw);
        vuint bits = hash(draw.v);
        *sample = bsdf_no_sample(direction);
        aim_along(bsdf, &direction, aims, &bits, sample);
    }
    return aims;
}

vmask steer_bounce(const struct group *group, int packet, vmask lanes, struct steered *first, struct steered *second)
{
    const struct guide *guide = group->rules->guide;
    struct steering steering;
    steering.lens_chance = vsplat(0);
    draw_first(group, packet, lanes, &steering, &first->sample);
    vmask seconds = vmask_if(false);
    if (group->rules->has_lenses && group->spread == RAYS_FROM_CAMERA) {
        seconds = draw_second(group, packet, lanes, &steering, &second->sample);
    }
    first->left = vsplat(1);
    if (guide->beacon_count || vany(vabove_zero(steering.lens_chance))) {
        weigh_steered(&steering, first);
    }
    if (vany(seconds)) {
        weigh_steered(&steering, second);
    }
    return seconds;
}
