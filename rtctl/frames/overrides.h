/* rtctl/frames/overrides.h: the flags, applied to a scene and to one of its cameras. */
#pragma once

#include "common/scene/scene.h"
#include "rtctl/frames/options.h"

void override_scene(struct rt_scene *scene, const struct frame_options *options);
/* Whether --camera leaves this one. */
bool override_picks_camera(const struct rt_camera *camera, const struct frame_options *options);
/* All but the orbit and the names. */
bool override_camera(struct rt_camera *camera, const struct rt_scene *scene, const struct frame_options *options,
                     struct rt_error *err);
