#include "rtctl/local/estimate.h"

#include "common/base/clock.h"
#include "common/base/memory.h"

#include <stdlib.h>
#include <string.h>

enum { PROBE_NS = 200000000, BATCH_MIN = 16, BATCH_MAX = 1024 };
/* Time follows the samples, so a few stand for all, unless pixels may stop early. */
enum { PROBE_SIDE = 16, PROBE_SAMPLES_MAX = 32, ADAPTIVE_SIDE = 4, ADAPTIVE_SAMPLES_MAX = 1024 };

static void count_rays(void *context, size_t rect_index, const struct rt_tile *tile, struct render_cost cost)
{
    (void)rect_index, (void)tile;
    *(_Atomic uint64_t *)context += cost.ray_count;
}

static uint32_t common_divisor(uint32_t a, uint32_t b)
{
    return b ? common_divisor(b, a % b) : a;
}

/* Steps of the golden ratio visit every tile once, and any first few of them are spread over the frame. */
static uint32_t scattering_stride(uint32_t count)
{
    uint32_t stride = (uint32_t)(count * 0.6180339887) + 1;
    while (common_divisor(stride, count) != 1) {
        stride++;
    }
    return stride;
}

/* Tiles of the frame itself, since a smaller picture would have rays that part ways sooner. */
static void probe(const struct local_renderer *renderer, const struct rt_camera *frame, struct estimate *estimate)
{
    struct rt_camera camera = *frame;
    bool is_adaptive = frame->sampling.noise_target > 0;
    camera.sampling.count = RT_MIN(frame->sampling.count, is_adaptive ? ADAPTIVE_SAMPLES_MAX : PROBE_SAMPLES_MAX);
    uint32_t side = is_adaptive ? ADAPTIVE_SIDE : PROBE_SIDE;
    uint32_t count = rt_tile_count(frame->region, side), stride = scattering_stride(count), done_count = 0;
    struct rt_rect rects[BATCH_MAX];
    _Atomic uint64_t ray_count = 0;
    struct render_request request = {.camera = &camera, .rects = rects, .on_tile = count_rays, .context = &ray_count};
    double pixel_count = 0;
    /* With no tiles it only scouts, which a frame does once. */
    render_tiles(renderer->posed.prepared, &request, NULL);
    uint64_t start_ns = rt_now_ns();
    do {
        request.rect_count = RT_MIN(RT_MIN(RT_MAX(done_count / 2, BATCH_MIN), BATCH_MAX), count - done_count);
        for (struct rt_rect *rect = rects; rect < rects + request.rect_count; rect++) {
            *rect = rt_tile_rect(frame->region, side, (uint32_t)((uint64_t)done_count++ * stride % count));
            pixel_count += rect->width * rect->height;
        }
        render_tiles(renderer->posed.prepared, &request, NULL);
    } while (done_count < count && rt_now_ns() - start_ns < PROBE_NS);
    double scale = (double)frame->region.width * frame->region.height / pixel_count * frame->sampling.count /
                   camera.sampling.count;
    estimate->frame_s = (double)(rt_now_ns() - start_ns) / 1e9 * scale;
    estimate->ray_count = (double)ray_count * scale;
}

/* Encoding is a large part of a quick frame, which is cheaper to time than to guess at. */
static double time_whole_frame(struct local_renderer *renderer, const struct rt_camera *frame)
{
    uint64_t start_ns = rt_now_ns();
    struct rt_error ignored;
    struct rt_film *film = local_renderer_render(renderer, frame, 0, &ignored);
    for (uint32_t index = 0; film && index < frame->output_count; index++) {
        struct rt_buffer bytes = {0};
        rt_film_encode(film, index, renderer->pool, &bytes, &ignored);
        rt_buffer_release(&bytes);
    }
    rt_film_free(film);
    return (double)(rt_now_ns() - start_ns) / 1e9;
}

/* Not getrusage, whose peak includes that of the program which started this one. */
static size_t peak_memory_bytes(void)
{
    static const char label[] = "VmHWM:";
    FILE *status = fopen("/proc/self/status", "re");
    size_t kib = 0;
    for (char line[256]; status && fgets(line, sizeof line, status);) {
        kib = strncmp(line, label, strlen(label)) == 0 ? strtoul(line + strlen(label), NULL, 10) : kib;
    }
    if (status) {
        fclose(status);
    }
    return kib * 1024;
}

bool estimate_frame(struct estimate *out, struct local_renderer *renderer, const struct rt_scene *scene,
                    const struct rt_camera *frame, struct rt_error *err)
{
    uint64_t start_ns = rt_now_ns();
    local_renderer_load(renderer, scene);
    struct rt_camera aimed = *frame;
    if (!local_renderer_prepare(renderer, &aimed, err)) {
        return false;
    }
    struct estimate estimate = {.build_s = (double)(rt_now_ns() - start_ns) / 1e9};
    probe(renderer, &aimed, &estimate);
    estimate.tracing_bytes = peak_memory_bytes();
    if (estimate.frame_s < PROBE_NS / 1e9) {
        estimate.frame_s = time_whole_frame(renderer, frame);
    }
    local_renderer_load(renderer, NULL);
    *out = estimate;
    return true;
}
