/* worker/render/kernel/bsdf/course_rays.c: the rays that the course's mirrors, metals and glass send on. */
#include "worker/render/kernel/bsdf/course.h"

#include "worker/render/kernel/bsdf/fresnel.h"

/* The lanes of a packet that hit one material. */
struct boundary {
    const struct rt_material *material;
    int32_t material_index;
    vmask lanes;
    struct vvec3 direction;
    vfloat cos_in;
};

LANE_INLINE vfloat conductor_share(const struct rt_material *material, vfloat cos_in)
{
    bool schlick = material->flags & RT_FRESNEL_SCHLICK;
    vfloat exact = fresnel_conductor(vsplat(material->refraction_index), vsplat(material->absorption_index),
                                     schlick ? vsplat(1) : cos_in);
    return schlick ? fresnel_schlick(exact, cos_in) : exact;
}

LANE_INLINE vfloat dielectric_share(const struct rt_material *material, vfloat eta, vfloat cos_in, vfloat cos_out)
{
    if (material->flags & RT_FRESNEL_SCHLICK) {
        /* The approximation holds for the angle on the thinner side, which is the larger one. */
        float ratio = (material->refraction_index - 1) / (material->refraction_index + 1);
        return fresnel_schlick(vsplat(ratio * ratio), vmin(cos_in, cos_out));
    }
    return fresnel_dielectric(eta, cos_in, cos_out);
}

LANE_INLINE void refract(const struct boundary *at, const struct surface_packet *surface, struct bsdf_fork *fork)
{
    const struct rt_material *material = at->material;
    struct bsdf_sample *reflected = &fork->reflected, *refracted = &fork->refracted;
    vfloat eta = vselect(surface->leaving, vsplat(material->refraction_index), vsplat(1 / material->refraction_index));
    vfloat cos_out2 = 1.0F - eta * eta * (1.0F - at->cos_in * at->cos_in), cos_out = vsqrt(vpositive(cos_out2));
    vmask passes = at->lanes & vabove_zero(cos_out2);
    struct vvec3 direction = v3_add_scaled(v3_scale(at->direction, eta), surface->normal, eta * at->cos_in - cos_out);
    refracted->direction = v3_select(passes, direction, refracted->direction);

    if (material->kind == RT_MATERIAL_DIELECTRIC) {
        vfloat share = vselect(passes, dielectric_share(material, eta, at->cos_in, cos_out), vsplat(1));
        reflected->weight = v3_select(at->lanes, v3_all(share), reflected->weight);
        refracted->weight = v3_select(passes, v3_all(1.0F - share), refracted->weight);
    } else {
        refracted->weight = v3_select(passes, v3_splat(material->transmission), refracted->weight);
    }
    vmask enters = passes & vnot(surface->leaving | surface_has(surface, TRAIT_THIN));
    reflected->medium = viselect(at->lanes & surface->leaving, visplat(at->material_index), reflected->medium);
    refracted->medium = viselect(enters, visplat(at->material_index), refracted->medium);
}

LANE_INLINE void roughen(struct bsdf_sample *branch, vmask rough, vfloat roughness, struct sampler sampler,
                         enum purpose purpose)
{
    rough &= vabove_zero(v3_magnitude(branch->weight));
    if (vany(rough)) {
        struct draw draw = draw_pair(sampler, purpose);
        struct basis frame = frame_of_format(branch->direction);
        struct vvec3 bent = v3_add_scaled(frame.w, frame.u, roughness * offset_of(draw.u));
        bent = v3_add_scaled(bent, frame.v, roughness * offset_of(draw.v));
        branch->direction = v3_select(rough, bent, branch->direction);
    }
}

void course_fork(const struct course *course, const struct sampler *sampler, vmask lanes, struct bsdf_fork *fork)
{
    const struct surface_packet *surface = course->surface;
    struct boundary at = {.direction = v3_negate(course->view)};
    at.cos_in = -v3_dot(at.direction, surface->normal);
    struct vvec3 mirrored = v3_add_scaled(at.direction, surface->normal, 2.0F * at.cos_in);
    struct bsdf_sample *reflected = &fork->reflected;
    *reflected = fork->refracted = bsdf_no_sample(mirrored);
    fork->refracted.lobe |= LOBE_THROUGH;
    for (unsigned rest = vbits(lanes); rest;) {
        at.lanes = take_alike(&rest, lanes, &surface->material, &at.material_index);
        const struct rt_material *material = at.material = &course->scene->materials[at.material_index];
        struct vvec3 mirror = v3_splat(material->mirror);
        if (material->kind == RT_MATERIAL_CONDUCTOR) {
            mirror = v3_scale(mirror, conductor_share(material, at.cos_in));
        }
        reflected->weight = v3_select(at.lanes, mirror, reflected->weight);
        if (material_is_clear(material)) {
            refract(&at, surface, fork);
        }
    }
    vmask rough = lanes & vabove_zero(surface->finish.roughness);
    if (vany(rough)) {
        roughen(reflected, rough, surface->finish.roughness, *sampler, DRAW_ROUGH_REFLECTION);
        roughen(&fork->refracted, rough, surface->finish.roughness, *sampler, DRAW_ROUGH_REFRACTION);
    }
}
