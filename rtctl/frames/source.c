#include "rtctl/frames/source.h"

#include "common/base/file.h"
#include "common/base/log.h"
#include "common/base/memory.h"
#include "common/import/model/model.h"
#include "common/scene/validate.h"
#include "rtctl/frames/exposure.h"
#include "rtctl/frames/outputs.h"
#include "rtctl/frames/relight.h"
#include "rtctl/frames/subject.h"
#include "rtctl/frames/view.h"
#include "rtctl/terminal/text.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { CAMERAS_LISTED_MAX = 8, ORBIT_DIGITS_MIN = 4, PATH_ROULETTE_DEPTH = 3 };

/* One scene on its way from its own cameras to frames. */
struct reading {
    struct frame_source *source;
    const char *path;
    bool first_time;
    struct rt_scene *scene;
    const struct rt_camera *cameras;
    uint32_t camera_count;
};

static bool fail_no_frame(const struct frame_options *options, size_t count, struct rt_error *err)
{
    return rt_fail(err, RT_INVALID, "--frames %s picks nothing: there %s only %zu frame%s, counted from 1",
                   options->frames.text, count == 1 ? "is" : "are", count, plural(count));
}

static bool pick_scenes(struct frame_source *source, struct rt_error *err)
{
    struct scene_list *scenes = &source->scenes;
    size_t count = scenes->count;
    scenes->count = 0;
    for (size_t index = 0; index < count; index++) {
        if (selection_holds(source->options->frames, index)) {
            scenes->paths[scenes->count++] = scenes->paths[index];
        } else {
            free(scenes->paths[index]);
        }
    }
    return scenes->count || fail_no_frame(source->options, count, err);
}

bool frame_source_init(struct frame_source *source, const struct frame_options *options,
                       const struct local_renderer *renderer, struct rt_error *err)
{
    *source = (struct frame_source){.options = options, .renderer = renderer};
    if (!scene_list_init(&source->scenes, options->arguments, options->argument_count, err)) {
        return false;
    }
    source->frames_pick_scenes = source->scenes.count > 1 && !options->view.orbit_count;
    if (source->frames_pick_scenes && !pick_scenes(source, err)) {
        frame_source_release(source);
        return false;
    }
    source->importer = rt_importer_new(renderer->pool);
    return true;
}

void frame_source_release(struct frame_source *source)
{
    if (source->importer) {
        rt_importer_free(source->importer);
    }
    name_claims_release(&source->claims);
    scene_list_release(&source->scenes);
    *source = (struct frame_source){0};
}

static void override_quality(struct rt_camera *camera, const struct frame_options *options)
{
    struct rt_sampling *sampling = &camera->sampling;
    if (options->samples && options->samples != sampling->count) {
        sampling->count = options->samples;
        sampling->grid_side = 0;
        sampling->pattern = sampling->pattern == RT_PATTERN_GRID ? RT_PATTERN_JITTERED : sampling->pattern;
    }
    sampling->seed = options->seed == FROM_SCENE ? sampling->seed : (uint32_t)options->seed;
    sampling->pattern = options->pattern == FROM_SCENE ? sampling->pattern : (uint32_t)options->pattern;
    sampling->noise_target = options->noise == FROM_SCENE ? sampling->noise_target : (float)options->noise;

    struct rt_transport *transport = &camera->transport;
    if (options->integrator == RT_INTEGRATOR_PATH && transport->integrator != RT_INTEGRATOR_PATH) {
        transport->path_options = RT_PATH_IMPORTANCE | RT_PATH_NEXT_EVENT | RT_PATH_MIS | RT_PATH_ROULETTE;
        transport->roulette_depth = PATH_ROULETTE_DEPTH;
    }
    transport->integrator = options->integrator == FROM_SCENE ? transport->integrator : (uint32_t)options->integrator;
}

static bool override_region(struct rt_camera *camera, struct rt_rect region, struct rt_error *err)
{
    if (region.x + region.width > camera->width || region.y + region.height > camera->height) {
        return rt_fail(err, RT_INVALID, "--region %u,%u,%u,%u reaches outside the %ux%u frame of %s", region.x,
                       region.y, region.width, region.height, camera->width, camera->height, camera->outputs[0].name);
    }
    camera->region = region.width ? region : camera->region;
    return true;
}

static bool name_by_file(const struct reading *reading, struct rt_camera *camera, uint32_t index, struct rt_error *err)
{
    const char *file = rt_path_last_part(reading->path);
    char *stem = reading->camera_count == 1 ? rt_format("%.*s", name_stem_length(file), file)
                                            : rt_format("%.*s_%u", name_stem_length(file), file, index + 1);
    bool ok = outputs_rename(camera, stem, err);
    free(stem);
    return ok;
}

static bool is_written(const struct rt_camera *frame, const char *folder)
{
    bool written = true;
    for (uint32_t index = 0; written && index < frame->output_count; index++) {
        char *path = rt_format("%s/%s", folder, frame->outputs[index].name);
        struct stat status;
        written = stat(path, &status) == 0 && S_ISREG(status.st_mode) && status.st_size > 0;
        free(path);
    }
    return written;
}

static bool add_frame(const struct reading *reading, const struct rt_camera *frame, struct rt_error *err)
{
    struct frame_source *source = reading->source;
    if (!rt_camera_validate(frame, err) ||
        (reading->first_time && !name_claims_add(&source->claims, reading->path, frame, err))) {
        return false;
    }
    if (source->options->skip_existing && is_written(frame, frame_options_folder(source->options))) {
        source->skipped_count += reading->first_time;
    } else {
        rt_scene_add_camera(reading->scene, frame);
    }
    return true;
}

static bool add_orbit(const struct reading *reading, struct rt_camera *camera, struct rt_error *err)
{
    const struct frame_options *options = reading->source->options;
    uint32_t count = options->view.orbit_count, picked_count = 0;
    if (!rt_camera_validate(camera, err)) {
        return false;
    }
    exposure_fix(camera, reading->scene, reading->source->renderer);
    struct rt_vec3 pivot = options->view.has_look_at ? options->view.look_at : subject_center(reading->scene, camera);
    int digits = RT_MAX(snprintf(NULL, 0, "%u", count), ORBIT_DIGITS_MIN);
    for (uint32_t step = 0; step < count; step++) {
        if (!selection_holds(options->frames, step)) {
            continue;
        }
        picked_count++;
        struct rt_camera frame = *camera;
        char number[16];
        snprintf(number, sizeof number, "%0*u", digits, step + 1);
        view_orbit(&frame, pivot, 360.0 * step / count);
        if (!outputs_add_suffix(&frame, number, err) || !add_frame(reading, &frame, err)) {
            return false;
        }
    }
    return picked_count || fail_no_frame(options, count, err);
}

static bool add_camera(const struct reading *reading, uint32_t index, struct rt_error *err)
{
    const struct frame_options *options = reading->source->options;
    struct rt_camera camera = reading->cameras[index];
    override_quality(&camera, options);
    if ((options->output.name_by_file && !name_by_file(reading, &camera, index, err)) ||
        !view_override(&camera, reading->scene, &options->view, rt_is_model_path(reading->path), err) ||
        !outputs_override(&camera, &options->output, err) || !override_region(&camera, options->region, err)) {
        return false;
    }
    warn_of_surprises(&reading->source->warned, options, &reading->cameras[index], &camera);
    return options->view.orbit_count ? add_orbit(reading, &camera, err) : add_frame(reading, &camera, err);
}

static bool writes_image(const struct rt_camera *camera, const char *wanted)
{
    for (const struct rt_output *output = camera->outputs; output < camera->outputs + camera->output_count; output++) {
        size_t stem_length = (size_t)name_stem_length(output->name);
        if (!strcmp(output->name, wanted) || (!strncmp(output->name, wanted, stem_length) && !wanted[stem_length])) {
            return true;
        }
    }
    return false;
}

static bool fail_no_camera(const struct reading *reading, struct rt_error *err)
{
    struct rt_buffer list = {0};
    for (uint32_t index = 0; index < RT_MIN(reading->camera_count, CAMERAS_LISTED_MAX); index++) {
        const struct rt_camera *camera = &reading->cameras[index];
        rt_buffer_printf(&list, "%s'%s' (%s)", index ? ", " : "", camera->name, camera->outputs[0].name);
    }
    rt_fail(err, RT_NOT_FOUND, "no camera is called '%s'; it has %s%s", reading->source->options->camera,
            list.data ? (const char *)list.data : "none",
            reading->camera_count > CAMERAS_LISTED_MAX ? " and more" : "");
    rt_buffer_release(&list);
    return false;
}

static bool add_cameras(const struct reading *reading, struct rt_error *err)
{
    const struct frame_options *options = reading->source->options;
    bool frames_pick_cameras = !reading->source->frames_pick_scenes && !options->view.orbit_count;
    uint32_t named_count = 0, picked_count = 0;
    for (uint32_t index = 0; index < reading->camera_count; index++) {
        const struct rt_camera *camera = &reading->cameras[index];
        if (options->camera && strcmp(camera->name, options->camera) != 0 && !writes_image(camera, options->camera)) {
            continue;
        }
        named_count++;
        if (frames_pick_cameras && !selection_holds(options->frames, named_count - 1)) {
            continue;
        }
        picked_count++;
        if (!add_camera(reading, index, err)) {
            return false;
        }
    }
    if (!named_count) {
        return options->camera ? fail_no_camera(reading, err) : rt_fail(err, RT_INVALID, "the scene has no camera");
    }
    return picked_count || fail_no_frame(options, named_count, err);
}

static void override_scene(struct rt_scene *scene, const char *path, const struct frame_options *options)
{
    if (!rt_is_zero(options->view.up) && rt_is_model_path(path)) {
        rt_model_restage(scene, path, options->view.up);
    }
    if (options->output.transparent && rt_is_model_path(path)) {
        rt_model_remove_floor(scene);
    }
    bool is_made_for_paths = false;
    for (uint32_t index = 0; index < scene->camera_count; index++) {
        is_made_for_paths |= scene->cameras[index].transport.integrator == RT_INTEGRATOR_PATH;
    }
    if (options->integrator == RT_INTEGRATOR_PATH && !is_made_for_paths) {
        relight_for_path_tracing(scene);
    }
}

bool frame_source_read(struct frame_source *source, size_t scene_index, struct rt_scene *out, struct rt_error *err)
{
    const char *path = source->scenes.paths[scene_index];
    if (!rt_import(source->importer, out, path, err)) {
        return false;
    }
    override_scene(out, path, source->options);
    struct rt_camera *cameras = out->cameras;
    struct reading reading = {source, path, scene_index >= source->read_count, out, cameras, out->camera_count};
    source->read_count = RT_MAX(source->read_count, scene_index + 1);
    out->cameras = NULL;
    out->camera_count = out->camera_capacity = 0;
    bool ok = add_cameras(&reading, err);
    free(cameras);
    if (!ok) {
        rt_scene_release(out);
        return rt_wrap(err, "%s", path);
    }
    return true;
}

bool frame_source_finish(const struct frame_source *source, bool writes_images, struct rt_error *err)
{
    const char *folder = frame_options_folder(source->options);
    if (!name_claims_spare_textures(&source->claims, folder, err)) {
        if (writes_images) {
            return false;
        }
        rt_log_warning("%s", err->message);
    }
    if (source->skipped_count) {
        rt_log_info("skipping %zu frame%s already in %s", source->skipped_count, plural(source->skipped_count), folder);
    }
    return true;
}
