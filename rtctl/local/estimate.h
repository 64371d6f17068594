/* rtctl/local/estimate.h: what a frame will cost, from tracing a scattered part of it for a moment. */
#pragma once

#include "rtctl/local/renderer.h"

struct estimate {
    double build_s, frame_s; /* on the renderer's threads */
    double ray_count;
    size_t tracing_bytes; /* this process's peak, before any film */
};

bool estimate_frame(struct estimate *out, struct local_renderer *renderer, const struct rt_scene *scene,
                    const struct rt_camera *frame, struct rt_error *err);
