/* worker/render/kernel/integrator/block.c: turns a block's samples into its pixels.
 *
 * Pixels take their samples in passes whose length depends on the camera alone. A pass is summed in sample order and
 * added to the pixel's total, and a pixel may stop only between passes. So memory does not grow with the samples,
 * and no sum depends on what else is in the block. */
#include "worker/render/kernel/entry.h"

#include "common/base/memory.h"
#include "worker/render/kernel/guide/learn.h"
#include "worker/render/kernel/integrator/integrator.h"
#include "worker/render/kernel/integrator/totals.h"
#include "worker/render/kernel/surface/coverage.h"

enum { BLOCK_PIXELS = BLOCK_SIDE_MAX * BLOCK_SIDE_MAX, PASS_PATHS = 64 };

#define SANE_VALUE_MAX 1e30F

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
    struct tally tallies[BLOCK_PIXELS][RT_MATTE_KIND_COUNT]; /* beside the totals, for a tile with mattes */
    struct id_cache ids;
};

/* Squares of 8 pixels a side keep convoys narrow, and each is walked so that any packet is a compact patch of it. */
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
    FOR_EACH_PLANE(plane, batch->used_planes)
    {
        float *values = batch->planes[plane];
        uint32_t merged = plane == PLANE_ID ? 1 : splitting;
        for (uint32_t sample = 0; sample < sample_count; sample++) {
            float sum = 0;
            for (uint32_t path = 0; path < merged; path++) {
                sum += values[sample * splitting + path];
            }
            values[sample] = sum / (float)merged;
        }
    }
}

/* The light passes of a sample shrink as the cap will shrink its colour. */
static void cap_light_passes(struct batch *batch, uint32_t sample_count, float value_max)
{
    for (int plane = PLANE_LIGHT; plane < PLANE_LIGHT + 3 * LIGHT_PASS_COUNT; plane++) {
        const float *colors = batch->planes[PLANE_COLOR + (plane - PLANE_LIGHT) % 3];
        for (uint32_t slot = 0; slot < sample_count; slot += LANES) {
            vfloat color = vload(&colors[slot]);
            vfloat share = vselect(vgt(color, vsplat(value_max)), value_max / color, vsplat(1));
            vmask is_sane = vlt(vabs(color * share), vsplat(SANE_VALUE_MAX));
            vstore(&batch->planes[plane][slot], vonly(is_sane, vload(&batch->planes[plane][slot]) * share));
        }
    }
}

/* Applies the camera's cap. What is then not a sane number counts as 0, so that no pixel is NaN or infinite. */
static void tame_samples(struct batch *batch, uint32_t sample_count)
{
    const struct rt_sampling *sampling = &batch->rig.camera->sampling;
    float value_max = sampling->value_max > 0 ? sampling->value_max : INFINITY;
    if (batch_uses(batch, PLANE_LIGHT)) {
        cap_light_passes(batch, sample_count, value_max);
    }
    FOR_EACH_PLANE(plane, batch->used_planes)
    {
        vfloat cap = vsplat(plane < PLANE_COVER || plane >= PLANE_SHADOWED ? value_max : INFINITY);
        for (uint32_t slot = 0; slot < sample_count; slot += LANES) {
            vfloat value = vmin(cap, vload(&batch->planes[plane][slot]));
            /* Adding 0 turns -0 into 0, whichever way a lane came to it. */
            vstore(&batch->planes[plane][slot], vonly(vlt(vabs(value), vsplat(SANE_VALUE_MAX)), value) + 0.0F);
        }
    }
}

static void render_samples(struct batch *batch, const int32_t *pixels, uint32_t pixel_count, uint32_t first_sample,
                           uint32_t sample_count)
{
    uint32_t splitting = batch->rig.camera->transport.splitting;
    batch_render(batch, &(struct batch_plan){pixels, pixel_count, sample_count * splitting, first_sample, false});
    if (batch->group.cancelled) {
        return;
    }
    if (splitting > 1) {
        merge_split_paths(batch, pixel_count * sample_count, splitting);
    }
    tame_samples(batch, pixel_count * sample_count);
}

static struct tile_planes find_tile_planes(const struct rt_tile *tile)
{
    struct tile_planes planes = {.plane_size = (size_t)tile->rect.width * tile->rect.height};
    float *next = tile->values;
    for (enum rt_channel channel = 0; tile->channels >> channel; channel++) {
        if (tile->channels >> channel & 1) {
            planes.first[channel] = next;
            next += rt_channel_plane_count(channel) * planes.plane_size;
        }
    }
    return planes;
}

static inline size_t place_in_tile(const struct rt_tile *tile, int32_t pixel)
{
    return (size_t)(((uint32_t)pixel >> 16) - tile->rect.y) * tile->rect.width + ((pixel & 0xffff) - tile->rect.x);
}

static bool has_mattes(const struct batch *batch)
{
    return batch->channels & 1U << RT_CHANNEL_OBJECT_MATTE;
}

static void add_to_mattes(struct scratch *scratch, struct tally *tallies, uint32_t first_slot, uint32_t count,
                          bool first_pass)
{
    const struct batch *batch = &scratch->batch;
    for (int kind = 0; kind < RT_MATTE_KIND_COUNT; kind++) {
        tallies[kind].id_count = first_pass ? 0 : tallies[kind].id_count;
        for (uint32_t slot = first_slot; slot < first_slot + count; slot++) {
            uint32_t number = (uint32_t)batch->planes[PLANE_ID][slot];
            if (number) {
                tally_add(&tallies[kind], ids_of_object(&scratch->ids, batch->group.rules->stage->scene, number)[kind]);
            }
        }
    }
}

static void write_pixel(struct scratch *scratch, uint32_t total_index, uint32_t sample_count,
                        const struct tile_planes *planes, size_t place)
{
    total_write(&scratch->totals[total_index], &scratch->batch, sample_count, planes, place);
    for (int kind = 0; has_mattes(&scratch->batch) && kind < RT_MATTE_KIND_COUNT; kind++) {
        tally_write(&scratch->tallies[total_index][kind], sample_count,
                    planes->first[RT_CHANNEL_OBJECT_MATTE + kind] + place, planes->plane_size);
    }
}

/* In the order of a block whose width is a multiple of 4, each four pixels lie side by side. */
LANE_INLINE void store_runs(const struct scratch *scratch, uint32_t first, uint32_t count, uint32_t run,
                            const struct rt_tile *tile, const struct tile_planes *planes)
{
    uint32_t places[BLOCK_PIXELS];
    for (uint32_t index = 0; index < count; index += run) {
        places[index / run] = (uint32_t)place_in_tile(tile, scratch->pixels[first + index]);
    }
    int plane = 0;
    for (enum rt_channel channel = 0; channel <= RT_CHANNEL_ID; channel++) {
        for (uint32_t part = 0; part < rt_channel_plane_count(channel); part++, plane++) {
            float *out = planes->first[channel] ? planes->first[channel] + part * planes->plane_size : NULL;
            for (uint32_t index = 0; out && index < count; index += run) {
                memcpy(&out[places[index / run]], &scratch->batch.planes[plane][index], run * sizeof *out);
            }
        }
    }
}

/* A lone sample is its pixel, so it needs no total. For the planes up to PLANE_ID. */
static void render_single_samples(struct scratch *scratch, const struct rt_tile *tile, const struct tile_planes *planes)
{
    struct batch *batch = &scratch->batch;
    uint32_t batch_pixels = BATCH_SAMPLES / batch->rig.camera->transport.splitting;
    for (uint32_t first = 0; first < scratch->pixel_count; first += batch_pixels) {
        uint32_t count = RT_MIN(batch_pixels, scratch->pixel_count - first);
        render_samples(batch, &scratch->pixels[first], count, 0, 1);
        if ((scratch->order_width | batch_pixels) % 4 == 0) {
            store_runs(scratch, first, count, 4, tile, planes);
        } else {
            store_runs(scratch, first, count, 1, tile, planes);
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
        for (uint32_t index = 0; index < count && !batch->group.cancelled; index++) {
            uint32_t total_index = scratch->total_indices[first + index], first_slot = index * sample_count;
            total_add(&scratch->totals[total_index], batch, first_slot, sample_count, first_sample == 0);
            if (has_mattes(batch)) {
                add_to_mattes(scratch, scratch->tallies[total_index], first_slot, sample_count, first_sample == 0);
            }
        }
    }
}

static void render_passes(struct scratch *scratch, const struct rt_tile *tile, const struct tile_planes *planes)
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
        bool may_settle = sampling->noise_target > 0 && taken >= ADAPTIVE_SAMPLES_MIN;
        for (uint32_t index = 0; index < scratch->pixel_count; index++) {
            uint32_t total_index = scratch->total_indices[index];
            if (taken == sampling->count ||
                (may_settle && total_is_settled(&scratch->totals[total_index], &scratch->batch, taken))) {
                write_pixel(scratch, total_index, taken, planes, place_in_tile(tile, scratch->pixels[index]));
            } else {
                scratch->pixels[kept] = scratch->pixels[index];
                scratch->total_indices[kept++] = scratch->total_indices[index];
            }
        }
        scratch->pixel_count = kept;
    }
}

static void start_batch(struct batch *batch, const struct rules *rules, const struct rt_camera *camera,
                        uint32_t channels, struct render_control *control)
{
    batch->rig = camera_rig_of(camera, rules->stage);
    batch_choose_planes(batch, rules, channels);
    batch->group.rules = rules;
    batch->group.control = control;
    batch->group.trails = NULL;
    batch->group.ray_count = 0;
    batch->group.cancelled = false;
    for (int packet = 0; packet < rules->group_packets; packet++) {
        path_start_rest(&batch->group.paths[packet], PATH_WORDS);
    }
}

static bool scout(void *memory, const struct troop *troop)
{
    static const struct guide no_guide;
    struct batch *batch = &((struct scratch *)memory)->batch;
    struct rules rules = rules_of(troop->stage, troop->camera, &no_guide);
    start_batch(batch, &rules, troop->camera, 1U << RT_CHANNEL_COLOR, troop->control);
    batch->group.trails = troop->trails;
    batch_render(batch, &(struct batch_plan){troop->pixels, TROOP_SCOUTS, 1, troop->first_sample, true});
    batch->group.rules = NULL;
    return !batch->group.cancelled;
}

static bool render_block(void *memory, const struct block *block, uint64_t *ray_count)
{
    struct scratch *scratch = memory;
    struct batch *batch = &scratch->batch;
    struct rules rules = rules_of(block->stage, block->camera, block->guide);
    start_batch(batch, &rules, block->camera, block->tile->channels, block->control);
    if (has_mattes(batch)) {
        scratch->ids = (struct id_cache){0};
    }

    struct tile_planes planes = find_tile_planes(block->tile);
    list_pixels(scratch, block->rect);
    if (block->camera->sampling.count == 1 && batch->used_planes >> PLANE_ID <= 1) {
        render_single_samples(scratch, block->tile, &planes);
    } else {
        render_passes(scratch, block->tile, &planes);
    }
    batch->group.rules = NULL;
    *ray_count += batch->group.ray_count;
    return !batch->group.cancelled;
}

const struct kernel ISA_NAME(kernel) = {
    .scratch_bytes = sizeof(struct scratch),
    .render_block = render_block,
    .scout = scout,
    .learn = guide_learn,
    .coverage_at = coverage_at_spot,
    .fill_albedos = albedos_fill,
};
