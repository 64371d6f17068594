#include "rtctl/frames/exposure.h"

#include "common/base/memory.h"

/* Noise darkens the logarithmic mean, so the probe takes the frame's own samples as far as a second or so allows. */
enum { PROBE_SIDE = 128, PROBE_SAMPLES_MAX = 128 };

bool exposure_follows_output(const struct rt_output *output)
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

void exposure_fix(struct rt_camera *camera, const struct rt_scene *scene, const struct local_renderer *renderer)
{
    if (!exposure_follows_frame(camera)) {
        return;
    }
    struct rt_camera probe = *camera;
    probe.width = RT_MIN(camera->width, PROBE_SIDE);
    probe.height = RT_MIN(camera->height, PROBE_SIDE);
    probe.region = (struct rt_rect){0, 0, probe.width, probe.height};
    probe.sampling.count = RT_MIN(camera->sampling.count, PROBE_SAMPLES_MAX);

    struct local_renderer aside = {.pool = renderer->pool, .renderer = renderer->renderer};
    local_renderer_load(&aside, scene);
    struct rt_film *film = local_renderer_render(&aside, &probe, 0);
    for (uint32_t index = 0; index < camera->output_count; index++) {
        if (exposure_follows_output(&camera->outputs[index])) {
            rt_film_measure(film, aside.pool, &camera->outputs[index].tonemap);
        }
    }
    rt_film_free(film);
    local_renderer_load(&aside, NULL);
}
