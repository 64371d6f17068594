/* rtctl/estimate.h: what a frame will cost, from tracing a scattered part of it for a moment. */
#pragma once

#include "rtctl/tracer.h"

struct estimate {
    double build_s, frame_s; /* on the tracer's threads */
    double ray_count;
    size_t tracing_bytes; /* this process's peak, before any film */
};

struct estimate estimate_frame(struct tracer *tracer, const struct rt_scene *scene, const struct rt_camera *frame);
