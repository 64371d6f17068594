#include "rtctl/local/renderer.h"

#include "common/base/cpus.h"
#include "common/base/memory.h"
#include "common/denoise/noisy_frame.h"

#include <stdlib.h>

enum { KEY_THREADS = 0x200, KEY_ISA };
enum { TILES_A_REQUEST = 1 << 16 };

static const struct argp_option option_table[] = {
    {0, 0, 0, 0, "This machine:", 20},
    {"threads", KEY_THREADS, "N", 0, "Threads to use (default: every CPU that is allowed)", 0},
    {"isa", KEY_ISA, "auto|avx512|avx2|neon|portable", 0, "Instruction set; never changes the image", 0},
    {0},
};

static error_t on_option(int key, char *text, struct argp_state *state)
{
    struct local_renderer_options *options = state->input;
    if (key == KEY_THREADS) {
        options->thread_count = (unsigned)rt_option_integer(state, "--threads", text, 1, RT_THREADS_MAX);
    } else if (key == KEY_ISA) {
        options->isa = (enum render_isa)rt_option_choice(state, "--isa", text, render_isa_names);
    } else {
        return ARGP_ERR_UNKNOWN;
    }
    return 0;
}

const struct argp local_renderer_options_argp = {.options = option_table, .parser = on_option};

bool local_renderer_init(struct local_renderer *renderer, struct local_renderer_options options, struct rt_error *err)
{
    *renderer = (struct local_renderer){0};
    renderer->pool = rt_pool_new(options.thread_count ? options.thread_count : rt_usable_cpu_count(), err);
    renderer->renderer = renderer->pool ? renderer_new(renderer->pool, options.isa, err) : NULL;
    if (!renderer->renderer) {
        local_renderer_release(renderer);
        return false;
    }
    return true;
}

void local_renderer_release(struct local_renderer *renderer)
{
    local_renderer_load(renderer, NULL);
    if (renderer->renderer) {
        renderer_free(renderer->renderer);
    }
    rt_pool_free(renderer->pool);
    *renderer = (struct local_renderer){0};
}

void local_renderer_load(struct local_renderer *renderer, const struct rt_scene *scene)
{
    renderer->loaded = scene;
    renderer->is_current = false;
    if (!scene) {
        posed_scene_release(&renderer->posed);
    }
}

bool local_renderer_prepare(struct local_renderer *renderer, struct rt_camera *camera, struct rt_error *err)
{
    if (renderer->is_current) {
        return posed_scene_show(&renderer->posed, camera, NULL, err);
    }
    struct posed_scene next = {.renderer = renderer->renderer, .pool = renderer->pool, .scene = renderer->loaded};
    if (!posed_scene_show(&next, camera, NULL, err)) {
        return false;
    }
    posed_scene_release(&renderer->posed);
    renderer->posed = next;
    renderer->is_current = true;
    return true;
}

struct tracing {
    const struct local_renderer *renderer;
    struct rt_film *film;
    uint32_t tile_count;
    atomic_uint done_count;
    atomic_flag reporting;
    struct rt_noisy_frame noisy;
    double share; /* of the frame's time, beside denoising */
};

static void on_tile(void *context, size_t rect_index, const struct rt_tile *tile, struct render_cost cost)
{
    (void)rect_index, (void)cost;
    struct tracing *tracing = context;
    rt_film_add(tracing->film, tile);
    rt_noisy_frame_add(&tracing->noisy, tile);
    tracing->done_count++;
    if (tracing->renderer->on_progress && !atomic_flag_test_and_set(&tracing->reporting)) {
        tracing->renderer->on_progress(tracing->renderer->context,
                                       tracing->share * tracing->done_count / tracing->tile_count);
        atomic_flag_clear(&tracing->reporting);
    }
}

/* Progress moves a tile at a time, so costly pixels come in small tiles. */
static uint32_t default_tile_side(const struct rt_camera *camera)
{
    return camera->sampling.count < 16 ? 64 : camera->sampling.count < 256 ? 32 : 16;
}

static void trace(struct tracing *tracing, const struct rt_camera *camera, uint32_t side)
{
    uint32_t count = tracing->tile_count = rt_tile_count(camera->region, side);
    struct rt_rect *rects = rt_alloc(RT_MIN(count, TILES_A_REQUEST), sizeof *rects);
    struct render_request request = {.camera = camera, .rects = rects, .on_tile = on_tile, .context = tracing};
    for (uint32_t first = 0; first < count; first += TILES_A_REQUEST) {
        request.rect_count = RT_MIN(count - first, TILES_A_REQUEST);
        for (uint32_t index = 0; index < request.rect_count; index++) {
            rects[index] = rt_tile_rect(camera->region, side, first + index);
        }
        render_tiles(tracing->renderer->posed.prepared, &request, NULL);
    }
    free(rects);
}

static bool on_denoising(void *context, double share, uint64_t cpu_ns)
{
    (void)cpu_ns;
    const struct tracing *tracing = context;
    if (tracing->renderer->on_progress) {
        tracing->renderer->on_progress(tracing->renderer->context, tracing->share + (1 - tracing->share) * share);
    }
    return true;
}

struct rt_film *local_renderer_render(struct local_renderer *renderer, const struct rt_camera *camera,
                                      uint32_t tile_side, struct rt_error *err)
{
    struct rt_camera aimed = *camera;
    struct tracing tracing = {.renderer = renderer, .reporting = ATOMIC_FLAG_INIT};
    if (!local_renderer_prepare(renderer, &aimed, err) ||
        (renderer->denoises && !rt_noisy_frame_init(&tracing.noisy, camera, err))) {
        return NULL;
    }
    double sample_count = camera->sampling.count;
    tracing.share = tracing.noisy.patch_count ? sample_count / (sample_count + RT_DENOISING_SAMPLES) : 1;
    tracing.film = rt_film_new(camera);
    if (rt_film_has_layers(camera)) {
        rt_film_take_manifests(tracing.film, rt_manifests_of_scene(renderer->loaded));
    }
    trace(&tracing, &aimed, tile_side ? tile_side : default_tile_side(camera));
    struct rt_denoiser_run run = {rt_pool_thread_count(renderer->pool), on_denoising, &tracing};
    if (!rt_noisy_frame_denoise(&tracing.noisy, tracing.film, &run, err)) {
        rt_film_free(tracing.film);
        tracing.film = NULL;
    }
    rt_noisy_frame_release(&tracing.noisy);
    return tracing.film;
}
