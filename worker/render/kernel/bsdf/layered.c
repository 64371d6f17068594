#include "worker/render/kernel/bsdf/layered.h"

#include "worker/render/kernel/bsdf/sheen.h"

/* Up to this roughness a lobe is a mirror's. */
#define SHARP_ROUGHNESS 0.03F
/* Up to this one, which blurs by a quarter of a degree, a pane is clear, so that lamps shine through it. */
#define CLEAR_PANE_ROUGHNESS 0.07F
/* Indices that differ by a smaller share make no boundary. */
#define INDEX_STEP_MIN 0.001F
/* A highlight is far brighter than its albedo says, so it gets at least this share of the samples. */
#define GLOSS_CHANCE_MIN 0.1F
#define DIVISOR_MIN 1e-4F

/* What the steps of preparing pass on. */
struct making {
    vmask lanes, scatters; /* the second are those whose facets bounce light more than once */
    struct facet_albedo view, mean;
    vfloat varnish_scattered;     /* what a dielectric's facets return of the light that one bounce loses */
    vfloat to_base, to_scattered; /* the shares of the view's light that the base and further bounces get */
    vfloat per_diffuse, per_scattered;
};

LANE_INLINE vmask having(const struct layered *layered, const struct making *making, int32_t trait)
{
    return making->lanes & vhas_bits(layered->surface->traits, trait);
}

LANE_INLINE vfloat forked_share_of(vfloat roughness)
{
    return vclamp(2.0F - 4.0F * roughness, 0, 1);
}

static void prepare_glass(struct layered *layered, const struct making *making, vmask lanes)
{
    const struct layers *layers = &layered->surface->layers;
    vfloat share = layered->glass.share = vonly(lanes, (1.0F - layered->metallic) * vclamp(layers->transmission, 0, 1));
    layered->has_glass = vabove_zero(share);
    layered->has_solid = layered->has_glass & having(layered, making, TRAIT_SOLID);
    vmask matched = layered->has_solid & vlt(vabs(layers->index - 1.0F), vsplat(INDEX_STEP_MIN));
    vmask pane = layered->has_glass & vnot(layered->has_solid);
    layered->sharp |=
        (matched & vgt(share, vsplat(0.99F))) | (pane & vle(layered->roughness, vsplat(CLEAR_PANE_ROUGHNESS)));
    layered->glass.eta = vselect(matched & vnot(layered->sharp), vsplat(1 + INDEX_STEP_MIN), layers->index);
    layered->has_rough_solid = layered->has_solid & vnot(layered->sharp);
}

/* Turns the frame to the tangent, and returns the roughness along it, squared. */
static vfloat stretch_facets(struct layered *layered, vmask lanes, vfloat alpha)
{
    const struct layers *layers = &layered->surface->layers;
    struct basis *frame = &layered->frame;
    struct vvec3 across = v3_cross(frame->w, v3_unit_of_any(layers->tangent));
    vmask turns = lanes & vgt(v3_magnitude(across), vsplat(1e-3F));
    frame->v = v3_select(turns, v3_unit(across), frame->v);
    frame->u = v3_select(turns, v3_cross(frame->v, frame->w), frame->u);
    vfloat strength = vclamp(layers->anisotropy, 0, 1), along = vmix(alpha, vsplat(1), strength * strength);
    layered->has_grain = lanes &= vabove_zero(strength);
    /* The share of each direction is fitted to what such facets lose head on. */
    vfloat square = vmix(alpha * alpha, along * along, 0.58F - 0.15F * (along - alpha));
    layered->roughness = vselect(lanes, vsqrt(vsqrt(square)), layered->roughness);
    return vselect(lanes, along, alpha);
}

LANE_INLINE void prepare_facets(struct layered *layered, struct making *making, struct vvec3 view)
{
    const struct surface_packet *surface = layered->surface;
    layered->roughness = vclamp(surface->finish.roughness, 0, 1);
    layered->frame = frame_about(surface->normal);
    vfloat alpha = alpha_of(layered->roughness), along = alpha;
    vmask stretched = having(layered, making, TRAIT_ANISOTROPIC), clear = having(layered, making, TRAIT_TRANSMITS);
    layered->has_grain = vmask_if(false);
    if (vany(stretched)) {
        along = stretch_facets(layered, stretched, alpha);
    }
    layered->facets = facets_seen_from(frame_to_local(&layered->frame, view), along, alpha);
    layered->sharp = vle(layered->roughness, vsplat(SHARP_ROUGHNESS));
    layered->glass.share = vsplat(0);
    layered->has_glass = layered->has_solid = layered->has_rough_solid = vmask_if(false);
    if (vany(clear)) {
        prepare_glass(layered, making, clear);
    }
    layered->has_grain &= vnot(layered->sharp);
    layered->row = facet_row_of(vonly(vnot(layered->sharp), layered->roughness));
    making->view = albedo_towards(layered, layered->facets.view);
    making->mean = facet_albedo_mean(layered->albedos, layered->row);
    making->to_scattered = vonly(making->scatters, making->view.lost);
    making->per_scattered = making->to_scattered / (PI * vmax(making->mean.lost, vsplat(DIVISOR_MIN)));
}

/* What facets with Schlick's Fresnel term return, in further bounces, of the light that the first one loses. */
LANE_INLINE vfloat scattered_share(vfloat head_on, vfloat grazing, vfloat mean_lost)
{
    vfloat mean = head_on + (grazing - head_on) * (1.0F / 21);
    return mean * mean * (1.0F - mean_lost) / (1.0F - mean * mean_lost);
}

LANE_INLINE struct vvec3 scattered_color(struct vvec3 head_on, vfloat grazing, vfloat mean_lost)
{
    return (struct vvec3){scattered_share(head_on.x, grazing, mean_lost),
                          scattered_share(head_on.y, grazing, mean_lost),
                          scattered_share(head_on.z, grazing, mean_lost)};
}

LANE_INLINE void prepare_reflectance(struct layered *layered, struct making *making)
{
    const struct layers *layers = &layered->surface->layers;
    vfloat weight = vsplat(1), metallic = layered->metallic, lost = making->mean.lost;
    struct vvec3 varnish = v3_all(vmin(fresnel_head_on(layers->index), vsplat(1)));
    vmask tinted = having(layered, making, TRAIT_TINTED);
    if (vany(tinted)) {
        weight = vselect(tinted, vclamp(layers->specular_weight, 0, 1), weight);
        varnish = v3_select(tinted, v3_scale(v3_clamp(v3_mul(varnish, layers->specular_tint), 0, 1), weight), varnish);
    }
    struct vvec3 metal = v3_clamp(layered->surface->finish.diffuse, 0, 1);
    layered->dielectric_head_on = varnish;
    layered->dielectric_grazing = weight;
    layered->head_on = v3_mix(varnish, metal, metallic);
    layered->grazing = vmix(weight, vsplat(1), metallic);

    vfloat most = v3_largest(varnish), opaque = 1.0F - metallic - vonly(layered->has_solid, layered->glass.share);
    making->varnish_scattered = scattered_share(most, weight, lost);
    struct vvec3 scattered = vany(tinted) ? scattered_color(varnish, weight, lost) : v3_all(making->varnish_scattered);
    scattered = v3_scale(scattered, vpositive(opaque));
    if (vany(making->lanes & vabove_zero(metallic))) {
        scattered = v3_add_scaled(scattered, scattered_color(metal, vsplat(1), lost), metallic);
    }
    layered->scattered = scattered;

    layered->has_film = having(layered, making, TRAIT_FILM);
    layered->underneath = (struct underneath){1.0F - most, most - making->varnish_scattered, most - weight};
}

static void prepare_covers(struct layered *layered, const struct vvec3 *view)
{
    const struct layers *layers = &layered->surface->layers;
    if (vany(layered->has_coat)) {
        vfloat roughness = vclamp(layers->coat_roughness, 0, 1), alpha = alpha_of(roughness);
        layered->coat.frame = frame_about(layers->coat_normal);
        layered->coat.facets = facets_seen_from(frame_to_local(&layered->coat.frame, *view), alpha, alpha);
        layered->coat.sharp = vle(roughness, vsplat(SHARP_ROUGHNESS));
        layered->coat.row = facet_row_of(vonly(vnot(layered->coat.sharp), roughness));
        layered->coat.forked_share = forked_share_of(roughness);
    }
    if (vany(layered->has_sheen)) {
        vfloat roughness = layered->sheen.roughness = vclamp(layers->sheen_roughness, SHEEN_ROUGHNESS_MIN, 1);
        layered->sheen.view_shadowing = sheen_shadowing(roughness * roughness, layered->facets.view.z);
        layered->sheen.view_albedo = sheen_albedo_at(layered->albedos, roughness, layered->facets.view.z);
    }
    layered_cover(layered, &layered->facets.view.z, &layered->coat.facets.view.z, &layered->view_cover);
}

/* The share of even light that reaches the base through a coat and a film, by Gauss's rule for the cosine's weight.
 */
static vfloat mean_at_base(const struct layered *layered)
{
    static const float cosines[] = {0.2123405F, 0.5905331F, 0.9114120F},
                       weights[] = {0.1396540F, 0.4584822F, 0.4018638F};
    vfloat mean = vsplat(0);
    for (int index = 0; index < 3; index++) {
        vfloat cosine = vsplat(cosines[index]);
        struct cover cover;
        layered_cover(layered, &cosine, &cosine, &cover);
        mean += weights[index] * cover.coat *
                share_underneath(layered, facet_albedo_at(layered->albedos, layered->row, cosine));
    }
    return mean;
}

LANE_INLINE void prepare_base(struct layered *layered, struct making *making, struct vvec3 view)
{
    const struct layers *layers = &layered->surface->layers;
    layered->has_coat = having(layered, making, TRAIT_COAT);
    layered->has_sheen = having(layered, making, TRAIT_SHEEN);
    layered->view_cover = (struct cover){vsplat(1), vsplat(1)};
    vfloat mean = share_underneath(layered, making->mean);
    vmask covered = layered->has_coat | layered->has_sheen;
    if (vany(covered)) {
        layered->has_coat &= vabove_zero(layers->coat);
        struct vvec3 own = view;
        prepare_covers(layered, &own);
    }
    vmask curved = layered->has_coat | layered->has_film;
    if (vany(curved)) {
        mean = vselect(curved, mean_at_base(layered), mean);
    }
    making->to_base = vpositive(1.0F - layered->metallic - layered->glass.share) *
                      share_underneath(layered, making->view) * layered->view_cover.coat;
    making->per_diffuse = making->to_base / (PI * vmax(mean, vsplat(DIVISOR_MIN)));
    layered->has_burley = having(layered, making, TRAIT_BURLEY);
    if (vany(layered->has_burley)) {
        vfloat share = vpositive(1.0F - layered->metallic - layered->glass.share);
        making->to_base = vselect(layered->has_burley, share, making->to_base);
        making->per_diffuse = vselect(layered->has_burley, share * (1 / PI), making->per_diffuse);
    }
    layered->diffuse = layered->surface->finish.diffuse;
}

/* All that a rough solid's facets lose, on both sides, is pooled, and each direction gets back what it put in. Returns
 * about how much of the view's light goes back, and how much through. */
static void pool_solid_losses(struct layered *layered, const struct making *making, struct lobe_chances *shares)
{
    vfloat eta = layered->glass.eta, roughness = layered->roughness;
    vmask inside = vlt(eta, vsplat(1));
    struct table_step near = glass_index_of(eta, inside);
    vfloat back = glass_loss_mean(layered->albedos, near, roughness);
    vfloat through = eta * eta * glass_loss_mean(layered->albedos, glass_index_of(eta, vnot(inside)), roughness);
    vfloat lost = glass_loss_at(layered->albedos, near, roughness, layered->facets.view.z);
    vfloat scale = vonly(layered->has_rough_solid & making->scatters,
                         layered->glass.share * lost / vmax(back + through, vsplat(DIVISOR_MIN)));
    layered->glass.scattered = v3_scale(layered->surface->finish.diffuse, scale * (1 / PI));
    scale *= v3_magnitude(layered->surface->finish.diffuse);
    shares->diffuse += vonly(layered->has_rough_solid, scale * back);
    shares->through += vonly(layered->has_rough_solid, scale * through);
}

/* Returns about how much of the view's light goes diffusely each way, beyond the base's and the opaque facets' own. */
static struct lobe_chances prepare_far_side(struct layered *layered, const struct making *making, vmask translucent)
{
    const struct layers *layers = &layered->surface->layers;
    vfloat translucency = vonly(translucent, vclamp(layers->translucency, 0, 1));
    struct vvec3 tint = v3_only(translucent, v3_scale(layers->translucency_tint, translucency));
    vfloat pane = vonly(vnot(layered->has_solid), layered->glass.share * (1.0F - making->varnish_scattered));
    struct vvec3 scattered = v3_scale(layered->diffuse, pane);
    layered->diffuse = v3_scale(layered->diffuse, 1.0F - translucency);
    layered->diffuse_through = v3_scale(tint, making->per_diffuse);
    layered->scattered_through = v3_scale(scattered, making->per_scattered);
    struct lobe_chances shares = {.through = v3_magnitude(tint) * making->to_base +
                                             v3_magnitude(scattered) * making->to_scattered};
    if (vany(layered->has_rough_solid)) {
        pool_solid_losses(layered, making, &shares);
    }
    return shares;
}

/* Takes the diffuse shares beyond the base's, and the colours before they are scaled for the view. */
LANE_INLINE void weigh_lobes(struct layered *layered, const struct making *making, struct lobe_chances shares)
{
    const struct layers *layers = &layered->surface->layers;
    struct facet_albedo albedo = making->view;
    shares.diffuse +=
        v3_magnitude(layered->diffuse) * making->to_base + v3_largest(layered->scattered) * making->to_scattered;
    if (vany(layered->has_sheen)) {
        /* Even where its albedo is small, a smooth sheen is bright towards the horizon. */
        shares.diffuse +=
            vonly(layered->has_sheen, v3_magnitude(layers->sheen) * vclamp(layered->sheen.view_albedo, 0.05F, 1));
    }
    vfloat matte = shares.diffuse + shares.through;
    vfloat gloss = v3_largest(layered->head_on) * (1.0F - albedo.lost - albedo.bias) + layered->grazing * albedo.bias;
    vmask glossy = vabove_zero(layered->grazing) | layered->has_glass | layered->has_film;
    shares.facets =
        vonly(glossy, vmax(vmin(gloss + layered->glass.share, vsplat(1)), GLOSS_CHANCE_MIN * matte + DIVISOR_MIN));
    layered->takes_light = making->lanes & (vabove_zero(matte) | (glossy & vnot(layered->sharp)));
    if (vany(layered->has_coat)) {
        vfloat least = GLOSS_CHANCE_MIN * (matte + shares.facets) + DIVISOR_MIN;
        shares.coat = vonly(layered->has_coat, vmax(1.0F - layered->view_cover.coat, least));
        layered->takes_light |= layered->has_coat & vnot(layered->coat.sharp);
    }
    if (layered->forks) {
        layered->forked_share = vselect(layered->has_glass, vsplat(1), forked_share_of(layered->roughness));
        shares = (struct lobe_chances){.facets = shares.facets * layered->forked_share,
                                       .coat = vonly(layered->has_coat, shares.coat * layered->coat.forked_share)};
    }
    vfloat scale = 1.0F / vmax(shares.facets + shares.coat + shares.diffuse + shares.through, vsplat(1e-20F));
    layered->chances = (struct lobe_chances){shares.facets * scale, shares.coat * scale, shares.diffuse * scale,
                                             shares.through * scale};
}

void layered_prepare(struct layered *layered, const struct albedos *albedos, const struct surface_packet *surface,
                     const struct vvec3 *direction, vmask lanes, enum bounce_style style)
{
    struct making making;
    making.lanes = lanes;
    making.scatters = vnot(vhas_bits(surface->traits, TRAIT_SINGLE_SCATTER));
    layered->albedos = albedos;
    layered->surface = surface;
    layered->forks = style == BOUNCE_FORKED;
    layered->metallic = vclamp(surface->finish.metallic, 0, 1);
    prepare_facets(layered, &making, v3_negate(*direction));
    prepare_reflectance(layered, &making);
    prepare_base(layered, &making, v3_negate(*direction));

    vmask translucent = having(layered, &making, TRAIT_TRANSLUCENT);
    layered->transmits = translucent | layered->has_glass;
    struct lobe_chances shares = {0};
    if (vany(layered->transmits)) {
        shares = prepare_far_side(layered, &making, translucent);
    }
    weigh_lobes(layered, &making, shares);
    layered->diffuse = v3_scale(layered->diffuse, making.per_diffuse);
    layered->scattered = v3_scale(layered->scattered, making.per_scattered);
}

/* The base colour, with what a denoiser should keep of the sheen and of a varnish's colour. */
struct vvec3 layered_albedo(const struct layered *layered)
{
    const struct surface_packet *surface = layered->surface;
    struct vvec3 albedo = surface->finish.diffuse;
    vmask by_specular = veq(surface->layers.index, vsplat(0));
    albedo = v3_select(
        by_specular, v3_add_scaled(layered->head_on, albedo, (1.0F - layered->metallic) * layered->underneath.constant),
        albedo);
    if (vany(layered->has_sheen)) {
        vfloat share = vmin(layered->sheen.view_albedo, vsplat(1));
        struct vvec3 under = v3_scale(albedo, 1.0F - v3_largest(surface->layers.sheen) * share);
        albedo = v3_select(layered->has_sheen, v3_add_scaled(under, surface->layers.sheen, share), albedo);
    }
    return albedo;
}
