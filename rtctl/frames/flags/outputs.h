/* rtctl/frames/flags/outputs.h: the flags that choose a camera's files: their names, formats, passes and tone. */
#pragma once

#include "common/base/error.h"
#include "rtctl/frames/flags/options.h"

bool outputs_override(struct rt_camera *camera, const struct output_options *options, struct rt_error *err);
/* Replaces what all of the camera's file names start with: the first one's name, less its extension. */
bool outputs_rename(struct rt_camera *camera, const char *stem, struct rt_error *err);
/* Puts "_" and the suffix before each name's extension. */
bool outputs_add_suffix(struct rt_camera *camera, const char *suffix, struct rt_error *err);
/* How long the name is without its extension. */
int name_stem_length(const char *name);
