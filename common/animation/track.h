/* common/animation/track.h: the value of a track at a time, by glTF's rules of interpolation. */
#pragma once

#include "common/scene/animation.h"

/* Fills as many values as the target's field has. They are finite, but may lie outside its range. */
void rt_track_sample(const struct rt_animation *animation, const struct rt_track *track, double time_s,
                     double out[RT_TARGET_WIDTH_MAX]);
