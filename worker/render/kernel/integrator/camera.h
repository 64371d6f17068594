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
    bool needs_time;
};

static inline struct camera_rig camera_rig_of(const struct rt_camera *camera, bool scene_moves)
{
    const struct rt_view *view = &camera->view;
    return (struct camera_rig){
        .camera = camera,
        .x_step = (view->x_right - view->x_left) / (float)camera->width,
        .y_step = (view->y_top - view->y_bottom) / (float)camera->height,
        .needs_time = camera->sampling.shutter != RT_SHUTTER_STILL && (scene_moves || !rt_is_zero(view->motion)),
    };
}

#define camera_start_paths ISA_NAME(camera_start_paths)

/* Sets all but the slots. Directions are not of unit length yet. */
void camera_start_paths(const struct camera_rig *rig, const struct sample_packet *samples, struct path_packet *paths,
                        int packet_count);
