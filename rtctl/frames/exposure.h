/* rtctl/frames/exposure.h: one exposure for all frames of an orbit or a sequence, so that it does not flicker. */
#pragma once

#include "rtctl/local/renderer.h"

/* Whether this colour file, or any of the camera's, is scaled by what its own frame holds. */
bool exposure_follows_output(const struct rt_output *output);
bool exposure_follows_frame(const struct rt_camera *camera);
/* Fixes such files' exposure to that of a small render of the camera's whole frame. The scene that the renderer has
 * loaded stays so. */
void exposure_fix(struct rt_camera *camera, const struct rt_scene *scene, const struct local_renderer *renderer);
