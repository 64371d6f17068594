#include "rtctl/frames/timeline.h"

#include "common/animation/clips.h"
#include "common/animation/pose.h"

#include <string.h>

/* Files hold times as floats, so a clip may end a hair before its last frame. */
static const double FRAME_SLACK = 1e-2;

static bool is_asked_to_run(const struct time_options *options, const struct rt_camera *camera)
{
    return !options->has_time && (options->animate || options->animate_if_possible || camera->range.count);
}

static bool is_asked_to_play(const struct time_options *options, const struct rt_camera *camera)
{
    return options->has_time || options->clip || (options->shutter > 0 && !options->orbits) ||
           camera->playing != RT_PLAY_NOTHING || is_asked_to_run(options, camera);
}

bool timeline_moves_scene(const struct time_options *options, const struct rt_scene *scene)
{
    bool is_asked = is_asked_to_play(options, &(struct rt_camera){0});
    for (uint32_t index = 0; index < scene->camera_count; index++) {
        is_asked = is_asked || is_asked_to_play(options, &scene->cameras[index]);
    }
    return is_asked && scene->animation.clip_count;
}

static double fps_of(const struct time_options *options, const struct rt_camera *camera)
{
    return options->fps > 0 ? options->fps : camera->frame_rate > 0 ? camera->frame_rate : RT_FRAME_RATE_USUAL;
}

/* A loop's last frame would be its first again. */
static double clip_frame_count(const struct timeline *timeline)
{
    double length = timeline->length_s * timeline->fps;
    return timeline->loops ? fmax(ceil(length - FRAME_SLACK), 1) : floor(length + FRAME_SLACK) + 1;
}

static bool choose_range(struct timeline *timeline, const struct frame_options *options, struct rt_frame_range range,
                         struct rt_error *err)
{
    timeline->first = timeline->number_at_zero = 1;
    double count = clip_frame_count(timeline);
    if (options->view.orbit_count) {
        count = options->view.orbit_count;
    } else if (range.count) {
        timeline->first = range.first;
        timeline->number_at_zero = range.number_at_zero;
        count = range.count;
    } else if (timeline->loops) {
        count = fmax(count, (double)selection_last_named(options->frames));
    }
    if (count > RT_FRAME_NUMBER_MAX) {
        return rt_fail(err, RT_LIMIT, "%.0f frames are over the limit of %d", count, RT_FRAME_NUMBER_MAX);
    }
    timeline->last = timeline->first + (uint32_t)count - 1;
    return true;
}

bool timeline_init(struct timeline *out, const struct frame_options *options, const struct rt_scene *scene,
                   const struct rt_camera *camera, struct rt_error *err)
{
    const struct time_options *time = &options->time;
    bool has_clips = scene->animation.clip_count > 0;
    *out = (struct timeline){.playing = has_clips ? camera->playing : RT_PLAY_NOTHING,
                             .runs = is_asked_to_run(time, camera) && (has_clips || camera->range.count),
                             .loops = time->loops,
                             .fps = fps_of(time, camera),
                             .time_s = time->has_time ? time->time_s : camera->time_s};
    out->shutter_s = time->has_shutter ? time->shutter / out->fps : camera->shutter_s;
    out->is_numbered = out->runs || options->view.orbit_count;
    bool chooses = time->clip || (has_clips && out->playing == RT_PLAY_NOTHING && is_asked_to_play(time, camera));
    if (chooses && !rt_clips_choose(scene, time->clip, &out->playing, err)) {
        return false;
    }
    if (time->animate && !out->is_numbered) {
        return rt_fail(err, RT_INVALID, "it has no animation to play; --orbit N makes a turntable of a still");
    }
    out->length_s = rt_clips_length_s(scene, out->playing);
    return !out->is_numbered || choose_range(out, options, camera->range, err);
}

double timeline_time_s(const struct timeline *timeline, uint32_t number)
{
    double frames = (double)number - timeline->number_at_zero, length = timeline->length_s * timeline->fps;
    if (timeline->loops && length > 0) {
        frames -= floor((frames + FRAME_SLACK) / length) * length;
        frames = fabs(frames - round(frames)) < FRAME_SLACK ? round(frames) + 0.0 : frames;
    }
    return timeline->runs ? frames / timeline->fps : timeline->time_s;
}

bool timeline_shows_camera(const struct time_options *options, const struct rt_camera *camera)
{
    struct rt_frame_range range = camera->range;
    double number = floor(options->time_s * fps_of(options, camera) + FRAME_SLACK) + range.number_at_zero;
    return !options->has_time || !range.count || (number >= range.first && number - range.first < range.count);
}

/* As a worker does it. */
static bool aim(const struct rt_scene *scene, struct rt_camera *camera, struct rt_error *err)
{
    uint32_t node_index = camera->node_index;
    if (!node_index) {
        return true;
    }
    struct rt_posture posture;
    rt_posture_init(&posture, scene, (struct rt_moment){camera->playing, camera->time_s});
    bool ok = rt_posture_aim(&posture, camera, err) || rt_wrap(err, "at %g s", camera->time_s);
    rt_posture_release(&posture);
    camera->node_index = node_index;
    return ok;
}

bool timeline_place(const struct timeline *timeline, const struct rt_scene *scene, double time_s,
                    struct rt_camera *camera, struct rt_error *err)
{
    bool plays = timeline->playing != RT_PLAY_NOTHING;
    camera->playing = timeline->playing;
    camera->time_s = plays ? (float)time_s : 0;
    /* A pose that stands still from one frame of an orbit to the next does not move within a frame either. */
    bool is_frozen = timeline->is_numbered && !timeline->runs;
    camera->shutter_s = plays && !is_frozen ? (float)timeline->shutter_s : 0;
    camera->range = (struct rt_frame_range){0};
    return aim(scene, camera, err);
}

static bool same_bytes(const void *a, const void *b, size_t size)
{
    return memcmp(a, b, size) == 0;
}

void timeline_settle(const struct rt_scene *scene, struct rt_camera *frame)
{
    struct rt_camera aimed = *frame;
    struct rt_error unused;
    bool follows =
        frame->shutter_s > 0 && aim(scene, &aimed, &unused) && same_bytes(&aimed.view, &frame->view, sizeof aimed.view);
    frame->node_index = follows ? frame->node_index : 0;
}
