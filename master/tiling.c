#include "master/tiling.h"

#include "common/base/memory.h"

#include <math.h>

enum {
    SIDE_MIN = 4,
    SIDE_MAX = 128,
    ROOT_DIVISOR = 600,
    PATH_SAMPLE_WEIGHT = 16, /* about what a path costs beside a Whitted sample */
    TILE_COUNT_MIN = 32,
    TILE_COUNT_MAX = 256 * 1024,
    COARSE_FRAME_SIDE = 320,
    COARSE_SHARE = 200, /* the coarse pass takes at most one sample for this many of the frame */
    COARSE_FRAME_SAMPLES_MIN = 8 << 20,
};

/* Messages cost in proportion to the count, and the wait for the last tile in proportion to work over count. Their sum
 * is least where the count grows as the root of the work. */
uint32_t tiling_choose_side(const struct rt_camera *camera)
{
    struct rt_rect region = camera->region;
    double weight = camera->transport.integrator == RT_INTEGRATOR_PATH ? PATH_SAMPLE_WEIGHT : 1;
    double wanted_count = sqrt(weight * camera->sampling.count * region.width * region.height / ROOT_DIVISOR);
    uint32_t side = SIDE_MAX;
    while (side > SIDE_MIN && rt_tile_count(region, side / 2) <= TILE_COUNT_MAX &&
           rt_tile_count(region, side) < fmax(wanted_count, side > 16 ? TILE_COUNT_MIN : 0)) {
        side /= 2;
    }
    return side;
}

static uint32_t scale_down(uint32_t value, uint32_t coarse_side, uint32_t side)
{
    return (uint32_t)((uint64_t)value * coarse_side / side);
}

bool tiling_coarse_camera(const struct rt_camera *camera, struct rt_camera *out)
{
    struct rt_rect region = camera->region;
    uint32_t factor = (RT_MAX(region.width, region.height) + COARSE_FRAME_SIDE - 1) / COARSE_FRAME_SIDE;
    *out = *camera;
    out->width = (camera->width + factor - 1) / factor;
    out->height = (camera->height + factor - 1) / factor;
    out->region.x = scale_down(region.x, out->width, camera->width);
    out->region.y = scale_down(region.y, out->height, camera->height);
    out->region.width = scale_down(region.x + region.width - 1, out->width, camera->width) + 1 - out->region.x;
    out->region.height = scale_down(region.y + region.height - 1, out->height, camera->height) + 1 - out->region.y;

    uint64_t frame_samples = (uint64_t)region.width * region.height * camera->sampling.count;
    uint64_t affordable_count = frame_samples / COARSE_SHARE / ((uint64_t)out->region.width * out->region.height);
    /* One path a pixel is too noisy to judge a shot by. */
    uint32_t wanted_count = camera->transport.integrator == RT_INTEGRATOR_PATH ? 4 : 1;
    out->sampling.count = (uint32_t)RT_MIN(affordable_count, wanted_count);
    out->sampling.pattern = RT_PATTERN_JITTERED;
    out->sampling.grid_side = 0;
    out->sampling.noise_target = 0;
    return affordable_count > 0 && frame_samples >= COARSE_FRAME_SAMPLES_MIN;
}
