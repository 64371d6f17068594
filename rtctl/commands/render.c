/* rtctl render: import, renderer and film in one process. */
#include "common/base/clock.h"
#include "common/base/memory.h"
#include "common/denoise/denoiser.h"
#include "rtctl/commands/command.h"
#include "rtctl/frames/source.h"
#include "rtctl/local/footprint.h"
#include "rtctl/local/writer.h"
#include "rtctl/terminal/progress.h"
#include "rtctl/video/video.h"

#include <stdlib.h>

/* Every scene is checked before the first is traced. Those past this budget are let go, and read again in turn. */
enum { KEPT_SCENE_BYTES_MAX = 128 << 20 };
/* A frame is encoded while the next is traced, unless that would keep two large films alive. */
enum { OVERLAPPED_FILM_BYTES_MAX = 512 << 20 };

struct render {
    struct frame_options options;
    struct local_renderer_options machine;
    struct local_renderer renderer;
    struct frame_source source;
    struct rt_scene *scenes;
    size_t kept_count, frame_count, done_count;
    double sample_count, done_sample_count;
    const struct rt_camera *frame; /* being traced */
    struct progress progress;
    struct writer writer;
    struct video video;
    uint64_t frame_start_ns;
};

static bool check_scenes(struct render *render, struct rt_error *err)
{
    size_t kept_bytes = 0;
    bool denoises = false;
    render->scenes = rt_alloc(render->source.scenes.count, sizeof *render->scenes);
    for (size_t index = 0; index < render->source.scenes.count; index++) {
        struct rt_scene *scene = &render->scenes[index];
        if (!frame_source_read(&render->source, index, scene, err)) {
            return false;
        }
        render->frame_count += scene->camera_count;
        for (uint32_t frame = 0; frame < scene->camera_count; frame++) {
            render->sample_count += footprint_samples(&scene->cameras[frame]);
            denoises |= rt_camera_denoised_channels(&scene->cameras[frame]) != 0;
        }
        kept_bytes += index ? footprint_of_scene(scene, scene - 1) : 0;
        if (kept_bytes <= KEPT_SCENE_BYTES_MAX) {
            render->kept_count++;
        } else {
            rt_scene_release(scene);
        }
    }
    return (!denoises || rt_denoiser_check(err)) && frame_source_finish(&render->source, err) &&
           frame_source_spares_inputs(&render->source, err);
}

static void on_progress(void *context, double frame_share)
{
    struct render *render = context;
    double share = (render->done_sample_count + frame_share * footprint_samples(render->frame)) / render->sample_count;
    if (pthread_mutex_trylock(&render->writer.progress_lock) != 0) {
        return;
    }
    if (progress_is_due(&render->progress, share)) {
        char detail[RT_NAME_BYTES + 64];
        snprintf(detail, sizeof detail, "frame %zu of %zu, %s", render->done_count + 1, render->frame_count,
                 render->frame->outputs[0].name);
        progress_show(&render->progress, share, progress_left_s(&render->progress, share),
                      render->frame_count > 1 ? detail : render->frame->outputs[0].name);
    }
    pthread_mutex_unlock(&render->writer.progress_lock);
}

static bool render_frame(struct render *render, const struct rt_camera *frame, struct rt_error *err)
{
    render->frame = frame;
    struct rt_film *film = local_renderer_render(&render->renderer, frame, render->options.tile_side, err);
    if (!film) {
        return rt_wrap(err, "%s", frame->outputs[0].name);
    }
    render->done_count++;
    render->done_sample_count += footprint_samples(frame);
    struct rt_pool *pool = render->renderer.pool;
    bool overlaps_next = render->done_count < render->frame_count && rt_pool_thread_count(pool) > 1 &&
                         rt_film_bytes(frame) <= OVERLAPPED_FILM_BYTES_MAX;
    bool ok = writer_write(&render->writer, film, frame, render->frame_start_ns, overlaps_next ? NULL : pool, err);
    render->frame_start_ns = rt_now_ns();
    return ok;
}

static bool render_scenes(struct render *render, struct rt_error *err)
{
    progress_init(&render->progress);
    render->writer = (struct writer){.destination = &render->source.destination,
                                     .progress = &render->progress,
                                     .progress_lock = PTHREAD_MUTEX_INITIALIZER};
    render->renderer.denoises = true;
    render->renderer.on_progress = on_progress;
    render->renderer.context = render;
    struct rt_scene *loaded = NULL;
    for (size_t index = 0; index < render->source.scenes.count; index++) {
        struct rt_scene *scene = &render->scenes[index];
        if (index >= render->kept_count && !frame_source_read(&render->source, index, scene, err)) {
            return false;
        }
        if (!scene->camera_count) {
            rt_scene_release(scene);
            continue;
        }
        local_renderer_load(&render->renderer, scene);
        struct rt_camera first = scene->cameras[0];
        if (!local_renderer_prepare(&render->renderer, &first, err)) {
            return rt_wrap(err, "%s", scene->cameras->outputs[0].name);
        }
        if (loaded && loaded->lut_number_count && !writer_finish(&render->writer, err)) {
            return false; /* The film in hand borrows those. */
        }
        if (loaded) {
            rt_scene_release(loaded);
        }
        loaded = scene;
        for (uint32_t frame = 0; frame < scene->camera_count; frame++) {
            if (!render_frame(render, &scene->cameras[frame], err)) {
                return false;
            }
        }
    }
    return true;
}

static void release(struct render *render)
{
    local_renderer_load(&render->renderer, NULL);
    for (size_t index = 0; render->scenes && index < render->source.scenes.count; index++) {
        rt_scene_release(&render->scenes[index]);
    }
    free(render->scenes);
    video_release(&render->video);
    frame_source_release(&render->source);
    local_renderer_release(&render->renderer);
}

static error_t on_option(int key, char *text, struct argp_state *state)
{
    (void)text;
    struct render *render = state->input;
    if (key == ARGP_KEY_INIT) {
        state->child_inputs[0] = &render->options;
        state->child_inputs[1] = &render->machine;
    }
    return ARGP_ERR_UNKNOWN;
}

static const struct argp render_argp = {
    .parser = on_option,
    .args_doc = "SCENE...",
    .doc =
        "Render on this machine, with no master or worker. The files are the same, byte for byte, as a farm's.\n\n"
        "A SCENE is a scene file (.blend, .json, .xml, .scn), a model (.glb, .gltf, .obj, .stl, .ply) or a folder of "
        "either.\v"
        "Examples:\n"
        "  rtctl render hall.json -o out\n"
        "  rtctl render hall.json --integrator path --samples 256 --tonemap aces\n"
        "  rtctl render chair.glb --orbit 120 --resolution 1280x720 -o turntable\n"
        "  rtctl render fox.glb --clip Run --animate --environment studio.hdr --video fox.mp4\n"
        "  rtctl render shots/ --frames 1-100:2 --skip-existing -o out",
    .children = (const struct argp_child[]){{.argp = &frame_options_argp}, {.argp = &local_renderer_options_argp}, {0}},
};

static bool run(int argc, char **argv, struct rt_error *err)
{
    struct render render = {.frame_start_ns = rt_now_ns()};
    command_parse(&render_argp, argc, argv, &render);
    bool ok = local_renderer_init(&render.renderer, render.machine, err) &&
              frame_source_init(&render.source, &render.options, &render.renderer, err) && check_scenes(&render, err) &&
              video_init(&render.video, render.options.video, &render.source.destination, &render.source.inputs, err) &&
              destination_prepare(&render.source.destination, err) && render_scenes(&render, err);
    ok = writer_finish(&render.writer, err) && ok;
    progress_clear(&render.progress);
    ok = ok && video_write(&render.video, &render.source.reel, &render.source.destination, err);
    release(&render);
    return ok;
}

const struct command render_command = {"render", "Render scenes on this machine, with no farm", &render_argp, run};
