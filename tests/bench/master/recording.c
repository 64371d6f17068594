#include "tests/bench/master/recording.h"

#include "common/base/clock.h"
#include "common/base/memory.h"
#include "common/import/import.h"
#include "proto/bundle/bundle.h"
#include "worker/render/render.h"

#include <math.h>
#include <stdlib.h>

/* The least of a few passes, since a tile that was interrupted looks dear. */
enum { SAMPLE_COUNT = 4, PASS_COUNT = 3 };

static void on_tile(void *context, size_t index, const struct rt_tile *tile, struct render_cost cost)
{
    (void)tile;
    double *tile_ms = context, cost_ms = (double)cost.thread_ns * 1e-6;
    tile_ms[index] = tile_ms[index] > 0 ? fmin(tile_ms[index], cost_ms) : cost_ms;
}

static void record_tiles(struct recording *out, struct render_scene *scene)
{
    uint32_t count = rt_tile_count(out->camera.region, RECORDING_TILE_SIDE);
    struct rt_rect *rects = rt_alloc(count, sizeof *rects);
    for (uint32_t index = 0; index < count; index++) {
        rects[index] = rt_tile_rect(out->camera.region, RECORDING_TILE_SIDE, index);
    }
    out->tile_ms = rt_alloc(count, sizeof *out->tile_ms);
    for (int pass = 0; pass < PASS_COUNT; pass++) {
        render_tiles(scene, &(struct render_request){&out->camera, rects, count, on_tile, out->tile_ms}, NULL);
    }
    for (uint32_t index = 0; index < count; index++) {
        out->frame_ms += out->tile_ms[index];
    }
    free(rects);
}

static bool count_blob(void *context, const struct blob_ref *ref, struct rt_buffer *bytes, struct rt_error *err)
{
    (void)bytes, (void)err;
    *(double *)context += (double)ref->size;
    return true;
}

static bool record_scene(struct recording *out, const struct rt_scene *scene, struct rt_error *err)
{
    *out = (struct recording){.camera = scene->cameras[0]};
    out->camera.region = (struct rt_rect){0, 0, out->camera.width = 1920, out->camera.height = 1080};
    out->camera.sampling = (struct rt_sampling){.count = SAMPLE_COUNT, .shutter = out->camera.sampling.shutter};
    struct bundle_writer *writer = bundle_writer_new(count_blob, &out->scene_bytes);
    bool ok = bundle_write(writer, scene, &(struct blob_ref){0}, err);
    bundle_writer_free(writer);
    struct renderer *renderer = ok ? renderer_new(NULL, RENDER_ISA_AUTO, err) : NULL;
    if (!renderer) {
        return false;
    }
    uint64_t start_ns = rt_clock_ns(CLOCK_THREAD_CPUTIME_ID);
    struct render_scene *prepared = render_scene_new(renderer, scene, NULL);
    out->setup_ms = (double)(rt_clock_ns(CLOCK_THREAD_CPUTIME_ID) - start_ns) * 1e-6;
    record_tiles(out, prepared);
    render_scene_free(prepared);
    renderer_free(renderer);
    return true;
}

bool recording_make(struct recording *out, const char *scene_path, struct rt_error *err)
{
    struct rt_importer *importer = rt_importer_new(NULL);
    struct rt_scene scene = {0};
    bool ok = rt_import(importer, &scene, scene_path, err) && record_scene(out, &scene, err);
    rt_scene_release(&scene);
    rt_importer_free(importer);
    return ok;
}

float *recording_scale(const struct recording *recording, uint32_t tile_side, double frame_ms)
{
    struct rt_rect region = recording->camera.region;
    float *tile_ms = rt_alloc(rt_tile_count(region, tile_side), sizeof *tile_ms);
    uint32_t column_count = (region.width + tile_side - 1) / tile_side;
    for (uint32_t index = 0; index < rt_tile_count(region, RECORDING_TILE_SIDE); index++) {
        struct rt_rect rect = rt_tile_rect(region, RECORDING_TILE_SIDE, index);
        tile_ms[rect.y / tile_side * column_count + rect.x / tile_side] +=
            (float)(recording->tile_ms[index] * frame_ms / recording->frame_ms);
    }
    return tile_ms;
}
