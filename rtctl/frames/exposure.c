#include "rtctl/frames/exposure.h"

#include "common/base/memory.h"

/* Noise darkens the logarithmic mean, so the probe takes the frame's own samples as far as a second or so allows. */
enum { PROBE_SIDE = 128, PROBE_SAMPLES_MAX = 128 };

static bool exposure_follows_output(const struct rt_output *output)
{
    return output->channel == RT_CHANNEL_COLOR && rt_output_measures_frame(output);
}

bool exposure_follows_frame(const struct rt_camera *camera)
{
    for (uint32_t index = 0; index < camera->output_count; index++) {
        if (exposure_follows_output(&camera->outputs[index])) {
            return true;
        }
    }
    return false;
}

bool exposure_meter(struct exposure *brightest, const struct rt_camera *camera, const struct rt_scene *scene,
                    const struct local_renderer *renderer, struct rt_error *err)
{
    struct rt_camera probe = *camera;
    probe.width = RT_MIN(camera->width, PROBE_SIDE);
    probe.height = RT_MIN(camera->height, PROBE_SIDE);
    probe.region = (struct rt_rect){0, 0, probe.width, probe.height};
    probe.sampling.count = RT_MIN(camera->sampling.count, PROBE_SAMPLES_MAX);
    for (uint32_t index = 0; index < probe.output_count; index++) {
        probe.outputs[index].multilayer = false;
    }

    struct local_renderer aside = {.pool = renderer->pool, .renderer = renderer->renderer};
    local_renderer_load(&aside, scene);
    struct rt_film *film = local_renderer_render(&aside, &probe, 0, err);
    local_renderer_load(&aside, NULL);
    if (!film) {
        return false;
    }
    for (uint32_t index = 0; index < camera->output_count; index++) {
        struct rt_tonemap reading = camera->outputs[index].tonemap;
        if (exposure_follows_output(&camera->outputs[index])) {
            rt_film_measure(film, aside.pool, &reading);
        }
        if (reading.fixed_log_average > brightest->log_averages[index]) {
            brightest->log_averages[index] = reading.fixed_log_average;
            brightest->whites[index] = reading.fixed_white;
        }
    }
    rt_film_free(film);
    return true;
}

void exposure_fix(const struct exposure *exposure, struct rt_camera *camera)
{
    for (uint32_t index = 0; index < camera->output_count; index++) {
        struct rt_output *output = &camera->outputs[index];
        if (exposure_follows_output(output)) {
            output->tonemap.fixed_log_average = exposure->log_averages[index];
            output->tonemap.fixed_white = exposure->whites[index];
        }
    }
}
