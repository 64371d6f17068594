/* common/film/measure.h: figures of a whole frame, which do not depend on the pool's size. */
#pragma once

#include "common/base/pool.h"
#include "common/film/banded.h"

/* Both are luminances in the scene's own units. */
struct rt_brightness {
    float log_average;
    float white; /* burn_percent of the pixels are brighter */
};

struct rt_depth_range {
    float nearest, farthest;
};

/* Where the frame has alpha, only what it covers counts: an empty background would otherwise pass for black.
 * It goes through the frame four times. */
struct rt_brightness rt_measure_brightness(const struct rt_banded *frame, float burn_percent, struct rt_pool *pool);
/* Over the pixels that hit something. */
struct rt_depth_range rt_measure_depth(const struct rt_banded *frame);
