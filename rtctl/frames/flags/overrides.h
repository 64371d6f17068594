/* rtctl/frames/flags/overrides.h: the flags, applied to a scene and to one of its cameras. */
#pragma once

#include "common/scene/scene.h"
#include "rtctl/frames/flags/options.h"

/* Gives --lut to every file as its look, which override_camera then moves if the table takes light. */
bool override_scene(struct rt_scene *scene, const struct frame_options *options, struct setting setting,
                    struct rt_error *err);
/* Whether --camera leaves this one. */
bool override_picks_camera(const struct rt_camera *camera, const struct frame_options *options);
/* All but the orbit and the names. */
bool override_camera(struct rt_camera *camera, const struct rt_scene *scene, const struct frame_options *options,
                     struct rt_error *err);
