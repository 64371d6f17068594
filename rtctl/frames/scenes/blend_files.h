/* rtctl/frames/scenes/blend_files.h: a .blend file stands in a scene list once for each frame that the flags ask of it.
 */
#pragma once

#include "rtctl/frames/flags/options.h"
#include "rtctl/frames/scenes/scene_list.h"

/* Takes a list that has its numbers. Blender heeds the flags about time, so they are taken out of the options. */
bool blend_files_export(struct scene_list *list, struct frame_options *options, struct rt_error *err);
