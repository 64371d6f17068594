#include "rtctl/frames/flags/relight.h"

#include "common/math/elementary.h"

static bool normalize(struct rt_material *material)
{
    bool is_modified = material->brdf == RT_BRDF_MODIFIED_PHONG || material->brdf == RT_BRDF_MODIFIED_BLINN_PHONG;
    if (material->kind == RT_MATERIAL_LAYERED || material->brdf == RT_BRDF_TORRANCE_SPARROW ||
        (is_modified && material->flags & RT_BRDF_NORMALIZED)) {
        return false;
    }
    bool is_phong = material->brdf == RT_BRDF_PHONG || material->brdf == RT_BRDF_MODIFIED_PHONG;
    /* The normalised lobes carry (p + 2) / 2 and (p + 8) / 8, which would raise the highlights. */
    float lobe = is_phong ? 2 : 8;
    material->specular = rt_scale(material->specular, lobe / (fmaxf(material->exponent, 0) + lobe));
    material->brdf = is_phong ? RT_BRDF_MODIFIED_PHONG : RT_BRDF_MODIFIED_BLINN_PHONG;
    material->flags |= RT_BRDF_NORMALIZED;
    return rt_is_zero(material->emission);
}

void relight_for_path_tracing(struct rt_scene *scene)
{
    bool darkened = false;
    for (uint32_t index = 0; index < scene->material_count; index++) {
        darkened |= normalize(&scene->materials[index]);
    }
    for (uint32_t index = 0; darkened && index < scene->light_count; index++) {
        struct rt_light *light = &scene->lights[index];
        struct rt_vec3 brighter = rt_scale(light->color, (float)RT_PI);
        light->color = light->kind != RT_LIGHT_ENVIRONMENT && rt_is_finite(brighter) ? brighter : light->color;
    }
}
