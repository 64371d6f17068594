/* The commands for the camera, the image and the sampling. */
#include "common/import/scn/scn.h"

#include "common/base/memory.h"
#include "common/import/camera.h"
#include "common/import/text/number.h"
#include "common/math/elementary.h"

#include <string.h>

void scn_camera_start(struct scn *scn)
{
    struct rt_output output = RT_OUTPUT_DEFAULT;
    strcpy(output.name, "raytraced.bmp");
    output.format = RT_FORMAT_BMP;
    scn->camera = (struct scn_camera){
        .camera = {.name = "1",
                   .width = 640,
                   .height = 480,
                   .region = {0, 0, 640, 480},
                   .transport = {.depth_max = 5, .roulette_depth = 5, .splitting = 1},
                   .output_count = 1,
                   .outputs = {output}},
        .direction = {0, 0, 1},
        .up = {0, 1, 0},
        .half_angle = 45,
    };
}

bool scn_camera_position(struct scn *scn, const double *values, struct rt_error *err)
{
    (void)err;
    scn->camera.position = scn_vector(values);
    scn->mover = SCN_CAMERA;
    return true;
}

bool scn_camera_backward(struct scn *scn, const double *values, struct rt_error *err)
{
    (void)err;
    scn->camera.direction = rt_sub(rt_vec3(0, 0, 0), scn_vector(values));
    scn->camera.aim_line = scn->line;
    return true;
}

bool scn_camera_up(struct scn *scn, const double *values, struct rt_error *err)
{
    (void)err;
    scn->camera.up = scn_vector(values);
    scn->camera.aim_line = scn->line;
    return true;
}

bool scn_camera_half_angle(struct scn *scn, const double *values, struct rt_error *err)
{
    float degrees = scn->camera.half_angle = (float)values[0];
    return (degrees > 0 && degrees < 90) ||
           rt_fail(err, RT_INVALID, "half the field of view is %g degrees, not above 0 and below 90", degrees);
}

bool scn_camera(struct scn *scn, const double *values, struct rt_error *err)
{
    scn->camera.direction = scn_vector(values + 3);
    return scn_camera_position(scn, values, err) && scn_camera_up(scn, values + 6, err) &&
           scn_camera_half_angle(scn, values + 9, err);
}

bool scn_resolution(struct scn *scn, const double *values, struct rt_error *err)
{
    return rt_camera_set_size(&scn->camera.camera, values[0], values[1], err);
}

bool scn_output_image(struct scn *scn, const char *name, struct rt_error *err)
{
    size_t length = strlen(name);
    bool is_quoted = length >= 2 && name[0] == '"' && name[length - 1] == '"', is_renamed = false;
    struct rt_buffer bare = {0};
    rt_buffer_append(&bare, name + is_quoted, length - 2 * is_quoted);
    struct rt_output *output = &scn->camera.camera.outputs[0];
    bool ok = bare.size ? rt_output_set_name(output, (const char *)bare.data, &is_renamed, err)
                        : rt_fail(err, RT_INVALID, "needs a file name");
    if (is_renamed) {
        rt_warnings_add(scn->source->warnings,
                        "line %zu: \"%.80s\" does not end in .png, .bmp, .ppm, .exr, .hdr or .pfm, so %.80s is written",
                        scn->line, name, output->name);
    }
    rt_buffer_release(&bare);
    return ok;
}

static bool check_count(double value, int limit, const char *what, struct rt_error *err)
{
    if (value > limit) {
        return rt_fail(err, RT_LIMIT, "%.15g is over the limit of %d %s", value, limit, what);
    }
    return rt_is_whole_within(value, 0, limit) ||
           rt_fail(err, RT_INVALID, "%.15g is not a whole number of 0 or more", value);
}

bool scn_max_depth(struct scn *scn, const double *values, struct rt_error *err)
{
    if (!check_count(values[0], RT_DEPTH_MAX, "bounces", err)) {
        return false;
    }
    scn->camera.camera.transport.depth_max = scn->camera.camera.transport.roulette_depth = (uint32_t)values[0];
    return true;
}

static bool set_ray_count(struct scn *scn, double *count, double value, struct rt_error *err)
{
    *count = value;
    scn->camera.count_line = scn->line;
    return check_count(value, RT_SAMPLES_MAX, "samples", err);
}

bool scn_supersampling(struct scn *scn, const double *values, struct rt_error *err)
{
    return set_ray_count(scn, &scn->camera.grid_side, values[0], err);
}

bool scn_motion_blur(struct scn *scn, const double *values, struct rt_error *err)
{
    return set_ray_count(scn, &scn->camera.time_count, values[0], err);
}

bool scn_lens(struct scn *scn, const double *values, struct rt_error *err)
{
    struct scn_camera *camera = &scn->camera;
    camera->focus_distance = (float)values[0];
    camera->lens_radius = (float)values[1];
    if (values[2] > 1 && (camera->focus_distance <= 0 || camera->lens_radius < 0)) {
        return rt_fail(err, RT_INVALID, "the focus distance %g must be above 0, and the lens radius %g at least 0",
                       values[0], values[1]);
    }
    return set_ray_count(scn, &camera->lens_count, values[2], err);
}

static bool set_switch(bool *out, double value, struct rt_error *err)
{
    *out = value == 1;
    return *out || value == 0 || rt_fail(err, RT_INVALID, "%g is not 0 or 1", value);
}

bool scn_jitter(struct scn *scn, const double *values, struct rt_error *err)
{
    return set_switch(&scn->camera.is_jittered, values[0], err);
}

bool scn_motion_warp(struct scn *scn, const double *values, struct rt_error *err)
{
    return set_switch(&scn->camera.is_warped, values[0], err);
}

static bool set_sampling(const struct scn_camera *given, struct rt_sampling *sampling, struct rt_error *err)
{
    double side = RT_MAX(given->grid_side, 1);
    double count = side * side * RT_MAX(given->lens_count, 1) * RT_MAX(given->time_count, 1);
    if (!check_count(count, RT_SAMPLES_MAX, "samples", err)) {
        return rt_wrap(err, "line %zu: the rays of a pixel", given->count_line);
    }
    /* A lone jittered sample is centred too, and leaves more samples, if they are asked for, well spread. */
    bool is_grid = count > 1 && (side == 1 || !given->is_jittered);
    *sampling = (struct rt_sampling){
        .count = (uint32_t)count,
        .pattern = is_grid ? RT_PATTERN_GRID : RT_PATTERN_JITTERED,
        .grid_side = is_grid ? (uint32_t)side : 0,
        .shutter = given->time_count >= 1 ? RT_SHUTTER_OPEN
                   : given->is_warped     ? RT_SHUTTER_ROLLING
                                          : RT_SHUTTER_STILL,
        .value_max = SCN_WHITE,
    };
    return true;
}

bool scn_camera_finish(struct scn *scn, struct rt_error *err)
{
    const struct scn_camera *given = &scn->camera;
    struct rt_camera *camera = &scn->camera.camera;
    if (!rt_camera_aim(camera, given->direction, given->up, true, err)) {
        return rt_wrap(err, "line %zu: camera", given->aim_line);
    }
    rt_camera_set_window(camera, rt_tan_degrees(given->half_angle));
    camera->view.position = given->position;
    if (given->has_end_position) {
        camera->view.motion = rt_sub(given->end_position, given->position);
    }
    if (given->lens_count > 1) {
        camera->view.lens_side = 2 * given->lens_radius;
        camera->view.focus_distance = given->focus_distance;
        camera->view.focus_along_ray = true;
    }
    if (!set_sampling(given, &camera->sampling, err)) {
        return false;
    }
    rt_scene_add_camera(scn->scene, camera);
    return true;
}
