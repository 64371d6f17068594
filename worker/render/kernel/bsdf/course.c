#include "worker/render/kernel/bsdf/course.h"

#include "worker/render/kernel/bsdf/fresnel.h"

static void normalize(struct course *course, vmask lanes)
{
    vfloat exponent = course->surface->finish.exponent;
    vfloat factor = vselect(course->phong | course->torrance, (exponent + 2.0F) * (1 / (2 * PI)),
                            (exponent + 8.0F) * (1 / (8 * PI)));
    course->diffuse = v3_select(lanes, v3_scale(course->diffuse, vsplat(1 / PI)), course->diffuse);
    course->specular = v3_select(lanes, v3_scale(course->specular, factor), course->specular);
}

static void load_torrance(struct course *course, const struct rt_scene *scene)
{
    course->refraction_index = course->absorption_index = vsplat(1);
    course->dims_diffuse = vmask_if(false);
    for (unsigned rest = vbits(course->torrance); rest;) {
        int32_t index;
        vmask alike = take_alike(&rest, course->torrance, &course->surface->material, &index);
        const struct rt_material *material = &scene->materials[index];
        course->refraction_index = vselect(alike, vsplat(material->refraction_index), course->refraction_index);
        course->absorption_index = vselect(alike, vsplat(material->absorption_index), course->absorption_index);
        course->dims_diffuse |= alike & vmask_if(material->flags & RT_BRDF_DIFFUSE_FRESNEL);
    }
}

void course_prepare(struct course *course, const struct rt_scene *scene, const struct surface_packet *surface,
                    const struct vvec3 *direction, vmask lanes, enum bounce_style style)
{
    course->surface = surface;
    course->view = v3_negate(*direction);
    course->scene = scene;
    course->style = style;
    course->diffuse = surface->finish.diffuse;
    course->specular = surface->finish.specular;
    course->phong = surface_has(surface, TRAIT_PHONG);
    course->modified = surface_has(surface, TRAIT_MODIFIED);
    course->torrance = surface_has(surface, TRAIT_TORRANCE);
    vmask has_specular = lanes & vabove_zero(v3_magnitude(course->specular));
    course->shiny = has_specular | course->torrance;
    course->reflects = lanes & surface->lit & (has_specular | vabove_zero(v3_magnitude(course->diffuse)));

    vmask normalized = surface_has(surface, TRAIT_NORMALIZED);
    if (vany(normalized)) {
        normalize(course, normalized);
    }
    if (vany(course->torrance)) {
        load_torrance(course, scene);
    }
}

void course_add_torrance(const struct course *course, const struct vvec3 *light, vfloat highlight, struct vvec3 *value)
{
    struct vvec3 normal = course->surface->normal, half = v3_unit(v3_add(*light, course->view));
    vfloat cos_light = v3_dot(normal, *light), cos_view = v3_dot(normal, course->view);
    vfloat unmasked = vmin(
        2.0F * vpositive(v3_dot(normal, half)) * vmin(cos_view, cos_light) / v3_dot(course->view, half), vsplat(1));
    vfloat fresnel = fresnel_conductor(course->refraction_index, course->absorption_index, cos_light);
    vfloat lobe = vonly(vabove_zero(cos_view), highlight * fresnel * unmasked / (4.0F * cos_view));
    struct vvec3 diffuse = v3_scale(*value, 1.0F - vonly(course->dims_diffuse, fresnel));
    *value = v3_select(course->torrance, v3_add_scaled(diffuse, course->specular, lobe), *value);
}

static void bounce(const struct course *course, const struct draw *draw, vmask lanes, struct bsdf_sample *sample)
{
    struct basis frame = frame_about(course->surface->normal);
    struct vvec3 direction = basis_to_world(&frame, course->style == BOUNCE_EVEN ? cap_direction(*draw, vsplat(1))
                                                                                 : cosine_direction(*draw));
    vfloat cosine = v3_dot(direction, course->surface->normal);
    lanes &= vabove_zero(cosine);
    struct bsdf_value reflection = course_evaluate(course, direction, cosine, lanes);
    struct vvec3 weight = v3_only(lanes, v3_scale(reflection.value, 1.0F / reflection.density));
    *sample = (struct bsdf_sample){direction, weight, reflection.density, visplat(LOBE_DIFFUSE), visplat(-1)};
}

/* Takes the bounce, the reflection or the refraction, by how much each is likely to carry. */
void course_sample(const struct course *course, const struct sampler *sampler, const struct draw *draw, vmask lanes,
                   struct bsdf_sample *sample)
{
    const struct surface_packet *surface = course->surface;
    vmask specular = lanes & surface_has(surface, TRAIT_SPECULAR), diffuse = lanes & course->reflects;
    if (!vany(specular)) {
        bounce(course, draw, diffuse, sample);
        return;
    }
    struct bsdf_fork fork;
    course_fork(course, sampler, specular, &fork);
    vfloat matte = vonly(diffuse, v3_magnitude(course->diffuse) * PI + v3_magnitude(surface->finish.specular));
    vfloat mirror = v3_magnitude(fork.reflected.weight), clear = v3_magnitude(fork.refracted.weight);
    vfloat total = matte + mirror + clear, pick = fraction_of(draw_pair(*sampler, DRAW_BRANCH).u) * total;
    diffuse &= vnot(specular) | vlt(pick, matte);
    vmask through = specular & vge(pick, matte + mirror);
    vfloat chance = vselect(through, clear, vselect(diffuse, matte, mirror)) / total;
    *sample = bsdf_sample_select(through, &fork.refracted, &fork.reflected);
    if (vany(diffuse)) {
        struct bsdf_sample bounced;
        bounce(course, draw, diffuse, &bounced);
        *sample = bsdf_sample_select(diffuse, &bounced, sample);
    }
    sample->weight = v3_scale(sample->weight, vselect(specular & vabove_zero(chance), 1.0F / chance, vsplat(1)));
}

struct vvec3 course_albedo(const struct course *course)
{
    const struct surface_packet *surface = course->surface;
    struct vvec3 albedo = v3_select(surface_has(surface, TRAIT_UNLIT), v3_scale(surface->glow, vsplat(1.0F / 255)),
                                    v3_add(surface->finish.diffuse, surface->glow));
    vmask specular = surface_has(surface, TRAIT_SPECULAR);
    for (unsigned rest = vbits(specular); rest;) {
        int32_t index;
        vmask alike = take_alike(&rest, specular, &surface->material, &index);
        const struct rt_material *material = &course->scene->materials[index];
        struct rt_vec3 passed = material->kind == RT_MATERIAL_DIELECTRIC
                                    ? rt_vec3(1, 1, 1)
                                    : rt_add(material->mirror, material->transmission);
        albedo = v3_select(alike, v3_add(albedo, v3_splat(passed)), albedo);
    }
    return albedo;
}
