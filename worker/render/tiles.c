/* worker/render/tiles.c: shares tiles among threads, block by block.
 *
 * Blocks are handed out in order, so only about one tile a thread is in memory, and many threads can work on one. */
#include "common/base/clock.h"
#include "common/base/memory.h"
#include "worker/render/scouting.h"

#include <stdlib.h>

/* Enough blocks that threads end together, where the request has the pixels for them. */
enum { BLOCKS_PER_THREAD = 8, BLOCK_SAMPLES = 4096, BLOCK_SAMPLES_MIN = 64 };

struct open_tile {
    size_t first_block;
    atomic_uint blocks_left;
    _Atomic(float *) values;
    _Atomic uint64_t ray_count, thread_ns;
};

struct run {
    struct render_scene *scene;
    const struct render_request *request;
    struct render_control *control;
    uint32_t channels, block_side;
    struct open_tile *tiles;
    atomic_bool cancelled;
};

static uint32_t choose_block_side(const struct render_request *request, unsigned thread_count)
{
    uint64_t pixel_count = 0,
             samples = (uint64_t)request->camera->sampling.count * request->camera->transport.splitting;
    for (size_t index = 0; index < request->rect_count; index++) {
        pixel_count += (uint64_t)request->rects[index].width * request->rects[index].height;
    }
    uint64_t side = BLOCK_SIDE_MAX;
    while (side > 8 && side * side * samples > BLOCK_SAMPLES) {
        side /= 2;
    }
    while (side > 1 && thread_count > 1 && side * side * thread_count * BLOCKS_PER_THREAD > pixel_count &&
           side * side * samples >= 4 * BLOCK_SAMPLES_MIN) {
        side /= 2;
    }
    return (uint32_t)side;
}

static size_t tile_of_block(const struct run *run, size_t block_index)
{
    size_t low = 0, high = run->request->rect_count;
    while (high - low > 1) {
        size_t middle = (low + high) / 2;
        *(run->tiles[middle].first_block <= block_index ? &low : &high) = middle;
    }
    return low;
}

static float *values_of(struct open_tile *open, size_t value_count)
{
    float *values = open->values;
    if (values) {
        return values;
    }
    float *fresh = rt_realloc(NULL, value_count, sizeof *fresh);
    if (atomic_compare_exchange_strong(&open->values, &values, fresh)) {
        return fresh;
    }
    free(fresh);
    return values;
}

static void render_block(void *context, size_t block_index, unsigned thread_index)
{
    struct run *run = context;
    if (run->cancelled) {
        return;
    }
    uint64_t start_ns = rt_now_ns(), ray_count = 0;
    size_t rect_index = tile_of_block(run, block_index);
    struct open_tile *open = &run->tiles[rect_index];
    struct rt_tile tile = {.rect = run->request->rects[rect_index], .channels = run->channels};
    tile.values = values_of(open, rt_tile_value_count(tile.rect, tile.channels));
    struct block block = {
        .stage = &run->scene->stage,
        .camera = run->request->camera,
        .guide = &run->scene->guide,
        .control = run->control,
        .rect = rt_tile_rect(tile.rect, run->block_side, (uint32_t)(block_index - open->first_block)),
        .tile = &tile,
    };
    struct renderer *renderer = run->scene->renderer;
    if (!render_control_step(run->control) ||
        !renderer->kernel->render_block(renderer_scratch(renderer, thread_index), &block, &ray_count)) {
        run->cancelled = true;
        return;
    }
    open->ray_count += ray_count;
    open->thread_ns += rt_now_ns() - start_ns;
    if (--open->blocks_left == 0) {
        struct render_cost cost = {open->ray_count, open->thread_ns};
        run->request->on_tile(run->request->context, rect_index, &tile, cost);
        free(atomic_exchange(&open->values, NULL));
    }
}

bool render_tiles(struct render_scene *scene, const struct render_request *request, struct render_control *control)
{
    struct rt_pool *pool = scene->renderer->pool;
    if (request->camera->transport.glossy_blur > 0 && scene->stage.solids.count) {
        /* Blur makes smooth glass rough. */
        scene->renderer->kernel->fill_albedos(scene->renderer->albedos, ALBEDOS_OF_GLASS);
    }
    if (!scouting_prepare(scene, request->camera, control)) {
        return false;
    }
    struct run run = {
        .scene = scene,
        .request = request,
        .control = control,
        .channels = rt_camera_channels(request->camera),
        .block_side = choose_block_side(request, rt_pool_thread_count(pool)),
        .tiles = rt_alloc(request->rect_count, sizeof *run.tiles),
    };
    size_t block_count = 0;
    for (size_t index = 0; index < request->rect_count; index++) {
        uint32_t blocks = rt_tile_count(request->rects[index], run.block_side);
        run.tiles[index].first_block = block_count;
        atomic_init(&run.tiles[index].blocks_left, blocks);
        block_count += blocks;
    }
    rt_pool_for(pool, block_count, render_block, &run);
    for (size_t index = 0; index < request->rect_count; index++) {
        free(run.tiles[index].values);
    }
    free(run.tiles);
    return !run.cancelled;
}
