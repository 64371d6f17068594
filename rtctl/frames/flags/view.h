/* rtctl/frames/flags/view.h: the flags that size, move and turn a camera. */
#pragma once

#include "common/scene/scene.h"
#include "rtctl/frames/flags/options.h"

/* The same view in that many times as many pixels each way, with its region to match. */
void view_scale(struct rt_camera *camera, double factor);
/* A resolution of another aspect widens the view, and never stretches it. */
bool view_override(struct rt_camera *camera, const struct rt_scene *scene, const struct view_options *options,
                   struct rt_error *err);
/* The axis of the world that the camera takes for up. */
struct rt_vec3 view_world_upright(const struct rt_camera *camera);
/* Makes the up hint the world's nearest axis, unless --up has set it, and returns the pivot. */
struct rt_vec3 view_begin_orbit(struct rt_camera *camera, const struct rt_scene *scene,
                                const struct view_options *options);
/* Carries the camera round the line through the pivot along its up hint, counter-clockwise seen from above.
 * It goes on by shutter_degrees while the shutter is open. */
void view_orbit(struct rt_camera *camera, struct rt_vec3 pivot, double degrees, double shutter_degrees);
