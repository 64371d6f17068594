#include "common/scene/camera.h"

uint32_t rt_camera_channels(const struct rt_camera *camera)
{
    uint32_t channels = 0;
    for (uint32_t index = 0; index < camera->output_count; index++) {
        const struct rt_output *output = &camera->outputs[index];
        channels |= 1U << output->channel | (output->transparent ? 1U << RT_CHANNEL_ALPHA : 0);
        channels |= output->denoised ? 1U << RT_CHANNEL_GUIDE_ALBEDO | 1U << RT_CHANNEL_GUIDE_NORMAL : 0;
        channels |= output->multilayer ? RT_LAYER_CHANNELS : 0;
    }
    bool denoises_alpha = channels & 1U << RT_CHANNEL_GUIDE_ALBEDO && channels & 1U << RT_CHANNEL_ALPHA;
    return channels | (denoises_alpha ? 1U << RT_CHANNEL_CATCHER : 0);
}

uint32_t rt_camera_denoised_channels(const struct rt_camera *camera)
{
    for (uint32_t index = 0; index < camera->output_count; index++) {
        if (camera->outputs[index].denoised) {
            return rt_camera_channels(camera) & (1U << RT_CHANNEL_COLOR | 1U << RT_CHANNEL_ALPHA);
        }
    }
    return 0;
}
