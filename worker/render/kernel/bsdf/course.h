/* worker/render/kernel/bsdf/course.h: the course's materials: a diffuse colour with a highlight, which lights fall on,
 * and the mirror and glass rays of course_rays.c. */
#pragma once

#include "worker/render/kernel/bsdf/records.h"

struct course {
    struct vvec3 view;              /* back along the ray */
    struct vvec3 diffuse, specular; /* with their normalising factors */
    vfloat refraction_index, absorption_index;
    vmask reflects; /* lanes that are lit and not black */
    vmask shiny, phong, modified, torrance, dims_diffuse;
    const struct rt_scene *scene;
    const struct surface_packet *surface;
    enum bounce_style style;
};

#define course_prepare ISA_NAME(course_prepare)
#define course_add_torrance ISA_NAME(course_add_torrance)
#define course_sample ISA_NAME(course_sample)
#define course_fork ISA_NAME(course_fork)
#define course_albedo ISA_NAME(course_albedo)

void course_prepare(struct course *course, const struct rt_scene *scene, const struct surface_packet *surface,
                    const struct vvec3 *direction, vmask lanes, enum bounce_style style);
void course_add_torrance(const struct course *course, const struct vvec3 *light, vfloat highlight, struct vvec3 *value);
void course_sample(const struct course *course, const struct sampler *sampler, const struct draw *draw, vmask lanes,
                   struct bsdf_sample *sample);
/* For lanes with TRAIT_SPECULAR. The others get black weights. */
void course_fork(const struct course *course, const struct sampler *sampler, vmask lanes, struct bsdf_fork *fork);
struct vvec3 course_albedo(const struct course *course);

/* The cosine that the exponent raises. */
LANE_INLINE vfloat highlight_cosine(const struct course *course, struct vvec3 light, vfloat cos_light, vmask lanes)
{
    vfloat cos_view = v3_dot(course->surface->normal, course->view);
    vfloat cosine = 2.0F * cos_light * cos_view - v3_dot(light, course->view);
    if (vany(lanes & vnot(course->phong))) {
        cosine = vselect(course->phong, cosine, (cos_light + cos_view) / v3_length(v3_add(light, course->view)));
    }
    return vclamp(cosine, 0, 1);
}

LANE_INLINE vmask is_raised(const struct course *course)
{
    return vnot(veq(course->surface->finish.exponent, vsplat(1)));
}

/* Raising a highlight is the longest chain in shading, so a caller with many packets takes them through these two steps
 * in turn. The first says whether the second is needed. */
LANE_INLINE bool course_start_highlight(const struct course *course, struct vvec3 light, vfloat cos_light, vmask lanes,
                                        vfloat *highlight)
{
    vmask shiny = lanes & course->shiny;
    *highlight = vany(shiny) ? highlight_cosine(course, light, cos_light, shiny) : vsplat(0);
    return vany(shiny & is_raised(course));
}

LANE_INLINE void course_raise_highlight(const struct course *course, vfloat *highlight)
{
    *highlight = vselect(is_raised(course), vpow(*highlight, course->surface->finish.exponent), *highlight);
}

LANE_INLINE struct bsdf_value course_evaluate_with(const struct course *course, struct vvec3 light, vfloat cos_light,
                                                   vmask lanes, vfloat highlight)
{
    struct bsdf_value reflection = {
        .value = v3_scale(course->diffuse, cos_light),
        .density = vselect(vmask_if(course->style == BOUNCE_BY_COSINE), cos_light * (1 / PI),
                           vsplat(course->style == BOUNCE_EVEN ? 1 / (2 * PI) : 0)),
    };
    vmask shiny = lanes & course->shiny;
    if (vany(shiny)) {
        vfloat weighted =
            vonly(shiny & vnot(course->torrance), vselect(course->modified, highlight * cos_light, highlight));
        reflection.value = v3_add_scaled(reflection.value, course->specular, weighted);
        if (vany(shiny & course->torrance)) {
            struct vvec3 towards = light, value = reflection.value;
            course_add_torrance(course, &towards, highlight, &value);
            reflection.value = value;
        }
    }
    return reflection;
}

/* For the given lanes, in which the light is a unit vector with cos_light > 0. */
LANE_INLINE struct bsdf_value course_evaluate(const struct course *course, struct vvec3 light, vfloat cos_light,
                                              vmask lanes)
{
    vfloat highlight;
    if (course_start_highlight(course, light, cos_light, lanes, &highlight)) {
        course_raise_highlight(course, &highlight);
    }
    return course_evaluate_with(course, light, cos_light, lanes, highlight);
}
