/* Cameras and lights. */
#include "common/animation/posture.h"
#include "common/base/memory.h"
#include "common/import/camera.h"
#include "common/import/gltf/reader.h"
#include "common/import/studio/staging.h"
#include "common/math/elementary.h"

#include <float.h>
#include <stdio.h>

#define USUAL_ASPECT (16.0 / 9)

static void add_camera(struct gltf_reader *reader, const cJSON *node, uint32_t node_index)
{
    struct gltf *gltf = reader->gltf;
    uint32_t index = gltf_index(gltf, gltf_get(node, "camera"), &gltf->cameras);
    if (index == RT_NONE) {
        return;
    }
    const cJSON *json = gltf->cameras.items[index];
    bool is_orthographic = !gltf_get(json, "perspective") && gltf_get(json, "orthographic");
    const char *kind = is_orthographic ? "orthographic" : "perspective", *size_key = is_orthographic ? "ymag" : "yfov";
    const cJSON *lens = gltf_need(gltf, json, kind);
    double size = gltf_number(gltf, lens, size_key, 0), aspect = gltf_number(gltf, lens, "aspectRatio", USUAL_ASPECT);
    if (is_orthographic) {
        size = fabs(size);
        aspect = fabs(gltf_number(gltf, lens, "xmag", 0)) / size;
    }
    if (!(size >= FLT_MIN && (is_orthographic || size < RT_PI) && aspect > 0 && isfinite(aspect))) {
        gltf_fail(gltf, lens, "its field of view or aspect is missing, or out of range");
    } else if (!gltf->has_failed && reader->scene->camera_count >= RT_CAMERAS_MAX) {
        rt_fail(gltf->err, RT_LIMIT, "the cameras are over the limit of %d", RT_CAMERAS_MAX);
        gltf_blame(gltf, node);
    }
    struct rt_camera camera;
    if (!gltf_spend(gltf, node, sizeof camera) ||
        !stage_camera(&camera, rt_vec3(0, 0, 0), rt_vec3(0, 0, -1), rt_vec3(0, 1, 0), 90, aspect, gltf->err)) {
        gltf_blame(gltf, json);
        return;
    }
    snprintf(camera.name, sizeof camera.name, "%s", gltf_name(*gltf_name(node) ? node : json));
    camera.node_index = node_index;
    camera.view.is_orthographic = is_orthographic;
    camera.view.clip_near = (float)fmax(gltf_number(gltf, lens, "znear", 0), 0);
    float far = (float)gltf_number(gltf, lens, "zfar", 0);
    camera.view.clip_far = far > camera.view.clip_near ? far : 0;

    char owner[GLTF_POINTER_BYTES];
    snprintf(owner, sizeof owner, "/cameras/%u/%s", index, kind);
    struct rt_formula zoom = {is_orthographic ? RT_FORMULA_VIEW_HEIGHT : RT_FORMULA_VIEW_ANGLE,
                              RT_TARGET(CAMERA, node_index, struct rt_camera, view.y_top),
                              {1, 1, 1},
                              (float)size};
    gltf_apply_formula(&reader->bindings, reader->scene, &camera, owner, NULL, size_key, zoom);
    /* Rounded once, as for a FovY in the native format. */
    rt_camera_set_window(&camera, rt_formula_change(&zoom).values[0]);
    gltf_bind_field(&reader->bindings, owner, "znear", RT_TARGET(CAMERA, node_index, struct rt_camera, view.clip_near));
    gltf_bind_field(&reader->bindings, owner, "zfar", RT_TARGET(CAMERA, node_index, struct rt_camera, view.clip_far));
    rt_scene_add_camera(reader->scene, &camera);
}

static void read_cone(struct gltf_reader *reader, const cJSON *spot, const char *owner, struct rt_light *light)
{
    float outer = (float)fmin(fmax(gltf_number(reader->gltf, spot, "outerConeAngle", RT_PI / 4), 0), RT_PI / 2);
    float inner = (float)fmin(fmax(gltf_number(reader->gltf, spot, "innerConeAngle", 0), 0), outer);
    struct rt_target cos_inner = RT_TARGET(LIGHT, light->node_index, struct rt_light, cos_inner);
    struct rt_target cos_outer = RT_TARGET(LIGHT, light->node_index, struct rt_light, cos_outer);
    gltf_apply_formula(&reader->bindings, reader->scene, light, owner, NULL, "spot/innerConeAngle",
                       (struct rt_formula){RT_FORMULA_COSINE, cos_inner, {1, 1, 1}, inner});
    gltf_apply_formula(&reader->bindings, reader->scene, light, owner, NULL, "spot/outerConeAngle",
                       (struct rt_formula){RT_FORMULA_COSINE, cos_outer, {1, 1, 1}, outer});
    light->falloff_power = 2;
}

static void add_light(struct gltf_reader *reader, const cJSON *link, uint32_t node_index)
{
    static const char *const TYPES[] = {"point", "spot", "directional", NULL};
    static const enum rt_light_kind KINDS[] = {RT_LIGHT_POINT, RT_LIGHT_SPOT, RT_LIGHT_DIRECTIONAL};
    struct gltf *gltf = reader->gltf;
    uint32_t index = gltf_index(gltf, link, &gltf->lights);
    if (index == RT_NONE || !gltf_spend_rows(gltf, link, reader->scene, RT_TABLE_LIGHTS, 1)) {
        return;
    }
    const cJSON *json = gltf->lights.items[index];
    gltf_need(gltf, json, "type");
    struct rt_light light = {.kind = KINDS[gltf_choice(gltf, json, "type", TYPES)],
                             .direction = {0, 0, -1},
                             .image_index = RT_NONE,
                             .node_index = node_index};
    char owner[GLTF_POINTER_BYTES];
    snprintf(owner, sizeof owner, "/extensions/KHR_lights_punctual/lights/%u", index);
    gltf_apply_formula(&reader->bindings, reader->scene, &light, owner, "color", "intensity",
                       (struct rt_formula){RT_FORMULA_PRODUCT, RT_TARGET(LIGHT, node_index, struct rt_light, color),
                                           gltf_color(gltf, json, "color", 1),
                                           (float)fmax(gltf_number(gltf, json, "intensity", 1), 0)});
    if (light.kind != RT_LIGHT_DIRECTIONAL) {
        light.range = (float)fmax(gltf_number(gltf, json, "range", 0), 0);
    }
    gltf_bind_field(&reader->bindings, owner, "range", RT_TARGET(LIGHT, node_index, struct rt_light, range));
    if (light.kind == RT_LIGHT_SPOT) {
        read_cone(reader, gltf_object(gltf, json, "spot"), owner, &light);
    }
    rt_scene_add_light(reader->scene, &light);
}

void gltf_add_views(struct gltf_reader *reader, uint32_t node)
{
    struct gltf *gltf = reader->gltf;
    const cJSON *json = gltf->nodes.items[node], *lamp = gltf_extension(gltf, json, "KHR_lights_punctual");
    add_camera(reader, json, reader->node_indices[node]);
    add_light(reader, lamp ? gltf_need(gltf, lamp, "light") : NULL, reader->node_indices[node]);
}
