/* tests/bench/master/recording.h: what a real scene costs, measured on this machine for the simulator. */
#pragma once

#include "common/scene/scene.h"

enum { RECORDING_TILE_SIDE = 2 };

struct recording {
    struct rt_camera camera; /* the scene's first, at 1920x1080 and a few samples */
    double *tile_ms;         /* of each tile of that side, on one thread */
    double frame_ms, setup_ms, scene_bytes;
};

bool recording_make(struct recording *out, const char *scene_path, struct rt_error *err);
/* The same spread of costs over tiles of a multiple of that side, scaled to this sum. The caller frees it. */
float *recording_scale(const struct recording *recording, uint32_t tile_side, double frame_ms);
