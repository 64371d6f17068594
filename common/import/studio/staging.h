/* common/import/studio/staging.h: the camera and light that a model gets when it brings none. */
#pragma once

#include "common/scene/scene.h"

/* A path-traced camera with no name or output yet. The field of view is the vertical one. */
bool stage_camera(struct rt_camera *out, struct rt_vec3 position, struct rt_vec3 gaze, struct rt_vec3 up,
                  float fov_degrees, double aspect, struct rt_error *err);

/* studio.c: an environment of soft lamps, set round a subject that the view looks at. Its upright must be unit. */
void studio_add_light(struct rt_scene *scene, const struct rt_view *view, struct rt_vec3 upright);
/* studio.c: whether the model holds lights, or glowing surfaces that are meant as lamps. */
bool studio_is_lit(const struct rt_scene *scene);
/* studio.c: the stops that bring the model's own lights into range; 0 unless they are far from it. */
float studio_exposure(const struct rt_scene *scene);
