#include "common/base/memory.h"
#include "common/export/parts.h"
#include "common/math/elementary.h"

static float cosine_of_cone(float degrees)
{
    return (float)rt_cos_degrees(degrees / 2.0);
}

static float cone_degrees(float cosine)
{
    return layout_shortest_source(acos(fmin(fmax(cosine, -1), 1)) * 360 / RT_PI, cosine_of_cone, cosine);
}

static void export_light(struct layout *json, const struct rt_light *light)
{
    static const char *const mappings[] = {[RT_MAPPING_PROBE] = "probe"};
    bool is_point = light->kind == RT_LIGHT_POINT || light->kind == RT_LIGHT_SPOT;
    if (is_point || light->kind == RT_LIGHT_AREA) {
        layout_vector(json, "Position", light->position);
        layout_vector_unless_zero(json, "MotionBlur", light->motion);
    }
    if (light->kind == RT_LIGHT_SPOT || light->kind == RT_LIGHT_DIRECTIONAL) {
        layout_vector(json, "Direction", light->direction);
    }
    layout_vector(json, is_point ? "Intensity" : "Radiance", light->color);
    if (light->kind == RT_LIGHT_SPOT) {
        layout_float(json, "CoverageAngle", cone_degrees(light->cos_outer));
        layout_float(json, "FalloffAngle", cone_degrees(light->cos_inner));
        layout_count_unless(json, "FalloffPower", light->falloff_power, 4);
    } else if (light->kind == RT_LIGHT_AREA) {
        layout_vector(json, "Normal", light->direction);
        layout_float(json, "Size", light->side);
    } else if (light->kind == RT_LIGHT_ENVIRONMENT && light->image_index != RT_NONE) {
        export_id(json, "ImageId", light->image_index);
        layout_choice(json, "_type", light->mapping, mappings);
    }
}

void export_lights(struct layout *json, const struct rt_scene *scene)
{
    static const char *const names[] = {[RT_LIGHT_POINT] = "PointLight",
                                        [RT_LIGHT_SPOT] = "SpotLight",
                                        [RT_LIGHT_DIRECTIONAL] = "DirectionalLight",
                                        [RT_LIGHT_AREA] = "AreaLight",
                                        [RT_LIGHT_ENVIRONMENT] = "SphericalDirectionalLight"};
    layout_open(json, "Lights", LAYOUT_BLOCK);
    layout_vector_unless_zero(json, "AmbientLight", scene->settings.ambient);
    for (uint32_t kind = 0; kind < RT_COUNT_OF(names); kind++) {
        layout_open(json, names[kind], LAYOUT_LIST);
        for (uint32_t index = 0; index < scene->light_count; index++) {
            if (scene->lights[index].kind == kind) {
                layout_open(json, NULL, LAYOUT_RECORD);
                export_id(json, "_id", index);
                export_light(json, &scene->lights[index]);
                layout_close(json);
            }
        }
        layout_close(json);
    }
    layout_close(json);
}
