/* common/import/blend/header.h: the first bytes of a .blend file. */
#pragma once

#include "common/base/error.h"

/* Of the Blender that saved it: 402 for 4.2, or 0 for one from before 3.0 that is compressed. */
bool rt_blend_read_version(const char *path, unsigned *version, struct rt_error *err);
