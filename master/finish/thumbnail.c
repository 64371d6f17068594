#include "master/finish/thumbnail.h"

enum { SHRUNK_PIXELS_MAX = 4 << 20 };

bool thumbnail_is_kept(const struct frame_layout *layout)
{
    const struct rt_camera *camera = &layout->camera;
    return layout->coarse_count > 0 || camera->output_count > 1 || camera->outputs[0].format != RT_FORMAT_PNG ||
           (uint64_t)camera->region.width * camera->region.height > SHRUNK_PIXELS_MAX;
}
