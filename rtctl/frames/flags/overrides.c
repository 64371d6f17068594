#include "rtctl/frames/flags/overrides.h"

#include "common/base/memory.h"
#include "rtctl/files/destination.h"
#include "rtctl/frames/flags/outputs.h"
#include "rtctl/frames/flags/relight.h"
#include "rtctl/frames/flags/view.h"

#include <stdlib.h>
#include <string.h>

enum { PATH_ROULETTE_DEPTH = 3, DRAFT_SIDE_MAX = 640, DRAFT_SAMPLES_MAX = 8 };

static bool add_lut(struct rt_scene *scene, const char *path, struct rt_importer *importer, struct rt_error *err)
{
    uint32_t lut;
    if (!rt_import_lut(importer, scene, path, &lut, err)) {
        return rt_wrap(err, "--lut");
    }
    for (struct rt_camera *camera = scene->cameras; camera < scene->cameras + scene->camera_count; camera++) {
        for (uint32_t index = 0; index < camera->output_count; index++) {
            camera->outputs[index].tonemap.look_lut = camera->outputs[index].channel == RT_CHANNEL_COLOR ? lut : 0;
        }
    }
    return true;
}

bool override_scene(struct rt_scene *scene, const struct frame_options *options, struct setting setting,
                    struct rt_error *err)
{
    bool is_made_for_paths = false;
    for (uint32_t index = 0; index < scene->camera_count; index++) {
        is_made_for_paths |= scene->cameras[index].transport.integrator == RT_INTEGRATOR_PATH;
        /* A count that the user gives is exact, unless the user or the scene's author also gave a target. */
        if (setting.is_staged && options->samples) {
            scene->cameras[index].sampling.noise_target = 0;
        }
    }
    /* Whitted's materials return pi times the light that falls on them, which shows beside a sky that is seen too. */
    if ((options->integrator == RT_INTEGRATOR_PATH || options->surroundings.environment) && !is_made_for_paths) {
        relight_for_path_tracing(scene);
    }
    return (!options->output.lut || add_lut(scene, options->output.lut, setting.importer, err)) &&
           surroundings_apply(scene, &options->surroundings, setting, err);
}

static bool writes_image(const struct rt_camera *camera, const char *wanted)
{
    for (const struct rt_output *output = camera->outputs; output < camera->outputs + camera->output_count; output++) {
        size_t stem_length = (size_t)name_stem_length(output->name);
        if (!strcmp(output->name, wanted) || (!strncmp(output->name, wanted, stem_length) && !wanted[stem_length])) {
            return true;
        }
    }
    return false;
}

bool override_picks_camera(const struct rt_camera *camera, const struct frame_options *options)
{
    return !options->camera || strcmp(camera->name, options->camera) == 0 || writes_image(camera, options->camera);
}

static void override_quality(struct rt_camera *camera, const struct frame_options *options)
{
    struct rt_sampling *sampling = &camera->sampling;
    uint32_t usual = options->draft ? RT_MIN(sampling->count, DRAFT_SAMPLES_MAX) : sampling->count;
    uint32_t count = options->samples ? options->samples : usual;
    if (count != sampling->count) {
        sampling->count = count;
        sampling->grid_side = 0;
        sampling->pattern = sampling->pattern == RT_PATTERN_GRID ? RT_PATTERN_JITTERED : sampling->pattern;
    }
    sampling->seed = options->seed == FROM_SCENE ? sampling->seed : (uint32_t)options->seed;
    sampling->pattern = options->pattern == FROM_SCENE ? sampling->pattern : (uint32_t)options->pattern;
    sampling->noise_target = options->noise == FROM_SCENE ? sampling->noise_target : (float)options->noise;

    struct rt_transport *transport = &camera->transport;
    if (options->integrator == RT_INTEGRATOR_PATH && transport->integrator != RT_INTEGRATOR_PATH) {
        transport->path_options = RT_PATH_IMPORTANCE | RT_PATH_NEXT_EVENT | RT_PATH_MIS | RT_PATH_ROULETTE;
        transport->roulette_depth = PATH_ROULETTE_DEPTH;
    }
    transport->integrator = options->integrator == FROM_SCENE ? transport->integrator : (uint32_t)options->integrator;
}

static bool override_region(struct rt_camera *camera, struct rt_rect region, struct rt_error *err)
{
    if (region.x + region.width > camera->width || region.y + region.height > camera->height) {
        return rt_fail(err, RT_INVALID, "--region %u,%u,%u,%u reaches outside the %ux%u frame of %s", region.x,
                       region.y, region.width, region.height, camera->width, camera->height, camera->outputs[0].name);
    }
    camera->region = region.width ? region : camera->region;
    return true;
}

static bool name_as_draft(struct rt_camera *camera, struct rt_error *err)
{
    const char *name = camera->outputs[0].name;
    char *stem = rt_format("%.*s" DRAFT_SUFFIX, name_stem_length(name), name);
    bool ok = camera->is_draft || outputs_rename(camera, stem, err);
    free(stem);
    camera->is_draft = true;
    return ok;
}

bool override_camera(struct rt_camera *camera, const struct rt_scene *scene, const struct frame_options *options,
                     struct rt_error *err)
{
    override_quality(camera, options);
    bool ok = (!options->draft || name_as_draft(camera, err)) && view_override(camera, scene, &options->view, err) &&
              outputs_override(camera, &options->output, err) && override_region(camera, options->region, err);
    if (ok && options->draft) {
        view_scale(camera, fmin(0.5, (double)DRAFT_SIDE_MAX / RT_MAX(camera->width, camera->height)));
    }
    return ok;
}
