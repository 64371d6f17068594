#include "rtctl/frames/shot.h"

#include "common/animation/pose.h"
#include "common/scene/lut.h"
#include "common/scene/validate.h"
#include "rtctl/frames/exposure.h"
#include "rtctl/frames/flags/overrides.h"
#include "rtctl/frames/flags/view.h"

#include <string.h>

bool shot_init(struct shot *shot, const struct rt_camera *camera, const struct rt_scene *scene,
               const struct frame_options *options, struct rt_error *err)
{
    *shot = (struct shot){.scene = scene, .options = options, .given = *camera};
    if (options->time.fps > 0) {
        shot->given.frame_rate = options->time.fps;
    }
    return timeline_init(&shot->timeline, options, scene, camera, err);
}

void shot_release(struct shot *shot)
{
    rt_scene_release(&shot->opening);
}

static const struct rt_scene *subject_of(const struct shot *shot)
{
    return rt_scene_is_animated(shot->scene) ? &shot->opening : shot->scene;
}

static bool leaves_path(const struct shot *shot)
{
    return shot->options->view.orbit_count || shot->options->view.has_look_from;
}

static bool view_at(const struct shot *shot, double time_s, struct rt_camera *out, struct rt_error *err)
{
    *out = shot->given;
    if (leaves_path(shot)) {
        if (!timeline_place(&shot->timeline, shot->scene, 0, out, err)) {
            return false;
        }
        out->node_index = 0;
    }
    return timeline_place(&shot->timeline, shot->scene, time_s, out, err) &&
           override_camera(out, subject_of(shot), shot->options, err) && rt_camera_validate(out, err) &&
           rt_camera_attach_luts(out, shot->scene->lut_numbers, shot->scene->lut_number_count, err);
}

bool shot_prepare(struct shot *shot, const struct local_renderer *renderer, struct rt_error *err)
{
    const struct view_options *view = &shot->options->view;
    bool seeks_subject = leaves_path(shot) && !view->has_look_at;
    struct rt_moment start = {shot->timeline.playing, 0};
    if ((seeks_subject && rt_scene_is_animated(shot->scene) &&
         !rt_pose(&shot->opening, shot->scene, start, renderer->pool, err)) ||
        !view_at(shot, 0, &shot->camera, err)) {
        return false;
    }
    if (view->orbit_count) {
        shot->pivot = view_begin_orbit(&shot->camera, subject_of(shot), view);
    }
    return true;
}

bool shot_expose(struct shot *shot, const struct local_renderer *renderer, struct rt_error *err)
{
    const struct timeline *timeline = &shot->timeline;
    bool plays = timeline->playing != RT_PLAY_NOTHING;
    if (!(plays || timeline->is_numbered) || !exposure_follows_frame(&shot->camera)) {
        return true;
    }
    struct exposure brightest = {0};
    for (int step = 0; step < (plays ? EXPOSURE_READINGS_MAX : 1); step++) {
        struct rt_camera probe;
        if (!view_at(shot, timeline->length_s * step / (EXPOSURE_READINGS_MAX - 1), &probe, err)) {
            return false;
        }
        probe.node_index = 0;
        probe.shutter_s = 0;
        if (!exposure_meter(&brightest, &probe, shot->scene, renderer, err)) {
            return false;
        }
    }
    exposure_fix(&brightest, &shot->camera);
    return true;
}

bool shot_frame(const struct shot *shot, uint32_t number, struct rt_camera *out, struct rt_error *err)
{
    const struct timeline *timeline = &shot->timeline;
    double time_s = timeline_time_s(timeline, number);
    *out = shot->camera;
    bool moves = shot->given.node_index && !leaves_path(shot);
    if (!(moves ? view_at(shot, time_s, out, err) : timeline_place(timeline, shot->scene, time_s, out, err))) {
        return false;
    }
    memcpy(out->outputs, shot->camera.outputs, sizeof out->outputs);
    out->number = number;
    out->frame_rate = timeline->is_numbered ? (float)timeline->fps : out->frame_rate;
    uint32_t step_count = shot->options->view.orbit_count;
    if (step_count) {
        view_orbit(out, shot->pivot, 360.0 * (number - 1) / step_count,
                   360.0 * timeline->shutter_s * timeline->fps / step_count);
    }
    timeline_settle(shot->scene, out);
    return true;
}
