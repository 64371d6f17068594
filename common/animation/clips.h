/* common/animation/clips.h: choosing which of a scene's clips play. */
#pragma once

#include "common/base/buffer.h"
#include "common/scene/scene.h"

/* The value for a camera's `playing`: RT_PLAY_DEFAULT for NULL, or else the clip of that name or, failing that, of
 * that number from 1. The error lists the choices. */
bool rt_clips_choose(const struct rt_scene *scene, const char *name, uint32_t *playing, struct rt_error *err);
/* A flag for each clip, which the caller frees. */
bool *rt_clips_playing(const struct rt_scene *scene, uint32_t playing);
/* Of the longest that plays. */
float rt_clips_length_s(const struct rt_scene *scene, uint32_t playing);
/* Appends, for example: "Walk" (0.708 s), "Run" (1.16 s). A clip with no name goes by its number. */
void rt_clips_describe(const struct rt_scene *scene, struct rt_buffer *out);
