/* rtctl/frames/flags/subject.h: what a camera is a picture of, for flags that move the camera round it. */
#pragma once

#include "common/scene/scene.h"

/* The centre of the scene's objects, less floors and walls: those that far outgrow the view, or reach above or below
 * the camera. Always in front of the camera. */
struct rt_vec3 subject_center(const struct rt_scene *scene, const struct rt_camera *camera);
/* Round each object, in the world; empty for a plane. The caller frees the array. */
struct rt_box *subject_boxes(const struct rt_scene *scene);
