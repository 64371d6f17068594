/* worker/render/kernel/integrator/totals.h: sums a pixel's samples, and makes its channels of the sums. */
#pragma once

#include "worker/render/kernel/integrator/batch.h"
#include "worker/render/kernel/integrator/tally.h"

/* Sums of the squares of samples, and of the means of runs of them times the runs' lengths. */
struct squares {
    double of_samples, of_runs;
};

struct pixel_total {
    struct squares brightness_squares, shadow_squares;
    uint32_t run_count;
    double planes[PLANE_COUNT]; /* only those in the batch's use */
};

/* Where a tile keeps each channel. */
struct tile_planes {
    float *first[RT_CHANNEL_COUNT]; /* NULL for one that it lacks */
    size_t plane_size;
};

#define total_add ISA_NAME(total_add)
#define total_is_settled ISA_NAME(total_is_settled)
#define total_write ISA_NAME(total_write)

/* Adds a pass of samples, which lie in the slots from first_slot on. */
void total_add(struct pixel_total *total, const struct batch *batch, uint32_t first_slot, uint32_t count,
               bool first_pass);
/* Whether the standard error of the pixel's brightness, and of a shadow that it catches, is under the target share. */
bool total_is_settled(const struct pixel_total *total, const struct batch *batch, uint32_t sample_count);
/* Writes all channels but the mattes. It spends the total. */
void total_write(struct pixel_total *total, const struct batch *batch, uint32_t sample_count,
                 const struct tile_planes *tile, size_t place);
