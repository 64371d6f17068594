#include "rtctl/frames/surprises.h"

#include "common/base/log.h"
#include "common/base/memory.h"
#include "rtctl/frames/exposure.h"

static bool once(bool *warned)
{
    bool first = !*warned;
    *warned = true;
    return first;
}

void warn_and_keep(struct rt_list *warnings, char *text)
{
    rt_log_warning("%s", text);
    rt_list_append(warnings, text);
}

void warn_of_surprises(struct surprises *warned, const struct frame_options *options, const struct rt_camera *camera,
                       struct rt_list *warnings)
{
    const char *name = camera->outputs[0].name;
    bool is_part = camera->region.width < camera->width || camera->region.height < camera->height;
    if (is_part && exposure_follows_frame(camera) && once(&warned->region)) {
        warn_and_keep(warnings, rt_format("%s: the tone operator measures only the --region, so its brightness will "
                                          "differ from the whole frame's; --format exr gives the same values",
                                          name));
    }
    bool needs_samples = options->noise > 0 || options->integrator == RT_INTEGRATOR_PATH;
    if (needs_samples && !options->samples && camera->sampling.count == 1 && once(&warned->samples)) {
        warn_and_keep(warnings,
                      rt_format("%s: the scene asks for 1 sample a pixel, too few for %s; add --samples 256 or so",
                                name, options->noise > 0 ? "--noise, which only stops pixels early" : "path tracing"));
    }
}
