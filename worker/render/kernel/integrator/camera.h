/* worker/render/kernel/integrator/camera.h: the first ray of a sample. */
#pragma once

#include "common/scene/camera.h"
#include "worker/render/kernel/entry.h"
#include "worker/render/kernel/path/path.h"
#include "worker/render/prepare/stage.h"
#include "worker/render/trace/flight.h"

/* Which samples of which pixels. */
struct sample_packet {
    vint x, y;
    vint number; /* in the pixel; with splitting, several paths share it */
    vint path_number;
};

struct camera_rig {
    const struct rt_camera *camera;
    const struct rt_pan *pan; /* or NULL */
    float x_step, y_step;     /* a pixel's size at distance 1 */
    float footprint;          /* a sample's share of that, so that textures sharpen as the picture converges */
    bool needs_time, needs_cone;
};

static inline struct camera_rig camera_rig_of(const struct rt_camera *camera, const struct stage *stage)
{
    const struct rt_view *view = &camera->view;
    float x_step = (view->x_right - view->x_left) / (float)camera->width;
    float y_step = (view->y_top - view->y_bottom) / (float)camera->height;
    /* Pixels that may stop early are filtered for a count between their least and their most. */
    float samples = (float)camera->sampling.count;
    samples = camera->sampling.noise_target > 0 ? fminf(sqrtf(samples * ADAPTIVE_SAMPLES_MIN), samples) : samples;
    return (struct camera_rig){
        .camera = camera,
        .pan = stage->pan,
        .x_step = x_step,
        .y_step = y_step,
        .footprint = fminf(fabsf(x_step), fabsf(y_step)) / sqrtf(samples),
        .needs_cone = stage->texturing.has_levels,
        .needs_time = stage->pan || rt_scene_is_swept(stage->scene) ||
                      (camera->sampling.shutter != RT_SHUTTER_STILL && (stage->moves || !rt_is_zero(view->motion))),
    };
}

/* One float of the view, given by its place in the first key. */
LANE_INLINE vfloat pan_value(const float *first, struct instant instant)
{
    enum { VIEW_WORDS = sizeof(struct rt_view) / sizeof(float) };
    vint at = instant.key * VIEW_WORDS;
    return BETWEEN(vgather(first, at), vgather(first, at + VIEW_WORDS), instant.share);
}

LANE_INLINE struct vvec3 pan_vector(const struct rt_vec3 *first, struct instant instant)
{
    return (struct vvec3){pan_value(&first->x, instant), pan_value(&first->y, instant), pan_value(&first->z, instant)};
}

/* The pan may be NULL. */
LANE_INLINE struct vvec3 camera_gaze(const struct rt_view *view, const struct rt_pan *pan, vfloat time)
{
    return pan ? v3_unit(pan_vector(&pan->keys->forward, instant_of(time, pan->step_count))) : v3_splat(view->forward);
}

/* How far a camera ray goes from its origin, which lies on the near plane. Its direction is unit. */
LANE_INLINE vfloat camera_reach(const struct rt_view *view, const struct rt_pan *pan, const struct path_packet *paths)
{
    if (view->clip_far > 0) {
        return (view->clip_far - view->clip_near) / v3_dot(paths->direction, camera_gaze(view, pan, paths->time));
    }
    return vsplat(INFINITY);
}

#define camera_start_paths ISA_NAME(camera_start_paths)

/* Sets all but the slots. Directions are not of unit length yet. */
void camera_start_paths(const struct camera_rig *rig, const struct sample_packet *samples, struct path_packet *paths,
                        int packet_count);
