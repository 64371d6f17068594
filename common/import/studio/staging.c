#include "common/import/studio/staging.h"

#include "common/animation/clips.h"
#include "common/animation/pose.h"
#include "common/base/file.h"
#include "common/base/log.h"
#include "common/base/memory.h"
#include "common/import/studio/framing.h"
#include "common/import/studio/poses.h"
#include "common/import/studio/studio.h"
#include "common/math/elementary.h"
#include "common/scene/validate.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct rt_stage {
    struct framing framing;
    enum rt_floor floor;
    bool has_own_camera, is_lit, needs_fill;
    struct rt_view first_own_view;
    double brightest_paper;
    /* Settled when the first model is dressed. */
    bool is_settled;
    struct rt_camera camera;
    struct rt_image *lamps;
    float exposure;
};

struct rt_vec3 rt_stage_upright(const char *path, struct rt_vec3 upright)
{
    /* STL comes from CAD and 3D printing, where z is up. */
    struct rt_vec3 usual = strcasecmp(rt_path_extension(path), ".stl") == 0 ? rt_vec3(0, 0, 1) : rt_vec3(0, 1, 0);
    return rt_is_zero(upright) ? usual : upright;
}

struct rt_stage *rt_stage_new(const char *path, struct rt_vec3 upright, enum rt_floor floor)
{
    struct rt_stage *stage = rt_alloc(1, sizeof *stage);
    stage->framing.upright = rt_stage_upright(path, upright);
    stage->floor = floor;
    return stage;
}

void rt_stage_free(struct rt_stage *stage)
{
    if (stage) {
        framing_release(&stage->framing);
        rt_image_drop(stage->lamps);
        free(stage);
    }
}

static void survey_light(struct rt_stage *stage, const struct rt_scene *model)
{
    if (model->camera_count && !stage->has_own_camera) {
        stage->has_own_camera = true;
        stage->first_own_view = model->cameras[0].view;
    }
    stage->is_lit = stage->is_lit || studio_is_lit(model);
    stage->needs_fill = stage->needs_fill || studio_needs_fill(model);
    stage->brightest_paper = fmax(stage->brightest_paper, studio_meter(model));
}

void rt_stage_survey(struct rt_stage *stage, const struct rt_scene *model)
{
    struct rt_scene still = {0};
    struct rt_error unused;
    /* Where the stored pose hides everything, the unposed objects give at least a size. */
    bool is_posed = rt_scene_is_animated(model) && rt_pose(&still, model, RT_STORED_POSE, NULL, &unused);
    model = is_posed && still.object_count ? &still : model;
    framing_add(&stage->framing, model, framing_bounds(model));
    survey_light(stage, model);
    rt_scene_release(&still);
}

/* Twice over the poses: first for the box of them all, and then to frame each about its centre. */
static bool frame_poses(struct rt_stage *stage, const struct rt_scene *model, uint32_t playing, struct rt_pool *pool,
                        struct rt_error *err)
{
    struct rt_scene fixed = poses_part(model, false), moving = poses_part(model, true);
    size_t count;
    float *times = poses_times(&moving, playing, &count);
    struct rt_box bounds = framing_bounds(&fixed);
    bool ok = true;
    for (size_t step = 0; ok && step < 2 * count; step++) {
        struct rt_scene pose = {0};
        ok = rt_pose(&pose, &moving, (struct rt_moment){playing, times[step < count ? step : step - count]}, pool, err);
        if (step < count) {
            bounds = rt_box_join(bounds, framing_bounds(&pose));
        } else if (pose.object_count) {
            framing_add(&stage->framing, &pose, bounds);
        }
        rt_scene_release(&pose);
    }
    if (fixed.object_count) {
        framing_add(&stage->framing, &fixed, bounds);
    }
    free(times);
    free(moving.objects);
    free(fixed.objects);
    return ok;
}

bool rt_stage_survey_clips(struct rt_stage *stage, const struct rt_scene *model, uint32_t playing, struct rt_pool *pool,
                           struct rt_error *err)
{
    enum { METERED_STEPS = 8 };
    bool ok = frame_poses(stage, model, playing, pool, err);
    double length_s = rt_clips_length_s(model, playing);
    for (int step = 0; ok && step <= METERED_STEPS; step++) {
        struct rt_scene pose = {0};
        ok = rt_pose(&pose, model, (struct rt_moment){playing, length_s * step / METERED_STEPS}, pool, err);
        if (pose.object_count) {
            survey_light(stage, &pose);
        }
        rt_scene_release(&pose);
    }
    stage->is_lit = stage->is_lit || model->light_count;
    if (!stage->framing.count) {
        rt_stage_survey(stage, model);
    }
    return ok;
}

static float largest(struct rt_vec3 vector)
{
    return fmaxf(vector.x, fmaxf(vector.y, vector.z));
}

void stage_add_floor(struct rt_scene *scene, struct rt_box bounds, struct rt_vec3 upright)
{
    struct rt_material material = rt_material_layered();
    material.name = rt_scene_add_name(scene, "floor");
    material.layers.specular_weight = 0;
    material.diffuse = rt_vec3(0.20F, 0.235F, 0.29F);
    /* A little below, or it would fight with a flat base. */
    float gap = 1e-3F * largest(rt_sub(bounds.hi, bounds.lo));
    struct rt_object floor = {.name = rt_scene_add_name(scene, "floor"),
                              .shape = RT_SHAPE_PLANE,
                              .material_index = rt_scene_add_material(scene, &material),
                              .world_from_object = RT_IDENTITY,
                              .center = rt_sub(largest(upright) > 0 ? bounds.lo : bounds.hi, rt_scale(upright, gap)),
                              .axis = upright};
    rt_scene_add_object(scene, &floor);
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

static void settle(struct rt_stage *stage, const char *path)
{
    stage->is_settled = true;
    stage->camera = framing_camera(&stage->framing);
    stage->exposure = studio_exposure(stage->brightest_paper);
    if (stage->exposure != 0) {
        rt_log_info("%s: exposed at %+.0f stops to suit its lights; --exposure changes that", path, stage->exposure);
    }
    /* A file with a camera is a finished shot, however dark. */
    if (!stage->is_lit || (stage->needs_fill && !stage->has_own_camera)) {
        const struct rt_view *view = stage->has_own_camera ? &stage->first_own_view : &stage->camera.view;
        stage->lamps = studio_paint_lamps(view, stage->framing.upright);
    }
}

bool rt_stage_dress(struct rt_stage *stage, struct rt_scene *model, const char *path, struct rt_error *err)
{
    if (!stage->is_settled) {
        settle(stage, path);
    }
    if (!model->camera_count) {
        rt_scene_add_camera(model, &stage->camera);
    }
    rt_scene_group_lights(model);
    if (stage->lamps) {
        float white = (float)rt_pow(2, -stage->exposure);
        struct rt_light light = {.kind = RT_LIGHT_ENVIRONMENT,
                                 .color = {white, white, white},
                                 .image_index = rt_scene_add_image(model, rt_image_hold(stage->lamps))};
        rt_scene_add_light(model, &light);
    }
    if (stage->floor == RT_FLOOR_ALWAYS || (stage->floor == RT_FLOOR_USUAL && stage->lamps && !stage->has_own_camera)) {
        stage_add_floor(model, stage->framing.bounds, stage->framing.upright);
    }
    name_cameras(model, path, stage->exposure);
    return rt_scene_validate(model, err) || rt_wrap(err, "%s", path);
}
