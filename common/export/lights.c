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

static void export_spot(struct layout *json, const struct rt_light *light)
{
    bool is_smooth = light->flags & RT_LIGHT_SMOOTH_EDGE;
    layout_flag(json, "_smoothEdge", is_smooth);
    layout_vector(json, "Direction", light->direction);
    layout_float(json, "CoverageAngle", cone_degrees(light->cos_outer));
    layout_float(json, "FalloffAngle", cone_degrees(light->cos_inner));
    layout_count_unless(json, "FalloffPower", light->falloff_power, is_smooth ? 1 : 4);
}

static void export_environment(struct layout *json, const struct rt_light *light)
{
    static const char *const mappings[] = {[RT_MAPPING_PROBE] = "probe"};
    layout_flag(json, "_hidden", light->flags & RT_LIGHT_HIDDEN);
    if (light->image_index != RT_NONE) {
        export_id(json, "ImageId", light->image_index);
        layout_choice(json, "_type", light->mapping, mappings);
    }
    layout_vector_unless_zero(json, "Zenith", light->zenith);
    layout_vector_unless_zero(json, "Across", light->across);
}

static void export_flat(struct layout *json, const struct rt_light *light)
{
    layout_vector(json, "Normal", light->direction);
    layout_angle_unless_zero(json, "Spread", light->spread);
    if (light->kind == RT_LIGHT_RECTANGLE) {
        layout_vector(json, "Across", light->across);
        layout_floats(json, "Size", (float[]){light->side, light->height}, 2);
    } else if (light->kind == RT_LIGHT_DISC) {
        layout_float(json, "Radius", light->radius);
    } else {
        layout_float(json, "Size", light->side);
    }
}

static void export_light(struct layout *json, const struct rt_light *light)
{
    bool is_bulb = light->kind == RT_LIGHT_POINT || light->kind == RT_LIGHT_SPOT;
    layout_vector(json, is_bulb ? "Intensity" : "Radiance", light->color);
    if (light->kind == RT_LIGHT_ENVIRONMENT) {
        export_environment(json, light);
        return;
    }
    layout_flag(json, "_noShadow", light->flags & RT_LIGHT_NO_SHADOW);
    if (light->kind == RT_LIGHT_DIRECTIONAL) {
        layout_vector(json, "Direction", light->direction);
        layout_angle_unless_zero(json, "Angle", light->angle);
        return;
    }
    layout_vector(json, "Position", light->position);
    layout_vector_unless_zero(json, "MotionBlur", light->motion);
    if (!is_bulb) {
        export_flat(json, light);
        return;
    }
    layout_float_unless(json, "Radius", light->radius, 0);
    layout_float_unless(json, "Range", light->range, 0);
    if (light->kind == RT_LIGHT_SPOT) {
        export_spot(json, light);
    }
}

void export_lights(struct layout *json, const struct rt_scene *scene)
{
    layout_open(json, "Lights", LAYOUT_BLOCK);
    layout_vector_unless_zero(json, "AmbientLight", scene->settings.ambient);
    for (uint32_t kind = 0; kind < RT_LIGHT_KIND_COUNT; kind++) {
        layout_open(json, LIGHT_ELEMENTS[kind], LAYOUT_LIST);
        for (uint32_t index = 0; index < scene->light_count; index++) {
            if (scene->lights[index].kind == kind) {
                layout_open(json, NULL, LAYOUT_RECORD);
                export_id(json, "_id", index);
                export_node_key(json, "Node", scene->lights[index].node_index);
                export_light(json, &scene->lights[index]);
                layout_close(json);
            }
        }
        layout_close(json);
    }
    layout_close(json);
}
