/* rtctl/frames/view.h: the flags that size, move and turn a camera. */
#pragma once

#include "common/scene/scene.h"
#include "rtctl/frames/options.h"

/* Resets the region to the whole frame. With keep_proportions, a new resolution widens the view instead of
 * stretching it. */
bool view_override(struct rt_camera *camera, const struct rt_scene *scene, const struct view_options *options,
                   bool keep_proportions, struct rt_error *err);
/* A pixel's width over its height, in the scene. */
double view_pixel_aspect(const struct rt_camera *camera);
/* Carries the camera round the line through the pivot along its up axis, counter-clockwise seen from above. */
void view_orbit(struct rt_camera *camera, struct rt_vec3 pivot, double degrees);
