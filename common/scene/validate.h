/* common/scene/validate.h: what the renderer and the film may assume.
 *
 * What passes has every index and enum in range, every number finite, every transform invertible, every name a plain
 * file name, and is within common/scene/limits.h. All that comes from a file or a socket goes through here. */
#pragma once

#include "common/scene/records.h"

bool rt_mesh_validate(const struct rt_mesh *mesh, struct rt_error *err);
bool rt_image_validate(const struct rt_image *image, struct rt_error *err);
bool rt_view_validate(const struct rt_view *view, struct rt_error *err);
bool rt_table_validate(const struct rt_scene *scene, enum rt_table table, struct rt_error *err);
bool rt_camera_validate(const struct rt_camera *camera, struct rt_error *err);
/* All but the cameras, which a model lacks outputs for until it is staged. */
bool rt_tables_validate(const struct rt_scene *scene, struct rt_error *err);
/* Checks the records and cameras. Meshes and images are checked once each, where they are made. */
bool rt_scene_validate(const struct rt_scene *scene, struct rt_error *err);
