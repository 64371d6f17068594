/* worker/render/scouting.h: sends a few paths ahead of a frame, to learn its guide. */
#pragma once

#include "worker/render/renderer.h"

/* Leaves the camera's guide in scene->guide, where it stays for the next call. False if cancelled. */
bool scouting_prepare(struct render_scene *scene, const struct rt_camera *camera, struct render_control *control);
