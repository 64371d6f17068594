/* worker/render/kernel/bsdf/layered_rays.c: evaluates and samples a prepared layered material. */
#include "worker/render/kernel/bsdf/layered.h"

#include "worker/render/kernel/bsdf/film.h"
#include "worker/render/kernel/bsdf/sheen.h"

/* What a facet does with the view's light. */
struct split {
    struct vvec3 reflected, passed;
    vfloat pass_chance;
};

/* A solid follows Fresnel's own curve, stretched between the head-on and grazing values that the material asks for. */
static void split_by_glass_and_film(const struct layered *layered, const vfloat *cosine, struct split *split)
{
    const struct layers *layers = &layered->surface->layers;
    struct vvec3 grazing = v3_all(layered->dielectric_grazing);
    struct vvec3 varnish = v3_mix(layered->dielectric_head_on, grazing, schlick_ramp(*cosine)), glass = varnish;
    vfloat thinner_cosine = *cosine;
    vmask trapped = vmask_if(false);
    if (vany(layered->has_solid)) {
        vfloat inverse = 1.0F / layered->glass.eta, cos_out = refracted_cosine(inverse, *cosine),
               head_on = fresnel_head_on(inverse);
        vfloat ramp = (fresnel_dielectric(inverse, *cosine, cos_out) - head_on) / (1.0F - head_on);
        struct vvec3 exact = v3_clamp(v3_mix(layered->dielectric_head_on, grazing, ramp), 0, 1);
        trapped = layered->has_solid & vnot(vabove_zero(cos_out));
        glass = v3_select(layered->has_solid, v3_select(trapped, v3_all(vsplat(1)), exact), glass);
        split->reflected =
            v3_select(layered->has_solid, v3_add_scaled(split->reflected, v3_sub(glass, varnish), layered->glass.share),
                      split->reflected);
        thinner_cosine = vselect(layered->has_solid, vmin(cos_out, *cosine), *cosine);
    }
    vmask filmed = layered->has_film & vnot(trapped), metal = filmed & vabove_zero(layered->metallic);
    if (vany(filmed)) {
        vfloat share = vclamp(layers->iridescence, 0, 1);
        struct vvec3 film =
            film_reflectance(&layers->film_index, &layers->film_nm, &layered->dielectric_head_on, &thinner_cosine);
        glass = v3_select(filmed, v3_mix(glass, film, share), glass);
        if (vany(metal)) {
            struct vvec3 on_metal =
                film_reflectance(&layers->film_index, &layers->film_nm, &layered->surface->finish.diffuse, cosine);
            film = v3_select(metal, v3_mix(film, on_metal, layered->metallic), film);
        }
        split->reflected = v3_select(filmed, v3_mix(split->reflected, film, share), split->reflected);
    }
    vfloat passed = layered->glass.share * (1.0F - v3_largest(glass));
    split->passed = v3_only(layered->has_glass, v3_scale(layered->surface->finish.diffuse, passed));
    vfloat size = v3_magnitude(split->passed);
    split->pass_chance = vonly(vabove_zero(size), size / (size + v3_magnitude(split->reflected)));
}

LANE_INLINE struct split split_at(const struct layered *layered, vfloat cosine)
{
    struct split split = {.reflected = v3_mix(layered->head_on, v3_all(layered->grazing), schlick_ramp(cosine))};
    if (vany(layered->has_glass | layered->has_film)) {
        struct split own = split;
        vfloat at = cosine;
        split_by_glass_and_film(layered, &at, &own);
        return own;
    }
    return split;
}

/* A pane's facets send light on as the mirror image of their reflection. `upper` is the light, mirrored to lie above.
 */
LANE_INLINE struct bsdf_value evaluate_facets(const struct layered *layered, struct vvec3 upper, vmask below)
{
    struct glint glint = facets_reflect(&layered->facets, upper);
    vmask refracts = below & layered->has_rough_solid;
    if (vany(refracts)) {
        struct glint own =
            facets_refract(&layered->facets, (struct vvec3){upper.x, upper.y, -upper.z}, layered->glass.eta);
        glint = (struct glint){vselect(refracts, own.value, glint.value), vselect(refracts, own.density, glint.density),
                               vselect(refracts, own.cosine, glint.cosine)};
    }
    struct split split = split_at(layered, glint.cosine);
    vfloat chance = layered->chances.facets * vselect(below, split.pass_chance, 1.0F - split.pass_chance);
    if (layered->forks) {
        chance = vselect(below, vonly(layered->has_glass, vsplat(1)), layered->chances.facets);
    }
    vmask rough = vnot(layered->sharp);
    return (struct bsdf_value){.value =
                                   v3_scale(v3_select(below, split.passed, split.reflected), vonly(rough, glint.value)),
                               .density = vonly(rough, glint.density * chance)};
}

static struct vvec3 scattered_by_solid(const struct layered *layered, const vfloat *cosine, vmask below)
{
    vfloat eta = layered->glass.eta;
    struct table_step index = glass_index_of(eta, vlt(eta, vsplat(1)) ^ below);
    vfloat lost = glass_loss_at(layered->albedos, index, layered->roughness, *cosine);
    return v3_only(layered->has_rough_solid,
                   v3_scale(layered->glass.scattered, lost * vselect(below, eta * eta, vsplat(1))));
}

/* The fit gives back more than it gets when it is smooth and seen edge on, so it is scaled down there. */
static void add_sheen(const struct layered *layered, const struct vvec3 *upper, vmask lanes, const struct cover *cover,
                      struct bsdf_value *value)
{
    vfloat roughness = layered->sheen.roughness, alpha = roughness * roughness;
    vfloat fibres = sheen_reflect(alpha, layered->facets.view, *upper,
                                  layered->sheen.view_shadowing + sheen_shadowing(alpha, upper->z));
    vfloat excess =
        vmax(vmax(sheen_albedo_at(layered->albedos, roughness, upper->z), layered->sheen.view_albedo), vsplat(1));
    fibres *= vmin(cover->coat, layered->view_cover.coat) / excess;
    value->value = v3_select(lanes, v3_add_scaled(value->value, layered->surface->layers.sheen, fibres), value->value);
}

LANE_INLINE vfloat coat_reflectance(const struct layered *layered, vfloat cosine)
{
    return vmin(layered->surface->layers.coat, vsplat(1)) * fresnel_schlick(vsplat(COAT_HEAD_ON), cosine);
}

static void add_coat(const struct layered *layered, const struct vvec3 *light, vmask lanes, struct bsdf_value *value)
{
    struct vvec3 local = frame_to_local(&layered->coat.frame, *light);
    struct glint glint = facets_reflect(&layered->coat.facets, local);
    lanes &= vabove_zero(local.z);
    vfloat reflected = glint.value * coat_reflectance(layered, glint.cosine);
    value->value = v3_add(value->value, v3_all(vonly(lanes, reflected)));
    value->forked = v3_add(value->forked, v3_all(vonly(lanes, reflected * layered->coat.forked_share)));
    value->density += vonly(lanes, glint.density * layered->chances.coat);
}

/* Light on the facets pays for each cover once, at the worse of its two angles: a mirror keeps its energy so. */
LANE_INLINE vfloat open_to_both(const struct cover *a, const struct cover *b)
{
    return vmin(a->coat, b->coat) * vmin(a->sheen, b->sheen);
}

LANE_INLINE struct cover cover_towards(const struct layered *layered, const struct vvec3 *light, vfloat cosine)
{
    struct cover cover = {vsplat(1), vsplat(1)};
    if (vany(layered->has_coat | layered->has_sheen)) {
        vfloat own = cosine, coat_cosine = vabs(v3_dot(*light, layered->surface->layers.coat_normal));
        struct cover found;
        layered_cover(layered, &own, &coat_cosine, &found);
        cover = found;
    }
    return cover;
}

/* Over Lambert's: Burley, "Extending the Disney BRDF to a BSDF with Integrated Subsurface Scattering", 2015. */
LANE_INLINE vfloat burley_factor(const struct layered *layered, struct vvec3 upper)
{
    vfloat light = schlick_ramp(upper.z), view = schlick_ramp(layered->facets.view.z);
    vfloat retro = vclamp(layered->surface->finish.roughness, 0, 1) * (1.0F + v3_dot(upper, layered->facets.view));
    return (1.0F - 0.5F * light) * (1.0F - 0.5F * view) + retro * (light + view + light * view * (retro - 1.0F));
}

LANE_INLINE vfloat share_to_base(const struct layered *layered, struct vvec3 upper, struct facet_albedo albedo,
                                 const struct cover *cover)
{
    vfloat share = share_underneath(layered, albedo) * cover->coat * vmin(cover->sheen, layered->view_cover.sheen);
    return vany(layered->has_burley) ? vselect(layered->has_burley, burley_factor(layered, upper), share) : share;
}

struct vvec3 layered_diffuse(const struct layered *layered, const struct vvec3 *light)
{
    struct vvec3 upper = frame_to_local(&layered->frame, *light);
    upper.z = vabs(upper.z);
    struct cover cover = cover_towards(layered, light, upper.z);
    return v3_scale(layered->diffuse, share_to_base(layered, upper, albedo_towards(layered, upper), &cover) * upper.z);
}

void layered_evaluate(const struct layered *layered, const struct vvec3 *light, struct bsdf_value *value)
{
    struct vvec3 upper = frame_to_local(&layered->frame, *light);
    vmask below = vlt(upper.z, vsplat(0));
    vfloat cosine = upper.z = vabs(upper.z);
    struct facet_albedo albedo = albedo_towards(layered, upper);
    struct bsdf_value gloss = evaluate_facets(layered, upper, below);
    struct cover cover = cover_towards(layered, light, cosine);

    struct vvec3 diffuse = v3_only(vnot(below), layered->diffuse), scattered = v3_only(vnot(below), layered->scattered);
    vmask through = below & layered->transmits;
    if (vany(through)) {
        diffuse = v3_select(through, layered->diffuse_through, diffuse);
        scattered = v3_select(through, layered->scattered_through, scattered);
    }
    scattered = v3_scale(scattered, albedo.lost);
    if (vany(layered->has_rough_solid)) {
        vfloat own = cosine;
        scattered = v3_add(scattered, scattered_by_solid(layered, &own, below));
    }

    vfloat open = open_to_both(&cover, &layered->view_cover);
    vfloat to_base = share_to_base(layered, upper, albedo, &cover);
    struct vvec3 matte = v3_add_scaled(v3_scale(scattered, open), diffuse, to_base);
    value->value = v3_add_scaled(v3_scale(matte, cosine), gloss.value, open);
    value->density =
        gloss.density + vselect(below, layered->chances.through, layered->chances.diffuse) * cosine * (1 / PI);
    value->forked = layered->forks ? v3_scale(gloss.value, open * layered->forked_share) : v3_zero();

    if (vany(layered->has_sheen)) {
        struct vvec3 own = upper;
        struct cover own_cover = cover;
        add_sheen(layered, &own, layered->has_sheen & vnot(below), &own_cover, value);
    }
    if (vany(layered->has_coat) && vany(layered->has_coat & vnot(layered->coat.sharp))) {
        add_coat(layered, light, layered->has_coat & vnot(layered->coat.sharp | through), value);
    }
}

/* A ray on its way to being a sample. */
struct drawn {
    struct vvec3 direction;
    vmask valid, sharp, through;
    struct vvec3 sharp_weight;
};

/* The lanes of `passes` go through the facet, and the others are reflected. */
LANE_INLINE struct vvec3 leave_facet(const struct layered *layered, struct vvec3 facet, vmask passes)
{
    struct vvec3 local = mirrored_by(layered->facets.view, facet);
    if (vany(passes)) {
        local.z = vnegate_where(passes, local.z);
        if (vany(passes & layered->has_solid)) {
            local = v3_select(passes & layered->has_solid,
                              refracted_by(layered->facets.view, facet, layered->glass.eta), local);
        }
    }
    return local;
}

LANE_INLINE struct vvec3 draw_facet(const struct facets *facets, vmask sharp, struct draw draw)
{
    return v3_select(sharp, v3_splat(rt_vec3(0, 0, 1)), facets_draw(facets, draw));
}

LANE_INLINE struct drawn drawn_from(const struct layered *layered, struct vvec3 local, vmask through, vmask sharp)
{
    return (struct drawn){.direction = basis_to_world(&layered->frame, local),
                          .valid = vabove_zero(vnegate_where(through, local.z)),
                          .sharp = sharp,
                          .through = through};
}

LANE_INLINE void weigh_sharp(const struct layered *layered, const struct split *split, vfloat chance,
                             struct drawn *drawn)
{
    struct vvec3 direction = drawn->direction;
    vfloat open = layered->view_cover.coat * layered->view_cover.sheen;
    vmask bent = drawn->through & layered->has_solid;
    if (vany(bent)) {
        vfloat cosine = vabs(v3_dot(direction, layered->frame.w));
        struct cover cover = cover_towards(layered, &direction, cosine);
        open = vselect(bent, open_to_both(&cover, &layered->view_cover), open);
    }
    drawn->sharp_weight = v3_scale(v3_select(drawn->through, split->passed, split->reflected), open / chance);
}

static void draw_from_coat(const struct layered *layered, const struct draw *draw, vmask lanes, struct drawn *drawn)
{
    const struct facets *facets = &layered->coat.facets;
    struct vvec3 local = mirrored_by(facets->view, draw_facet(facets, layered->coat.sharp, *draw));
    struct vvec3 direction = basis_to_world(&layered->coat.frame, local);
    vmask valid = vabove_zero(local.z) & (vabove_zero(v3_dot(direction, layered->frame.w)) | vnot(layered->transmits));
    drawn->direction = v3_select(lanes, direction, drawn->direction);
    drawn->valid = (drawn->valid & vnot(lanes)) | (lanes & valid);
    drawn->sharp = (drawn->sharp & vnot(lanes)) | (lanes & layered->coat.sharp);
    drawn->through &= vnot(lanes);
    drawn->sharp_weight = v3_select(lanes, v3_all(coat_reflectance(layered, facets->view.z) / layered->chances.coat),
                                    drawn->sharp_weight);
}

LANE_INLINE vint bits_where(vmask mask, int32_t bits)
{
    return viselect(mask, visplat(bits), visplat(0));
}

LANE_INLINE void finish_sample(const struct layered *layered, const struct drawn *drawn, vmask diffuse,
                               struct bsdf_sample *sample)
{
    sample->direction = drawn->direction;
    sample->weight = v3_only(drawn->valid, drawn->sharp_weight);
    sample->density = vsplat(0);
    vmask rough = vnot(drawn->sharp);
    if (vany(rough & layered->takes_light)) {
        struct bsdf_value value;
        layered_evaluate(layered, &sample->direction, &value);
        rough &= layered->takes_light & drawn->valid & vabove_zero(value.density);
        sample->density = vonly(rough, value.density);
        sample->weight = v3_select(rough, v3_scale(layered->forks ? value.forked : value.value, 1.0F / value.density),
                                   sample->weight);
    }
    sample->weight = v3_only(drawn->sharp | vabove_zero(sample->density), sample->weight);
    vmask straight = drawn->sharp & drawn->through & vnot(layered->has_solid);
    sample->lobe = bits_where(diffuse, LOBE_DIFFUSE) | bits_where(drawn->through, LOBE_THROUGH) |
                   bits_where(drawn->sharp, LOBE_SHARP) | bits_where(straight, LOBE_STRAIGHT);
    sample->medium = visplat(-1);
}

/* The lobes that a draw has chosen. It is left spread over its whole range again. */
struct picked {
    vmask facets, coat, through;
};

LANE_INLINE struct picked pick_lobes(const struct lobe_chances *chances, struct draw *draw)
{
    vfloat u = fraction_of(draw->u), past_coat = chances->facets + chances->coat,
           past_through = past_coat + chances->through;
    vmask facets = vlt(u, chances->facets), glossy = vlt(u, past_coat), special = vlt(u, past_through);
    vfloat low = vselect(glossy, vonly(vnot(facets), chances->facets), vselect(special, past_coat, past_through));
    vfloat high =
        vselect(glossy, vselect(facets, chances->facets, past_coat), vselect(special, past_through, vsplat(1)));
    draw->u = bits_of((u - low) / (high - low));
    return (struct picked){facets, glossy & vnot(facets), special & vnot(glossy)};
}

void layered_sample(const struct layered *layered, const struct sampler *sampler, const struct draw *given,
                    struct bsdf_sample *sample)
{
    struct draw draw = *given;
    struct picked picked = pick_lobes(&layered->chances, &draw);
    struct vvec3 facet = draw_facet(&layered->facets, layered->sharp, draw), matte = cosine_direction(draw);
    matte.z = vnegate_where(picked.through, matte.z);

    vmask sharp = picked.facets & layered->sharp, clear = picked.facets & layered->has_glass, passes = vmask_if(false);
    struct split split = {0};
    if (vany(sharp | clear)) {
        split = split_at(layered, v3_dot(layered->facets.view, facet));
    }
    if (vany(clear)) {
        passes = clear & vlt(fraction_of(draw_pair(*sampler, DRAW_BRANCH).u), split.pass_chance);
    }
    struct vvec3 local = v3_select(picked.facets, leave_facet(layered, facet, passes), matte);
    struct drawn drawn = drawn_from(layered, local, passes | picked.through, sharp);
    if (vany(sharp)) {
        weigh_sharp(layered, &split,
                    layered->chances.facets * vselect(passes, split.pass_chance, 1.0F - split.pass_chance), &drawn);
    }
    if (vany(picked.coat & layered->has_coat)) {
        struct draw own = draw;
        draw_from_coat(layered, &own, picked.coat & layered->has_coat, &drawn);
    }
    finish_sample(layered, &drawn, vnot(picked.facets | picked.coat), sample);
}

static void fork_one_way(const struct layered *layered, const struct sampler *sampler, bool passes,
                         struct bsdf_sample *sample)
{
    struct draw draw = draw_pair(*sampler, passes ? DRAW_ROUGH_REFRACTION : DRAW_ROUGH_REFLECTION);
    struct picked picked =
        passes ? (struct picked){.facets = layered->has_glass} : pick_lobes(&layered->chances, &draw);
    struct vvec3 facet = draw_facet(&layered->facets, layered->sharp, draw);
    vmask through = layered->has_glass & vmask_if(passes);
    struct drawn drawn = drawn_from(layered, leave_facet(layered, facet, through), through, layered->sharp);
    struct split split = split_at(layered, v3_dot(layered->facets.view, facet));
    drawn.valid &= picked.facets & (vnot(through) | vabove_zero(split.pass_chance));
    weigh_sharp(layered, &split, vselect(through, vsplat(1), layered->chances.facets), &drawn);
    if (vany(picked.coat & layered->has_coat)) {
        draw_from_coat(layered, &draw, picked.coat & layered->has_coat, &drawn);
    }
    finish_sample(layered, &drawn, vmask_if(false), sample);
}

void layered_fork(const struct layered *layered, const struct sampler *sampler, struct bsdf_fork *fork)
{
    fork_one_way(layered, sampler, false, &fork->reflected);
    fork->refracted = bsdf_no_sample(fork->reflected.direction);
    if (vany(layered->has_glass)) {
        fork_one_way(layered, sampler, true, &fork->refracted);
    }
}

struct vvec3 layered_pane_tint(const struct layered *layered)
{
    struct vvec3 passed = v3_scale(split_at(layered, layered->facets.view.z).passed,
                                   layered->view_cover.coat * layered->view_cover.sheen);
    return v3_only(layered->has_glass & layered->sharp & vnot(layered->has_solid), passed);
}
