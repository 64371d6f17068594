#include "rtctl/frames/surprises.h"

#include "common/base/log.h"
#include "rtctl/frames/exposure.h"
#include "rtctl/frames/view.h"

static bool once(bool *warned)
{
    bool first = !*warned;
    *warned = true;
    return first;
}

/* Exporters give a camera's own up, which leans with its gaze. The world's is the axis that leaves the camera level. */
static const char *likely_up_axis(const struct rt_camera *camera)
{
    static const char *const names[][2] = {{"x", "-x"}, {"y", "-y"}, {"z", "-z"}};
    const float up[] = {camera->up_hint.x, camera->up_hint.y, camera->up_hint.z};
    const float right[] = {camera->view.right.x, camera->view.right.y, camera->view.right.z};
    int best = 0;
    for (int axis = 1; axis < 3; axis++) {
        best = fabsf(up[axis]) - 4 * fabsf(right[axis]) > fabsf(up[best]) - 4 * fabsf(right[best]) ? axis : best;
    }
    return fabsf(up[best]) < 0.999F ? names[best][up[best] < 0] : NULL;
}

void warn_of_surprises(struct surprises *warned, const struct frame_options *options, const struct rt_camera *before,
                       const struct rt_camera *camera)
{
    const char *name = camera->outputs[0].name;
    double stretch = view_pixel_aspect(camera) / view_pixel_aspect(before);
    if (options->view.fov_degrees == 0 && fabs(stretch - 1) > 0.02 && once(&warned->stretch)) {
        rt_log_warning("%s: %ux%u stretches a view that is made for %ux%u; add --fov to keep pixels square", name,
                       camera->width, camera->height, before->width, before->height);
    }
    bool is_part = camera->region.width < camera->width || camera->region.height < camera->height;
    if (is_part && !options->view.orbit_count && exposure_follows_frame(camera) && once(&warned->region)) {
        rt_log_warning("%s: the tone operator measures only the --region, so its brightness will differ from the "
                       "whole frame's; --format exr gives the same values",
                       name);
    }
    bool needs_samples = options->noise > 0 || options->integrator == RT_INTEGRATOR_PATH;
    if (needs_samples && !options->samples && camera->sampling.count == 1 && once(&warned->samples)) {
        rt_log_warning("%s: the scene asks for 1 sample a pixel, too few for %s; add --samples 256 or so", name,
                       options->noise > 0 ? "--noise, which only stops pixels early" : "path tracing");
    }
    if (options->view.orbit_count && likely_up_axis(camera) && once(&warned->tilt)) {
        rt_log_warning("%s: the camera's up axis is tilted, and the orbit with it; --up %s makes it level", name,
                       likely_up_axis(camera));
    }
}
