/* rtctl/frames/subject.h: what a camera is a picture of, for flags that move the camera round it. */
#pragma once

#include "common/scene/scene.h"

/* The centre of the scene's objects, less floors and rooms: those that reach above or below the camera along its up
 * axis. Always in front of the camera. */
struct rt_vec3 subject_center(const struct rt_scene *scene, const struct rt_camera *camera);
