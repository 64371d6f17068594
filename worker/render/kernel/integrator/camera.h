/* worker/render/kernel/integrator/camera.h: the first ray of a sample. */
#pragma once

#include "common/scene/camera.h"
#include "worker/render/kernel/path/path.h"

/* Which samples of which pixels. */
struct sample_packet {
    vint x, y;
    vint number; /* in the pixel; with splitting, several paths share it */
    vint path_number;
};

struct camera_rig {
    const struct rt_camera *camera;
    float x_step, y_step; /* a pixel's size at distance 1 */
    float footprint;      /* a sample's share of that, so that textures sharpen as the picture converges */
    bool needs_time;
};

static inline struct camera_rig camera_rig_of(const struct rt_camera *camera, bool scene_moves)
{
    const struct rt_view *view = &camera->view;
    float x_step = (view->x_right - view->x_left) / (float)camera->width;
    float y_step = (view->y_top - view->y_bottom) / (float)camera->height;
    return (struct camera_rig){
        .camera = camera,
        .x_step = x_step,
        .y_step = y_step,
        .footprint = fminf(fabsf(x_step), fabsf(y_step)) / sqrtf((float)camera->sampling.count),
        .needs_time = camera->sampling.shutter != RT_SHUTTER_STILL && (scene_moves || !rt_is_zero(view->motion)),
    };
}

/* How far a camera ray goes from its origin, which lies on the near plane. */
LANE_INLINE vfloat camera_reach(const struct rt_view *view, struct vvec3 unit_direction)
{
    if (view->clip_far > 0) {
        return (view->clip_far - view->clip_near) / v3_dot(unit_direction, v3_splat(view->forward));
    }
    return vsplat(INFINITY);
}

#define camera_start_paths ISA_NAME(camera_start_paths)

/* Sets all but the slots. Directions are not of unit length yet. */
void camera_start_paths(const struct camera_rig *rig, const struct sample_packet *samples, struct path_packet *paths,
                        int packet_count);
