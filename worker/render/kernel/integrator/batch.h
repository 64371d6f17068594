/* worker/render/kernel/integrator/batch.h: follows some samples of some pixels from the camera to their last ray. */
#pragma once

#include "common/scene/tile.h"
#include "worker/render/kernel/integrator/camera.h"
#include "worker/render/kernel/integrator/group.h"
#include "worker/render/kernel/integrator/queue.h"

/* What is known of each sample. */
enum plane {
    PLANE_COLOR = 0,
    PLANE_COVER = 3, /* 1 if it meets a surface that is no holdout */
    PLANE_DEPTH,
    PLANE_NORMAL,
    PLANE_ALBEDO = PLANE_NORMAL + 3,
    PLANE_ID = PLANE_ALBEDO + 3, /* up to here, in a tile's order */
    PLANE_GUIDE_ALBEDO,
    PLANE_GUIDE_NORMAL = PLANE_GUIDE_ALBEDO + 3,
    PLANE_LIGHT = PLANE_GUIDE_NORMAL + 3, /* three for each enum light_pass */
    /* 1 if it meets a shadow catcher. Then its colour is black, and these stand in for it: */
    PLANE_CAUGHT = PLANE_LIGHT + 3 * LIGHT_PASS_COUNT,
    PLANE_SHADOWED,                        /* the catcher's light */
    PLANE_UNSHADOWED = PLANE_SHADOWED + 3, /* the same in the bare scene */
    PLANE_BEHIND = PLANE_UNSHADOWED + 3,   /* the background */
    PLANE_COUNT = PLANE_BEHIND + 3,
};

#define FOR_EACH_PLANE(plane, bits)                                                                                    \
    for (uint64_t plane##_rest = (bits), (plane);                                                                      \
         plane##_rest && ((plane) = (uint64_t)__builtin_ctzll(plane##_rest), 1); plane##_rest &= plane##_rest - 1)

static inline uint64_t plane_bits(enum plane first, int count)
{
    return ((UINT64_C(1) << count) - 1) << first;
}

/* Slot s is path s % paths_per_pixel of pixel s / paths_per_pixel, with `splitting` paths to a sample. */
struct batch_plan {
    const int32_t *pixels; /* y << 16 | x, with a packet's slack after the last */
    uint32_t pixel_count, paths_per_pixel;
    uint32_t first_sample;
    bool counts_on; /* each pixel takes the sample after that of the one before */
};

struct batch {
    struct camera_rig rig;
    uint32_t channels;
    uint64_t used_planes;                        /* a bit for each that the channels and the scene need */
    float planes[PLANE_COUNT][BATCH_SLOTS + 16]; /* by slot */
    float diffuse_shares[3][BATCH_SLOTS + 16];   /* of each slot's first bounce */
    struct group group;
    struct queue queue;
};

#define batch_choose_planes ISA_NAME(batch_choose_planes)
#define batch_render ISA_NAME(batch_render)

void batch_choose_planes(struct batch *batch, const struct rules *rules, uint32_t channels);
/* Fills the planes in use, unless group.cancelled comes back set. */
void batch_render(struct batch *batch, const struct batch_plan *plan);

static inline bool batch_uses(const struct batch *batch, enum plane plane)
{
    return batch->used_planes >> plane & 1;
}
