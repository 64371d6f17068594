/* worker/render/kernel/integrator/batch.h: follows some samples of some pixels from the camera to their last ray. */
#pragma once

#include "common/scene/tile.h"
#include "worker/render/kernel/integrator/camera.h"
#include "worker/render/kernel/integrator/group.h"
#include "worker/render/kernel/integrator/queue.h"

/* Those of all channels, in a tile's order. */
enum plane {
    PLANE_COLOR = 0,
    PLANE_ALPHA = 3,
    PLANE_DEPTH,
    PLANE_NORMAL,
    PLANE_ALBEDO = PLANE_NORMAL + 3,
    PLANE_ID = PLANE_ALBEDO + 3,
    PLANE_COUNT,
};

/* Slot s is path s % paths_per_pixel of pixel s / paths_per_pixel, with `splitting` paths to a sample. */
struct batch_plan {
    const int32_t *pixels; /* y << 16 | x, with a packet's slack after the last */
    uint32_t pixel_count, paths_per_pixel;
    uint32_t first_sample;
};

struct batch {
    struct camera_rig rig;
    uint32_t channels;
    float planes[PLANE_COUNT][BATCH_SAMPLES + 16]; /* by slot; all but colour are set only if a channel needs them */
    struct group group;
    struct queue queue;
};

#define batch_render ISA_NAME(batch_render)

/* Fills the planes, unless group.cancelled comes back set. */
void batch_render(struct batch *batch, const struct batch_plan *plan);
