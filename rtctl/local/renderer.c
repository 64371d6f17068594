#include "rtctl/local/renderer.h"

#include "common/base/cpus.h"
#include "common/base/memory.h"

#include <stdlib.h>

enum { KEY_THREADS = 0x200, KEY_ISA };
enum { TILES_A_REQUEST = 1 << 16 };

static const struct argp_option option_table[] = {
    {0, 0, 0, 0, "This machine:", 20},
    {"threads", KEY_THREADS, "N", 0, "Threads to use (default: every CPU that is allowed)", 0},
    {"isa", KEY_ISA, "auto|avx512|avx2|portable", 0, "Instruction set; never changes the image", 0},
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

static void replace_prepared(struct local_renderer *renderer, struct render_scene *scene, struct rt_scene *pose)
{
    if (renderer->scene) {
        render_scene_free(renderer->scene);
    }
    if (renderer->pose) {
        rt_scene_release(renderer->pose);
        free(renderer->pose);
    }
    renderer->scene = scene;
    renderer->pose = pose;
}

void local_renderer_load(struct local_renderer *renderer, const struct rt_scene *scene)
{
    renderer->loaded = scene;
    renderer->is_current = false;
    if (!scene) {
        replace_prepared(renderer, NULL, NULL);
    }
}

bool local_renderer_prepare(struct local_renderer *renderer, const struct rt_camera *camera, struct rt_error *err)
{
    struct rt_moment moment = {camera->playing, camera->time_s};
    if (renderer->is_current && moment.playing == renderer->moment.playing &&
        moment.time_s == renderer->moment.time_s) {
        return true;
    }
    struct rt_scene unposed = *renderer->loaded, *pose = NULL;
    unposed.camera_count = 0;
    if (rt_scene_is_animated(&unposed)) {
        pose = rt_alloc(1, sizeof *pose);
        if (!rt_pose(pose, &unposed, moment, renderer->pool, err)) {
            free(pose);
            return false;
        }
    }
    replace_prepared(renderer, render_scene_new(renderer->renderer, pose ? pose : renderer->loaded, NULL), pose);
    renderer->moment = moment;
    renderer->is_current = true;
    return true;
}

struct tracing {
    const struct local_renderer *renderer;
    struct rt_film *film;
    uint32_t tile_count;
    atomic_uint done_count;
    atomic_flag reporting;
};

static void on_tile(void *context, size_t rect_index, const struct rt_tile *tile, struct render_cost cost)
{
    (void)rect_index, (void)cost;
    struct tracing *tracing = context;
    rt_film_add(tracing->film, tile);
    tracing->done_count++;
    if (tracing->renderer->on_progress && !atomic_flag_test_and_set(&tracing->reporting)) {
        tracing->renderer->on_progress(tracing->renderer->context, (double)tracing->done_count / tracing->tile_count);
        atomic_flag_clear(&tracing->reporting);
    }
}

/* Progress moves a tile at a time, so costly pixels come in small tiles. */
static uint32_t default_tile_side(const struct rt_camera *camera)
{
    return camera->sampling.count < 16 ? 64 : camera->sampling.count < 256 ? 32 : 16;
}

struct rt_film *local_renderer_render(struct local_renderer *renderer, const struct rt_camera *camera,
                                      uint32_t tile_side, struct rt_error *err)
{
    if (!local_renderer_prepare(renderer, camera, err)) {
        return NULL;
    }
    uint32_t side = tile_side ? tile_side : default_tile_side(camera), count = rt_tile_count(camera->region, side);
    struct tracing tracing = {renderer, rt_film_new(camera), count, 0, ATOMIC_FLAG_INIT};
    struct rt_rect *rects = rt_alloc(RT_MIN(count, TILES_A_REQUEST), sizeof *rects);
    struct render_request request = {.camera = camera, .rects = rects, .on_tile = on_tile, .context = &tracing};
    for (uint32_t first = 0; first < count; first += TILES_A_REQUEST) {
        request.rect_count = RT_MIN(count - first, TILES_A_REQUEST);
        for (uint32_t index = 0; index < request.rect_count; index++) {
            rects[index] = rt_tile_rect(camera->region, side, first + index);
        }
        render_tiles(renderer->scene, &request, NULL);
    }
    free(rects);
    return tracing.film;
}
