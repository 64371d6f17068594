/* common/export/export.h: any scene as native JSON, which reads back to the same picture.
 *
 * Large meshes and all images go into a folder beside the file: hall.json has hall_files/. Numbers are written in the
 * fewest digits that read back to the same bits. */
#pragma once

#include "common/scene/scene.h"

/* The scene is valid and has a camera. The JSON is written last, so it never names a file that is not there. */
bool rt_export(const struct rt_scene *scene, const char *path, struct rt_error *err);
