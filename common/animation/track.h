/* common/animation/track.h: the value of a track at a time, by glTF's rules of interpolation. */
#pragma once

#include "common/scene/animation.h"

/* The last key at or before the time, or the first key. */
uint32_t rt_track_key_at(const struct rt_animation *animation, const struct rt_track *track, double time_s);
/* Whether it keeps its value for as long as a shutter is open. */
bool rt_track_is_held(const struct rt_track *track);
/* Fills as many values as the target's field has. They are finite, but may lie outside its range. */
void rt_track_sample(const struct rt_animation *animation, const struct rt_track *track, double time_s,
                     double out[RT_TARGET_WIDTH_MAX]);
