/* common/import/blend/blender.h: running the exporter in the user's Blender.
 *
 * That is the program which RTFARM_BLENDER names, or else `blender` on PATH. One whose name starts with "python" is a
 * Python that has the bpy module. */
#pragma once

#include "common/base/list.h"
#include "common/import/blend/scratch.h"

/* Passes on the exporter's progress. It has succeeded if it has written the report; otherwise the error quotes what
 * Blender printed last. Blender keeps its own temporary files in the folder, and ends if this process does. */
bool rt_blender_run(const struct rt_list *arguments, const struct rt_scratch *scratch, const char *report_path,
                    struct rt_error *err);
