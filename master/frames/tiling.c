#include "master/frames/tiling.h"

#include "common/base/memory.h"

#include <math.h>

enum {
    SIDE_MIN = 2,
    SIDE_MAX = 128,
    ROOT_DIVISOR = 600,
    PATH_SAMPLE_WEIGHT = 16, /* about what a path costs beside a Whitted sample */
    TILE_COUNT_MIN = 32,
    LATE_FRAME_TILE_COUNT = 8000,
    TILE_COUNT_MAX = 512 * 1024,
    TILE_BYTES_MAX = 48 << 20,
    COARSE_FRAME_SIDE = 320,
    COARSE_SHARE = 200,        /* the coarse pass takes at most one sample for this many of the frame */
    COARSE_WORK_MIN = 8 << 20, /* Whitted samples: some tenths of a second of one core */
};

#define LARGE_FARM_WORK 0x1p34

static double sample_count(const struct rt_camera *camera)
{
    return (double)camera->sampling.count * camera->region.width * camera->region.height;
}

static double work_of(const struct rt_camera *camera)
{
    return sample_count(camera) * (camera->transport.integrator == RT_INTEGRATOR_PATH ? PATH_SAMPLE_WEIGHT : 1);
}

/* Messages cost in proportion to the count, and the wait for the last tile in proportion to work over count. Their sum
 * is least where the count grows as the root of the work. A frame of core-hours gets more still: it is meant for a
 * large farm, all of which waits for that last tile. But it waits once a job, so later frames share that allowance. */
uint32_t tiling_choose_side(const struct rt_camera *camera, uint32_t frame_index)
{
    struct rt_rect region = camera->region;
    double wanted_count = sqrt(work_of(camera) / ROOT_DIVISOR) * (1 + work_of(camera) / LARGE_FARM_WORK);
    wanted_count = fmax(wanted_count / (frame_index + 1.0), fmin(wanted_count, LATE_FRAME_TILE_COUNT));
    uint32_t side = SIDE_MAX;
    while (side > SIDE_MIN && rt_tile_count(region, side / 2) <= TILE_COUNT_MAX &&
           rt_tile_count(region, side) < fmax(wanted_count, side > 16 ? TILE_COUNT_MIN : 0)) {
        side /= 2;
    }
    return side;
}

uint32_t tiling_fit_side(const struct rt_camera *camera, uint32_t side)
{
    uint32_t channels = rt_camera_channels(camera);
    while (rt_tile_value_count(rt_tile_rect(camera->region, side, 0), channels) * sizeof(float) > TILE_BYTES_MAX) {
        side /= 2;
    }
    return side;
}

static uint32_t scale_down(uint32_t value, uint32_t coarse_side, uint32_t side)
{
    return (uint32_t)((uint64_t)value * coarse_side / side);
}

static void shrink(struct rt_camera *camera, uint32_t factor)
{
    struct rt_rect region = camera->region;
    uint32_t width = (camera->width + factor - 1) / factor, height = (camera->height + factor - 1) / factor;
    uint32_t left = scale_down(region.x, width, camera->width), top = scale_down(region.y, height, camera->height);
    uint32_t right = scale_down(region.x + region.width - 1, width, camera->width) + 1;
    uint32_t bottom = scale_down(region.y + region.height - 1, height, camera->height) + 1;
    camera->width = width;
    camera->height = height;
    camera->region = (struct rt_rect){left, top, right - left, bottom - top};
}

bool tiling_coarse_camera(const struct rt_camera *camera, struct rt_camera *out)
{
    struct rt_rect region = camera->region;
    double affordable_count = sample_count(camera) / COARSE_SHARE;
    double factor_to_fit = (double)RT_MAX(region.width, region.height) / COARSE_FRAME_SIDE;
    double factor_to_afford = sqrt((double)region.width * region.height / affordable_count);
    *out = *camera;
    shrink(out, (uint32_t)ceil(fmax(factor_to_fit, factor_to_afford)));
    /* One path a pixel is too noisy to judge a shot by. */
    double wanted_count = camera->transport.integrator == RT_INTEGRATOR_PATH ? 4 : 1;
    out->sampling.count =
        (uint32_t)fmax(1, fmin(wanted_count, affordable_count / out->region.width / out->region.height));
    out->sampling.pattern = RT_PATTERN_JITTERED;
    out->sampling.grid_side = 0;
    out->sampling.noise_target = 0;
    return work_of(camera) >= COARSE_WORK_MIN;
}
