#include "common/import/studio/staging.h"

#include "common/base/file.h"
#include "common/base/log.h"
#include "common/base/memory.h"
#include "common/import/camera.h"
#include "common/import/model/reader.h"
#include "common/math/elementary.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LONG_SIDE = 1024, SAMPLE_COUNT = 64, BOUNCE_COUNT = 8, FIRST_ROULETTE_BOUNCE = 3 };
/* Past this many placed vertices, framing goes by boxes. */
enum { FRAMED_VERTICES_MAX = 50000000 };

#define FRAME_ASPECT (4.0 / 3)
/* Narrow enough that the floor fills the picture from the default elevation. */
#define FRAME_FOV_DEGREES 28
#define FRAME_FILL 0.92

bool stage_camera(struct rt_camera *out, struct rt_vec3 position, struct rt_vec3 gaze, struct rt_vec3 up,
                  float fov_degrees, double aspect, struct rt_error *err)
{
    *out = (struct rt_camera){
        .view.position = position,
        .sampling.count = SAMPLE_COUNT,
        .transport = {.integrator = RT_INTEGRATOR_PATH,
                      .depth_max = BOUNCE_COUNT,
                      .path_options = RT_PATH_IMPORTANCE | RT_PATH_NEXT_EVENT | RT_PATH_MIS | RT_PATH_ROULETTE,
                      .roulette_depth = FIRST_ROULETTE_BOUNCE,
                      .splitting = 1},
    };
    double width = round(fmax(LONG_SIDE * fmin(aspect, 1), 1)), height = round(fmax(LONG_SIDE / fmax(aspect, 1), 1));
    bool ok = rt_camera_set_size(out, width, height, err) && rt_camera_aim(out, gaze, up, false, err);
    rt_camera_set_window(out, rt_tan_degrees(fov_degrees / 2.0));
    return ok;
}

/* The model's vertices in world space, or the corners of its parts' boxes where those are too many. */
struct outline {
    const struct rt_scene *scene;
    struct rt_box *boxes; /* of each mesh, or NULL */
};

static struct outline outline_of(const struct rt_scene *scene)
{
    uint64_t placed_count = 0, stored_count = 0;
    for (uint32_t index = 0; index < scene->object_count; index++) {
        placed_count += scene->meshes[scene->objects[index].mesh_index]->triangle_count;
    }
    for (uint32_t index = 0; index < scene->mesh_count; index++) {
        stored_count += scene->meshes[index]->triangle_count;
    }
    if (3 * (placed_count - stored_count) <= FRAMED_VERTICES_MAX) {
        return (struct outline){scene, NULL};
    }
    struct rt_box *boxes = rt_alloc(scene->mesh_count, sizeof *boxes);
    for (uint32_t index = 0; index < scene->mesh_count; index++) {
        boxes[index] = rt_mesh_bounds(scene->meshes[index]);
    }
    return (struct outline){scene, boxes};
}

static void visit_outline(const struct outline *outline, void (*visit)(void *context, struct rt_vec3 point),
                          void *context)
{
    for (uint32_t index = 0; index < outline->scene->object_count; index++) {
        const struct rt_object *object = &outline->scene->objects[index];
        const struct rt_mesh *mesh = outline->scene->meshes[object->mesh_index];
        const struct rt_box *box = outline->boxes ? &outline->boxes[object->mesh_index] : NULL;
        for (size_t at = 0; at < (box ? 8 : 3 * (size_t)mesh->triangle_count); at++) {
            struct rt_vec3 point = box ? rt_vec3(at & 1 ? box->hi.x : box->lo.x, at & 2 ? box->hi.y : box->lo.y,
                                                 at & 4 ? box->hi.z : box->lo.z)
                                       : mesh->positions[mesh->triangles[at / 3][at % 3]];
            visit(context, rt_transform_point(&object->world_from_object, point));
        }
    }
}

static void on_bounded_point(void *context, struct rt_vec3 point)
{
    struct rt_box *box = context;
    *box = rt_box_with(*box, point);
}

struct framing {
    struct rt_vec3 center, upright;
    double sine, cosine; /* of the camera's elevation */
    double half_height;  /* of the part of the picture to fill, at distance 1 */
    double distance;
};

/* Backs away until the point is in view however the model turns about its upright, so that an orbit crops nothing. */
static void on_framed_point(void *context, struct rt_vec3 point)
{
    struct framing *f = context;
    struct rt_vec3 offset = rt_sub(point, f->center);
    double height = rt_dot(offset, f->upright), radius = rt_length(rt_cross(offset, f->upright));
    double top = f->half_height, side = top * FRAME_ASPECT;
    double widest = radius * sqrt(f->cosine * f->cosine + 1 / (side * side));
    double nearest = radius * f->cosine + fabs(height * f->cosine - radius * f->sine) / top;
    double farthest = -radius * f->cosine + fabs(height * f->cosine + radius * f->sine) / top;
    f->distance = RT_MAX(f->distance, height * f->sine + RT_MAX(widest, RT_MAX(nearest, farthest)));
}

/* A three-quarter view, turned towards the broad side of a flat model. */
static struct rt_camera frame(const struct outline *outline, struct rt_box bounds, struct rt_vec3 upright)
{
    struct rt_vec3 size = rt_sub(bounds.hi, bounds.lo), side = upright.x ? rt_vec3(0, 1, 0) : rt_vec3(1, 0, 0);
    struct rt_vec3 front = rt_cross(side, upright);
    float width = rt_dot(size, side), height = fabsf(rt_dot(size, upright)), depth = fabsf(rt_dot(size, front));
    double azimuth = width < 0.6F * depth ? 58 : depth < 0.1F * width ? 15 : 32;
    double elevation = height < 0.1F * fminf(width, depth) ? 45 : 20;
    struct framing framing = {rt_add(rt_scale(bounds.lo, 0.5F), rt_scale(bounds.hi, 0.5F)),
                              upright,
                              rt_sin_degrees(elevation),
                              rt_cos_degrees(elevation),
                              FRAME_FILL * rt_tan_degrees(FRAME_FOV_DEGREES / 2.0),
                              0};
    visit_outline(outline, on_framed_point, &framing);
    struct rt_vec3 level =
        rt_add(rt_scale(side, (float)rt_sin_degrees(azimuth)), rt_scale(front, (float)rt_cos_degrees(azimuth)));
    struct rt_vec3 back = rt_add(rt_scale(level, (float)framing.cosine), rt_scale(upright, (float)framing.sine));
    float distance = framing.distance > 0 ? (float)framing.distance : 1;
    struct rt_camera camera;
    struct rt_error unused; /* The gaze is never along the upright. */
    stage_camera(&camera, rt_add(framing.center, rt_scale(back, distance)), rt_scale(back, -1), upright,
                 FRAME_FOV_DEGREES, FRAME_ASPECT, &unused);
    camera.view.focus_distance = distance;
    return camera;
}

static void add_floor(struct rt_scene *scene, struct rt_box bounds, struct rt_vec3 upright)
{
    struct rt_material material = rt_material_black();
    material.brdf = RT_BRDF_MODIFIED_BLINN_PHONG;
    material.flags = RT_BRDF_NORMALIZED;
    material.diffuse = rt_vec3(0.20F, 0.235F, 0.29F);
    /* A little below, or it would fight with a flat base. */
    float gap = 1e-3F * model_largest(rt_sub(bounds.hi, bounds.lo));
    struct rt_object floor = {.shape = RT_SHAPE_PLANE,
                              .material_index = rt_scene_add_material(scene, &material),
                              .world_from_object = RT_IDENTITY,
                              .center =
                                  rt_sub(model_largest(upright) > 0 ? bounds.lo : bounds.hi, rt_scale(upright, gap)),
                              .axis = upright};
    rt_scene_add_object(scene, &floor);
}

/* No model format has planes. */
static bool has_floor(const struct rt_scene *model)
{
    return model->object_count && model->objects[model->object_count - 1].shape == RT_SHAPE_PLANE;
}

void rt_model_remove_floor(struct rt_scene *model)
{
    if (has_floor(model)) {
        model->object_count--;
    }
}

/* Several cameras' images carry their numbers, since names in a model need be neither present nor unique. */
static void name_cameras(struct rt_scene *scene, const char *path, float exposure)
{
    const char *file = rt_path_last_part(path);
    int stem_length = (int)RT_MIN(rt_path_extension(file) - file, RT_NAME_BYTES - 32);
    for (uint32_t index = 0; index < scene->camera_count; index++) {
        struct rt_camera *camera = &scene->cameras[index];
        struct rt_output *output = &camera->outputs[0];
        camera->output_count = 1;
        output->tonemap = (struct rt_tonemap){
            .kind = RT_TONE_LINEAR, .exposure = exposure, .key = 0.18F, .burn_percent = 1, .saturation = 1};
        snprintf(output->name, sizeof output->name, scene->camera_count > 1 ? "%.*s_%u.png" : "%.*s.png", stem_length,
                 file, index + 1);
        if (!camera->name[0]) {
            snprintf(camera->name, sizeof camera->name, "%u", index + 1);
        }
    }
}

static void stage(struct rt_scene *model, const char *path, struct rt_vec3 upright)
{
    bool has_camera = model->camera_count, is_lit = studio_is_lit(model);
    struct outline outline = outline_of(model);
    struct rt_box bounds = RT_BOX_EMPTY;
    visit_outline(&outline, on_bounded_point, &bounds);
    if (!has_camera) {
        struct rt_camera camera = frame(&outline, bounds, upright);
        rt_scene_add_camera(model, &camera);
    }
    free(outline.boxes);
    model->settings.ray_epsilon = 1e-6F * model_largest(rt_sub(bounds.hi, bounds.lo));
    rt_scene_group_lights(model);
    float exposure = studio_exposure(model);
    if (exposure != 0) {
        rt_log_info("%s: exposed at %+.0f stops to suit its lights; --exposure changes that", path, exposure);
    }
    if (!is_lit) {
        studio_add_light(model, &model->cameras[0].view, upright);
    }
    if (!is_lit && !has_camera) {
        add_floor(model, bounds, upright);
    }
    name_cameras(model, path, exposure);
}

void rt_model_stage(struct rt_scene *model, const char *path)
{
    /* STL comes from CAD and 3D printing, where z is up. */
    stage(model, path, model_format_of(path) == MODEL_STL ? rt_vec3(0, 0, 1) : rt_vec3(0, 1, 0));
}

void rt_model_restage(struct rt_scene *model, const char *path, struct rt_vec3 upright)
{
    /* With a floor came the only camera and light, and the last material and image. */
    if (has_floor(model)) {
        model->object_count--;
        model->material_count--;
        model->camera_count = model->light_count = 0;
        rt_image_drop(model->images[--model->image_count]);
        stage(model, path, upright);
    }
}
