/* rtctl/frames/cameras.h: one scene's way from its own cameras to frames, for rtctl/frames/source.h. */
#pragma once

#include "rtctl/frames/source.h"

/* Replaces the scene's cameras. Only the first time claims names, warns and looks at what exists. */
bool cameras_make_frames(struct frame_source *source, const struct scene_file *file, bool first_time,
                         struct rt_scene *scene, struct rt_error *err);
/* For a --frames that picks none of these. */
bool cameras_fail_no_frame(const struct frame_options *options, size_t count, struct rt_error *err);
