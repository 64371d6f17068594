/* common/scene/validate_animation.h: the rules that validate.c applies to the tables of animation.
 *
 * Each takes a record whose fields are in range. Rows that many records may share, such as a track's times or a skin's
 * weights, are not checked against each of them, which would take quadratic time: posing is safe whatever they hold. */
#pragma once

#include "common/scene/scene.h"

bool rt_node_validate(const struct rt_scene *scene, uint32_t index, struct rt_error *err);
bool rt_deformer_validate(const struct rt_scene *scene, uint32_t index, struct rt_error *err);
bool rt_morph_validate(const struct rt_scene *scene, uint32_t index, struct rt_error *err);
bool rt_formula_validate(const struct rt_scene *scene, uint32_t index, struct rt_error *err);
bool rt_clip_validate(const struct rt_scene *scene, uint32_t index, struct rt_error *err);
bool rt_track_validate(const struct rt_scene *scene, uint32_t index, struct rt_error *err);
/* After all the tables: that deformers fit their meshes, and that one pose stays within the limits. */
bool rt_deformed_objects_validate(const struct rt_scene *scene, struct rt_error *err);
