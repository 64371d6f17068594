#include "rtctl/frames/cameras.h"

#include "common/base/file.h"
#include "common/base/log.h"
#include "common/base/memory.h"
#include "common/scene/validate.h"
#include "rtctl/frames/flags/outputs.h"
#include "rtctl/frames/flags/overrides.h"
#include "rtctl/frames/shot.h"
#include "rtctl/terminal/text.h"

#include <stdlib.h>
#include <string.h>

enum { CAMERAS_LISTED_MAX = 8, NUMBER_DIGITS_MIN = 4 };

struct reading {
    struct frame_source *source;
    const struct scene_file *file;
    struct frame_options options;
    bool first_time;
    struct rt_scene *scene;
    const struct rt_camera *cameras;
    uint32_t camera_count;
    size_t picked_count;
    uint32_t lowest_number, highest_number; /* of the frames that --frames could pick */
};

bool cameras_fail_no_frame(const struct frame_options *options, size_t count, struct rt_error *err)
{
    return rt_fail(err, RT_INVALID, "--frames %s picks nothing: there %s only %zu frame%s, counted from 1",
                   options->frames.text, count == 1 ? "is" : "are", count, plural(count));
}

/* Cameras with ranges take turns at one film. */
static bool name_by_file(const struct reading *reading, struct rt_camera *camera, uint32_t index, struct rt_error *err)
{
    const char *file = rt_path_last_part(reading->file->path);
    char *stem = reading->camera_count == 1 || camera->range.count
                     ? rt_format("%.*s", name_stem_length(file), file)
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
    warn_of_surprises(&source->warned, &reading->options, frame, &source->warnings);
    if (source->options.video) {
        reel_add_frame(&source->reel, frame);
    }
    return destination_fit(&source->destination, ++source->frame_count,
                           source->claims.claims.count + frame->output_count, frame->outputs[0].name, err) &&
           name_claims_add(
               &source->claims, reading->file->path, frame,
               source->options.skip_existing && existing_holds(&source->existing, &source->destination, frame), err);
}

static bool add_frame(struct reading *reading, struct rt_camera *frame, struct rt_error *err)
{
    struct frame_source *source = reading->source;
    if (++reading->picked_count > RT_CAMERAS_MAX) {
        return rt_fail(err, RT_LIMIT, "its frames are over the limit of %d; split them with --frames", RT_CAMERAS_MAX);
    }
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

static bool add_numbered(struct reading *reading, const struct shot *shot, struct rt_error *err)
{
    const struct timeline *timeline = &shot->timeline;
    reading->lowest_number = RT_MIN(reading->lowest_number, timeline->first);
    reading->highest_number = RT_MAX(reading->highest_number, timeline->last);
    /* Not by the last that is picked: a frame has one name in any range. */
    int digits = timeline->loops && !reading->options.view.orbit_count
                     ? NUMBER_DIGITS_MIN
                     : RT_MAX(snprintf(NULL, 0, "%u", timeline->last), NUMBER_DIGITS_MIN);
    for (uint32_t number = timeline->first; number <= timeline->last; number++) {
        if (!selection_holds(reading->options.frames, number)) {
            continue;
        }
        struct rt_camera frame;
        char suffix[16];
        snprintf(suffix, sizeof suffix, "%0*u", digits, number);
        if (!shot_frame(shot, number, &frame, err) || !outputs_add_suffix(&frame, suffix, err) ||
            !add_frame(reading, &frame, err)) {
            return false;
        }
    }
    return true;
}

/* A lone file with one camera is the frame that its name says, and is also the first. */
static uint32_t still_number(const struct reading *reading, uint32_t position)
{
    const struct frame_source *source = reading->source;
    bool is_by_file = source->frames_pick_scenes ||
                      (reading->camera_count == 1 && selection_holds(source->options.frames, reading->file->number));
    return is_by_file ? reading->file->number : position;
}

static bool add_camera(struct reading *reading, uint32_t index, uint32_t position, struct rt_error *err)
{
    struct frame_source *source = reading->source;
    struct frame_options *options = &reading->options;
    struct rt_camera camera = reading->cameras[index], still;
    uint32_t number = still_number(reading, position);
    struct shot shot;
    bool ok = (!options->output.name_by_file || name_by_file(reading, &camera, index, err)) &&
              shot_init(&shot, &camera, reading->scene, options, err);
    if (!ok) {
        return false;
    }
    bool is_picked =
        shot.timeline.is_numbered || source->frames_pick_scenes || selection_holds(options->frames, number);
    reading->highest_number = shot.timeline.is_numbered ? reading->highest_number : position;
    ok = !is_picked ||
         (shot_prepare(&shot, source->renderer, err) &&
          sequences_expose(&source->sequences, reading->file, index, &shot.camera, err) &&
          shot_expose(&shot, source->renderer, err) &&
          (shot.timeline.is_numbered ? add_numbered(reading, &shot, err)
                                     : shot_frame(&shot, number, &still, err) && add_frame(reading, &still, err)));
    shot_release(&shot);
    return ok;
}

static bool fail_no_camera(const struct reading *reading, struct rt_error *err)
{
    const struct frame_options *options = &reading->options;
    if (!options->camera) {
        return reading->camera_count
                   ? rt_fail(err, RT_INVALID, "--time %g lies outside every camera's Frames", options->time.time_s)
                   : rt_fail(err, RT_INVALID, "the scene has no camera");
    }
    struct rt_buffer list = {0};
    for (uint32_t index = 0; index < RT_MIN(reading->camera_count, CAMERAS_LISTED_MAX); index++) {
        const struct rt_camera *camera = &reading->cameras[index];
        rt_buffer_printf(&list, "%s'%s' (%s)", index ? ", " : "", camera->name, camera->outputs[0].name);
    }
    rt_fail(err, RT_NOT_FOUND, "no camera is called '%s'; it has %s%s", options->camera,
            list.data ? (const char *)list.data : "none",
            reading->camera_count > CAMERAS_LISTED_MAX ? " and more" : "");
    rt_buffer_release(&list);
    return false;
}

static bool check_picked(const struct reading *reading, struct rt_error *err)
{
    const struct frame_options *options = &reading->options;
    bool is_numbered = reading->lowest_number != RT_NONE;
    if (!reading->picked_count && is_numbered && reading->lowest_number != 1) {
        return rt_fail(err, RT_INVALID, "--frames %s picks nothing: the scene's frames run from %u to %u",
                       options->frames.text, reading->lowest_number, reading->highest_number);
    }
    if (reading->picked_count && is_numbered && reading->first_time && !options->view.orbit_count &&
        selection_last_named(options->frames) > reading->highest_number) {
        rt_log_info("%s: the animation ends with frame %u; --loop repeats a clip", reading->file->path,
                    reading->highest_number);
    }
    return reading->picked_count || cameras_fail_no_frame(options, reading->highest_number, err);
}

static bool add_cameras(struct reading *reading, struct rt_error *err)
{
    const struct frame_options *options = &reading->options;
    uint32_t named_count = 0;
    for (uint32_t index = 0; index < reading->camera_count; index++) {
        const struct rt_camera *camera = &reading->cameras[index];
        bool is_named =
            options->camera ? override_picks_camera(camera, options) : timeline_shows_camera(&options->time, camera);
        if (is_named && !add_camera(reading, index, ++named_count, err)) {
            return false;
        }
    }
    return named_count ? check_picked(reading, err) : fail_no_camera(reading, err);
}

bool cameras_make_frames(struct frame_source *source, const struct scene_file *file, bool first_time,
                         struct rt_scene *scene, struct rt_error *err)
{
    struct rt_camera *cameras = scene->cameras;
    struct reading reading = {source,
                              file,
                              sequences_options(&source->sequences, file),
                              first_time,
                              scene,
                              cameras,
                              scene->camera_count,
                              .lowest_number = RT_NONE};
    scene->cameras = NULL;
    scene->camera_count = scene->camera_capacity = 0;
    bool ok = add_cameras(&reading, err);
    free(cameras);
    return ok;
}
