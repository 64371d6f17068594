#include "rtctl/frames/cameras.h"

#include "common/base/file.h"
#include "common/base/memory.h"
#include "common/scene/validate.h"
#include "rtctl/frames/exposure.h"
#include "rtctl/frames/outputs.h"
#include "rtctl/frames/overrides.h"
#include "rtctl/frames/view.h"
#include "rtctl/terminal/text.h"

#include <stdlib.h>
#include <string.h>

enum { CAMERAS_LISTED_MAX = 8, ORBIT_DIGITS_MIN = 4 };

struct reading {
    struct frame_source *source;
    const struct scene_file *file;
    struct frame_options options;
    bool first_time;
    struct rt_scene *scene;
    const struct rt_camera *cameras;
    uint32_t camera_count;
};

bool cameras_fail_no_frame(const struct frame_options *options, size_t count, struct rt_error *err)
{
    return rt_fail(err, RT_INVALID, "--frames %s picks nothing: there %s only %zu frame%s, counted from 1",
                   options->frames.text, count == 1 ? "is" : "are", count, plural(count));
}

static bool name_by_file(const struct reading *reading, struct rt_camera *camera, uint32_t index, struct rt_error *err)
{
    const char *file = rt_path_last_part(reading->file->path);
    char *stem = reading->camera_count == 1 ? rt_format("%.*s", name_stem_length(file), file)
                                            : rt_format("%.*s_%u", name_stem_length(file), file, index + 1);
    bool ok = outputs_rename(camera, stem, err);
    free(stem);
    return ok;
}

/* The frame's other files, such as passes, follow that name. */
static bool name_after_destination(const struct destination *destination, struct rt_camera *frame, struct rt_error *err)
{
    if (destination->format != (int)frame->outputs[0].format) {
        return true;
    }
    const char *name = rt_path_last_part(destination->typed);
    char *stem = rt_format("%.*s", name_stem_length(name), name);
    bool ok = outputs_rename(frame, stem, err);
    free(stem);
    snprintf(frame->outputs[0].name, sizeof frame->outputs[0].name, "%s", name);
    return ok;
}

static bool claim_frame(const struct reading *reading, const struct rt_camera *frame, struct rt_error *err)
{
    struct frame_source *source = reading->source;
    return destination_fit(&source->destination, ++source->frame_count,
                           source->claims.claims.count + frame->output_count, frame->outputs[0].name, err) &&
           name_claims_add(
               &source->claims, reading->file->path, frame,
               source->options.skip_existing && existing_holds(&source->existing, &source->destination, frame), err);
}

static bool add_frame(const struct reading *reading, struct rt_camera *frame, struct rt_error *err)
{
    struct frame_source *source = reading->source;
    if (!name_after_destination(&source->destination, frame, err) || !rt_camera_validate(frame, err)) {
        return false;
    }
    fingerprinter_stamp(&source->fingerprinter, frame);
    if (reading->first_time && !claim_frame(reading, frame, err)) {
        return false;
    }
    const struct name_claim *claim = name_claims_find(&source->claims, frame->outputs[0].name);
    if (!claim) {
        return rt_fail(err, RT_INVALID, "the file changed while the job ran: %s is new", frame->outputs[0].name);
    }
    if (!claim->is_skipped) {
        rt_scene_add_camera(reading->scene, frame);
    }
    return true;
}

static bool add_orbit(const struct reading *reading, struct rt_camera *camera, struct rt_error *err)
{
    const struct frame_options *options = &reading->options;
    uint32_t count = options->view.orbit_count, picked_count = 0;
    if (!rt_camera_validate(camera, err)) {
        return false;
    }
    exposure_fix(camera, reading->scene, reading->source->renderer);
    struct rt_vec3 pivot = view_begin_orbit(camera, reading->scene, &options->view);
    int digits = RT_MAX(snprintf(NULL, 0, "%u", count), ORBIT_DIGITS_MIN);
    for (uint32_t step = 0; step < count; step++) {
        if (!selection_holds(options->frames, step + 1)) {
            continue;
        }
        picked_count++;
        struct rt_camera frame = *camera;
        frame.number = step + 1;
        char number[16];
        snprintf(number, sizeof number, "%0*u", digits, step + 1);
        view_orbit(&frame, pivot, 360.0 * step / count);
        if (!outputs_add_suffix(&frame, number, err) || !add_frame(reading, &frame, err)) {
            return false;
        }
    }
    return picked_count || cameras_fail_no_frame(options, count, err);
}

static bool add_camera(const struct reading *reading, uint32_t index, uint32_t number, struct rt_error *err)
{
    const struct frame_options *options = &reading->options;
    struct rt_camera camera = reading->cameras[index];
    struct frame_source *source = reading->source;
    camera.number = number;
    if ((options->output.name_by_file && !name_by_file(reading, &camera, index, err)) ||
        !override_camera(&camera, reading->scene, options, err) ||
        !sequences_expose(&source->sequences, reading->file, index, &camera, err)) {
        return false;
    }
    warn_of_surprises(&source->warned, options, &camera, &source->warnings);
    return options->view.orbit_count ? add_orbit(reading, &camera, err) : add_frame(reading, &camera, err);
}

static bool fail_no_camera(const struct reading *reading, struct rt_error *err)
{
    struct rt_buffer list = {0};
    for (uint32_t index = 0; index < RT_MIN(reading->camera_count, CAMERAS_LISTED_MAX); index++) {
        const struct rt_camera *camera = &reading->cameras[index];
        rt_buffer_printf(&list, "%s'%s' (%s)", index ? ", " : "", camera->name, camera->outputs[0].name);
    }
    rt_fail(err, RT_NOT_FOUND, "no camera is called '%s'; it has %s%s", reading->source->options.camera,
            list.data ? (const char *)list.data : "none",
            reading->camera_count > CAMERAS_LISTED_MAX ? " and more" : "");
    rt_buffer_release(&list);
    return false;
}

/* A lone file with one camera is the frame that its name says, and is also the first. */
static uint32_t camera_number(const struct reading *reading, uint32_t position)
{
    const struct frame_source *source = reading->source;
    bool is_by_file = source->frames_pick_scenes ||
                      (reading->camera_count == 1 && selection_holds(source->options.frames, reading->file->number));
    return is_by_file ? reading->file->number : position;
}

static bool add_cameras(const struct reading *reading, struct rt_error *err)
{
    const struct frame_options *options = &reading->options;
    bool frames_pick_cameras = !reading->source->frames_pick_scenes && !options->view.orbit_count;
    uint32_t named_count = 0, picked_count = 0;
    for (uint32_t index = 0; index < reading->camera_count; index++) {
        if (!override_picks_camera(&reading->cameras[index], options)) {
            continue;
        }
        uint32_t number = camera_number(reading, ++named_count);
        if (frames_pick_cameras && !selection_holds(options->frames, number)) {
            continue;
        }
        picked_count++;
        if (!add_camera(reading, index, number, err)) {
            return false;
        }
    }
    if (!named_count) {
        return options->camera ? fail_no_camera(reading, err) : rt_fail(err, RT_INVALID, "the scene has no camera");
    }
    return picked_count || cameras_fail_no_frame(options, named_count, err);
}

bool cameras_make_frames(struct frame_source *source, const struct scene_file *file, bool first_time,
                         struct rt_scene *scene, struct rt_error *err)
{
    struct rt_camera *cameras = scene->cameras;
    struct reading reading = {
        source, file, sequences_options(&source->sequences, file), first_time, scene, cameras, scene->camera_count};
    scene->cameras = NULL;
    scene->camera_count = scene->camera_capacity = 0;
    bool ok = add_cameras(&reading, err);
    free(cameras);
    return ok;
}
