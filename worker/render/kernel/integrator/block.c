/* worker/render/kernel/integrator/block.c: turns a block's samples into its pixels.
 *
 * Pixels take their samples in passes whose length depends on the camera alone. A pass is summed in sample order and
 * added to the pixel's total, and a pixel may stop only between passes. So memory does not grow with the samples,
 * and no sum depends on what else is in the block. */
#include "worker/render/kernel/entry.h"

#include "common/base/memory.h"
#include "worker/render/kernel/integrator/batch.h"
#include "worker/render/kernel/integrator/integrator.h"
#include "worker/render/kernel/surface/coverage.h"

enum { BLOCK_PIXELS = BLOCK_SIDE_MAX * BLOCK_SIDE_MAX, PASS_PATHS = 64, ADAPTIVE_SAMPLES_MIN = 32 };

struct pixel_total {
    double planes[PLANE_COUNT];
    double brightness_squares;
};

struct scratch {
    /* The pixels that still take samples, as y << 16 | x, and the place of each in `totals`. */
    int32_t pixels[BLOCK_PIXELS + 2 * LANES];
    uint16_t total_indices[BLOCK_PIXELS];
    uint32_t pixel_count;
    /* Places in a block of the last size used, in the order of tracing. */
    int32_t order[BLOCK_PIXELS + 2 * LANES];
    uint32_t order_width, order_height;
    struct pixel_total totals[BLOCK_PIXELS];
    struct batch batch;
};

static void init_scratch(void *memory)
{
    struct scratch *scratch = memory;
    scratch->order_width = scratch->order_height = 0;
    memset(scratch->order, 0, sizeof scratch->order);
    memset(&scratch->batch.group, 0, sizeof scratch->batch.group);
    queue_clear(&scratch->batch.queue);
}

/* Squares of 8 pixels a side make groups, and each is walked so that any packet is a compact patch of it. */
static void order_pixels(struct scratch *scratch, uint32_t width, uint32_t height)
{
    uint32_t count = 0;
    for (uint32_t top = 0; top < height; top += 8) {
        for (uint32_t left = 0; left < width; left += 8) {
            for (uint32_t step = 0; step < 64; step++) {
                uint32_t x = left + (step & 3) + (step >> 2 & 4), y = top + (step >> 2 & 3) + (step >> 3 & 4);
                if (x < width && y < height) {
                    scratch->order[count++] = (int32_t)(y << 16 | x);
                }
            }
        }
    }
    scratch->order_width = width;
    scratch->order_height = height;
}

static void list_pixels(struct scratch *scratch, struct rt_rect rect)
{
    if (rect.width != scratch->order_width || rect.height != scratch->order_height) {
        order_pixels(scratch, rect.width, rect.height);
    }
    scratch->pixel_count = rect.width * rect.height;
    for (uint32_t index = 0; index < scratch->pixel_count + LANES; index += LANES) {
        vstore(&scratch->pixels[index], (vfloat)((vuint)vload(&scratch->order[index]) + (rect.y << 16 | rect.x)));
    }
}

/* Averages the paths of each sample, so that slot s holds sample s. */
static void merge_split_paths(struct batch *batch, uint32_t sample_count, uint32_t splitting)
{
    int plane_count = batch->channels == 1U << RT_CHANNEL_COLOR ? PLANE_ALPHA : PLANE_COUNT;
    for (int plane = 0; plane < plane_count; plane++) {
        float *values = batch->planes[plane];
        uint32_t merged = plane < PLANE_ALPHA ? splitting : 1;
        for (uint32_t sample = 0; sample < sample_count; sample++) {
            float sum = 0;
            for (uint32_t path = 0; path < merged; path++) {
                sum += values[sample * splitting + path];
            }
            values[sample] = sum / (float)merged;
        }
    }
}

/* Applies the camera's cap. What is then not a sane number counts as 0, so that no pixel is NaN or infinite. */
static void tame_samples(struct batch *batch, uint32_t sample_count)
{
    float value_max = batch->rig.camera->sampling.value_max;
    int plane_count = batch->channels == 1U << RT_CHANNEL_COLOR ? PLANE_ALPHA : PLANE_ID;
    for (int plane = 0; plane < plane_count; plane++) {
        vfloat cap = vsplat(plane < PLANE_ALPHA && value_max > 0 ? value_max : INFINITY);
        for (uint32_t slot = 0; slot < sample_count; slot += LANES) {
            vfloat value = vmin(cap, vload(&batch->planes[plane][slot]));
            /* Adding 0 turns -0 into 0, whichever way a lane came to it. */
            vstore(&batch->planes[plane][slot], vonly(vlt(vabs(value), vsplat(1e30F)), value) + 0.0F);
        }
    }
}

static void render_samples(struct batch *batch, const int32_t *pixels, uint32_t pixel_count, uint32_t first_sample,
                           uint32_t sample_count)
{
    uint32_t splitting = batch->rig.camera->transport.splitting;
    batch_render(batch, &(struct batch_plan){pixels, pixel_count, sample_count * splitting, first_sample});
    if (batch->group.cancelled) {
        return;
    }
    if (splitting > 1) {
        merge_split_paths(batch, pixel_count * sample_count, splitting);
    }
    tame_samples(batch, pixel_count * sample_count);
}

static void add_pass(const struct batch *batch, uint32_t first_slot, uint32_t count, bool first_pass,
                     struct pixel_total *total)
{
    if (first_pass) {
        *total = (struct pixel_total){0};
    }
    const float *red = &batch->planes[PLANE_COLOR][first_slot], *green = &batch->planes[PLANE_COLOR + 1][first_slot],
                *blue = &batch->planes[PLANE_COLOR + 2][first_slot];
    /* In double, so that the mean of equal samples is that value, and truncating it to a byte loses no level. */
    double sums[3] = {0};
    for (uint32_t sample = 0; sample < count; sample++) {
        sums[0] += red[sample];
        sums[1] += green[sample];
        sums[2] += blue[sample];
    }
    for (int plane = 0; plane < 3; plane++) {
        total->planes[PLANE_COLOR + plane] += sums[plane];
    }
    for (uint32_t sample = 0; batch->rig.camera->sampling.noise_target > 0 && sample < count; sample++) {
        double brightness = (double)red[sample] + green[sample] + blue[sample];
        total->brightness_squares += brightness * brightness;
    }
    if (batch->channels == 1U << RT_CHANNEL_COLOR) {
        return;
    }
    for (int plane = PLANE_ALPHA; plane < PLANE_ID; plane++) {
        for (uint32_t sample = 0; sample < count; sample++) {
            total->planes[plane] += batch->planes[plane][first_slot + sample];
        }
    }
    if (first_pass) {
        total->planes[PLANE_ID] = batch->planes[PLANE_ID][first_slot];
    }
}

/* Whether the standard error of the pixel's brightness is under the target share of it. */
static bool is_settled(const struct pixel_total *total, uint32_t sample_count, float noise_target)
{
    const double *color = &total->planes[PLANE_COLOR];
    double mean = (color[0] + color[1] + color[2]) / sample_count, allowed = noise_target * mean;
    double variance = total->brightness_squares / sample_count - mean * mean;
    return noise_target > 0 && sample_count >= ADAPTIVE_SAMPLES_MIN &&
           variance <= allowed * allowed * (sample_count - 1);
}

/* The tile's plane for each of ours, or NULL. */
static void find_tile_planes(const struct rt_tile *tile, float **planes)
{
    int plane = 0;
    float *next = tile->values;
    for (enum rt_channel channel = 0; channel < RT_CHANNEL_COUNT; channel++) {
        bool present = tile->channels >> channel & 1;
        for (uint32_t part = 0; part < rt_channel_plane_count(channel); part++) {
            planes[plane++] = present ? next : NULL;
            next += present ? (size_t)tile->rect.width * tile->rect.height : 0;
        }
    }
}

static inline size_t place_in_tile(const struct rt_tile *tile, int32_t pixel)
{
    return (size_t)(((uint32_t)pixel >> 16) - tile->rect.y) * tile->rect.width + ((pixel & 0xffff) - tile->rect.x);
}

static void write_pixel(float *const *planes, size_t place, const struct pixel_total *total, uint32_t sample_count)
{
    for (int plane = 0; plane < PLANE_COUNT; plane++) {
        if (planes[plane]) {
            double count = plane == PLANE_ID ? 1 : plane == PLANE_DEPTH ? total->planes[PLANE_ALPHA] : sample_count;
            planes[plane][place] = count > 0 ? (float)(total->planes[plane] / count) : 0;
        }
    }
}

/* A lone sample is its pixel, so it needs no total. */
static void render_single_samples(struct scratch *scratch, const struct rt_tile *tile, float *const *planes)
{
    struct batch *batch = &scratch->batch;
    uint32_t batch_pixels = BATCH_SAMPLES / batch->rig.camera->transport.splitting;
    for (uint32_t first = 0; first < scratch->pixel_count; first += batch_pixels) {
        uint32_t count = RT_MIN(batch_pixels, scratch->pixel_count - first), places[BLOCK_PIXELS];
        render_samples(batch, &scratch->pixels[first], count, 0, 1);
        for (uint32_t index = 0; index < count; index++) {
            places[index] = (uint32_t)place_in_tile(tile, scratch->pixels[first + index]);
        }
        for (int plane = 0; plane < PLANE_COUNT; plane++) {
            float *out = planes[plane];
            for (uint32_t index = 0; out && index < count; index++) {
                out[places[index]] = batch->planes[plane][index];
            }
        }
    }
}

static void render_pass(struct scratch *scratch, uint32_t first_sample, uint32_t sample_count)
{
    struct batch *batch = &scratch->batch;
    uint32_t batch_pixels = BATCH_SAMPLES / (sample_count * batch->rig.camera->transport.splitting);
    for (uint32_t first = 0; first < scratch->pixel_count && !batch->group.cancelled; first += batch_pixels) {
        uint32_t count = RT_MIN(batch_pixels, scratch->pixel_count - first);
        render_samples(batch, &scratch->pixels[first], count, first_sample, sample_count);
        for (uint32_t index = 0; index < count; index++) {
            struct pixel_total *total = &scratch->totals[scratch->total_indices[first + index]];
            add_pass(batch, index * sample_count, sample_count, first_sample == 0, total);
        }
    }
}

static void render_passes(struct scratch *scratch, const struct rt_tile *tile, float *const *planes)
{
    const struct rt_camera *camera = scratch->batch.rig.camera;
    const struct rt_sampling *sampling = &camera->sampling;
    uint32_t pass_paths = sampling->noise_target > 0 ? ADAPTIVE_SAMPLES_MIN : PASS_PATHS;
    uint32_t pass_samples = RT_MAX(pass_paths / camera->transport.splitting, 1);
    for (uint32_t index = 0; index < scratch->pixel_count; index++) {
        scratch->total_indices[index] = (uint16_t)index;
    }
    for (uint32_t taken = 0; scratch->pixel_count;) {
        uint32_t sample_count = RT_MIN(pass_samples, sampling->count - taken), kept = 0;
        render_pass(scratch, taken, sample_count);
        if (scratch->batch.group.cancelled) {
            return;
        }
        taken += sample_count;
        for (uint32_t index = 0; index < scratch->pixel_count; index++) {
            const struct pixel_total *total = &scratch->totals[scratch->total_indices[index]];
            if (taken == sampling->count || is_settled(total, taken, sampling->noise_target)) {
                write_pixel(planes, place_in_tile(tile, scratch->pixels[index]), total, taken);
            } else {
                scratch->pixels[kept] = scratch->pixels[index];
                scratch->total_indices[kept++] = scratch->total_indices[index];
            }
        }
        scratch->pixel_count = kept;
    }
}

static bool render_block(void *memory, const struct block *block, uint64_t *ray_count)
{
    struct scratch *scratch = memory;
    struct batch *batch = &scratch->batch;
    struct rules rules = rules_of(block->stage, block->camera);
    batch->rig = camera_rig_of(block->camera, block->stage->moves);
    batch->channels = block->tile->channels;
    batch->group.rules = &rules;
    batch->group.control = block->control;
    batch->group.ray_count = 0;
    batch->group.cancelled = false;

    for (int packet = 0; packet < GROUP_PACKETS; packet++) {
        path_start_rest(&batch->group.paths[packet]);
    }

    float *planes[PLANE_COUNT];
    find_tile_planes(block->tile, planes);
    list_pixels(scratch, block->rect);
    if (block->camera->sampling.count == 1) {
        render_single_samples(scratch, block->tile, planes);
    } else {
        render_passes(scratch, block->tile, planes);
    }
    batch->group.rules = NULL;
    *ray_count += batch->group.ray_count;
    return !batch->group.cancelled;
}

const struct kernel ISA_NAME(kernel) = {
    .scratch_bytes = sizeof(struct scratch),
    .init_scratch = init_scratch,
    .render_block = render_block,
    .coverage_at = coverage_at_spot,
    .fill_albedos = albedos_fill,
};
