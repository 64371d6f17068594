#include "common/base/memory.h"
#include "common/import/model/reader.h"
#include "common/import/studio/staging.h"
#include "common/math/elementary.h"

#include <stdio.h>
#include <string.h>

/* Of the long lens that stands in for an orthographic camera. */
#define ORTHOGRAPHIC_FOV_DEGREES 1

static double degrees(double radians)
{
    return radians * (180 / RT_PI);
}

static bool add_camera(struct model_reader *reader, const cJSON *node, const struct rt_transform *world_from_node,
                       struct rt_error *err)
{
    const cJSON *source = gltf_at(&reader->gltf.cameras, gltf_get(node, "camera"));
    const cJSON *lens = gltf_get(source, "perspective"), *box = gltf_get(source, "orthographic");
    struct rt_vec3 position = rt_transform_point(world_from_node, model_grey(0));
    struct rt_vec3 forward = rt_unit(rt_transform_vector(world_from_node, rt_vec3(0, 0, -1)));
    struct rt_vec3 up = rt_unit(rt_transform_vector(world_from_node, rt_vec3(0, 1, 0)));
    float fov = (float)degrees(gltf_number(lens, "yfov", 0));
    double aspect = gltf_number(lens, "aspectRatio", 16.0 / 9);
    if (!lens && box) {
        model_warn(reader, "orthographic cameras are not supported; a distant long lens stands in");
        double half_height = fabs(gltf_number(box, "ymag", 0));
        fov = ORTHOGRAPHIC_FOV_DEGREES;
        position = rt_sub(position, rt_scale(forward, (float)(half_height / rt_tan_degrees(fov / 2.0))));
        aspect = fabs(gltf_number(box, "xmag", 0)) / half_height;
    }
    if (!(fov > 0 && fov < 180 && aspect > 0 && isfinite(aspect))) {
        return rt_fail(err, RT_INVALID, "cameras[%g] is missing, or its field of view or aspect is out of range",
                       gltf_number(node, "camera", -1));
    }
    if (reader->scene->camera_count >= RT_CAMERAS_MAX) {
        return rt_fail(err, RT_LIMIT, "the cameras are over the limit of %d", RT_CAMERAS_MAX);
    }
    /* glTF's world is upright along y, and an orbit should turn about that, however far the camera looks down. */
    bool is_level = up.y > 0.01F && fabsf(rt_cross(forward, up).y) < 1e-4F;
    struct rt_camera camera;
    if (!stage_camera(&camera, position, forward, is_level ? rt_vec3(0, 1, 0) : up, fov, aspect, err)) {
        return false;
    }
    snprintf(camera.name, sizeof camera.name, "%s", gltf_text(*gltf_text(node, "name") ? node : source, "name"));
    rt_scene_add_camera(reader->scene, &camera);
    return true;
}

static bool add_light(struct model_reader *reader, const cJSON *reference, const struct rt_transform *world_from_node,
                      struct rt_error *err)
{
    const cJSON *source = gltf_at(&reader->gltf.lights, gltf_get(reference, "light")), *spot = gltf_get(source, "spot");
    const char *type = gltf_text(source, "type");
    struct rt_light light = {
        .color = rt_scale(gltf_color(source, "color", 1), fmaxf((float)gltf_number(source, "intensity", 1), 0)),
        .position = rt_transform_point(world_from_node, model_grey(0)),
        .direction = rt_unit(rt_transform_vector(world_from_node, rt_vec3(0, 0, -1))),
        .image_index = RT_NONE,
    };
    if (strcmp(type, "directional") == 0) {
        light.kind = RT_LIGHT_DIRECTIONAL;
    } else if (strcmp(type, "spot") == 0) {
        light.kind = RT_LIGHT_SPOT;
        double outer = fmin(fmax(degrees(gltf_number(spot, "outerConeAngle", RT_PI / 4)), 0), 90);
        double inner = fmin(fmax(degrees(gltf_number(spot, "innerConeAngle", 0)), 0), outer);
        light.cos_inner = (float)rt_cos_degrees((float)inner);
        light.cos_outer = (float)rt_cos_degrees((float)outer);
        light.falloff_power = 2;
    } else if (strcmp(type, "point") != 0) {
        return rt_fail(err, RT_INVALID, "lights[%g] is missing, or is not of type point, spot or directional",
                       gltf_number(reference, "light", -1));
    }
    if (gltf_get(source, "range")) {
        model_warn(reader, "a light's range is not supported; it fades with the square of the distance alone");
    }
    if (reader->scene->light_count >= RT_LIGHTS_MAX) {
        return rt_fail(err, RT_LIMIT, "the lights are over the limit of %d", RT_LIGHTS_MAX);
    }
    rt_scene_add_light(reader->scene, &light);
    return true;
}

bool gltf_add_view(struct model_reader *reader, const cJSON *node, const struct rt_transform *world_from_node,
                   struct rt_error *err)
{
    const cJSON *light = gltf_extension(node, "KHR_lights_punctual");
    return (!gltf_get(node, "camera") || add_camera(reader, node, world_from_node, err)) &&
           (!light || add_light(reader, light, world_from_node, err));
}
