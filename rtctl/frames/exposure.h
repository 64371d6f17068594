/* rtctl/frames/exposure.h: one exposure for all frames of a clip, orbit or sequence, so that it does not flicker. */
#pragma once

#include "rtctl/local/renderer.h"

/* The brightest of so many frames sets the exposure, so that a fade from or to black stays a fade. */
enum { EXPOSURE_READINGS_MAX = 5 };

/* For each output of a camera. A log average of 0 is no reading. */
struct exposure {
    float log_averages[RT_OUTPUTS_MAX], whites[RT_OUTPUTS_MAX];
};

/* Whether any of the camera's colour files is scaled by what its own frame holds. */
bool exposure_follows_frame(const struct rt_camera *camera);
/* Measures a small render of the camera's whole frame, and keeps what is brighter than the readings so far. The scene
 * that the renderer has loaded stays so. */
bool exposure_meter(struct exposure *brightest, const struct rt_camera *camera, const struct rt_scene *scene,
                    const struct local_renderer *renderer, struct rt_error *err);
void exposure_fix(const struct exposure *exposure, struct rt_camera *camera);
