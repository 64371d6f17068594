#include "master/finish/thumbnail.h"

#include "common/base/memory.h"
#include "common/codecs/encode.h"

#include <stb_image.h>
#include <stdlib.h>

enum { SHRUNK_PIXELS_MAX = 4 << 20, COMPONENT_COUNT = 4 };

bool thumbnail_is_kept(const struct frame_layout *layout)
{
    const struct rt_camera *camera = &layout->camera;
    return layout->coarse_count > 0 || camera->output_count > 1 || camera->outputs[0].format != RT_FORMAT_PNG ||
           (uint64_t)camera->region.width * camera->region.height > SHRUNK_PIXELS_MAX;
}

static void average_block(const struct rt_picture *from, uint32_t left, uint32_t top, uint32_t side, uint8_t *out)
{
    uint32_t sums[COMPONENT_COUNT] = {0};
    uint32_t width = RT_MIN(side, from->width - left), height = RT_MIN(side, from->height - top);
    for (size_t y = top; y < top + height; y++) {
        const uint8_t *row = from->bytes + (y * from->width + left) * COMPONENT_COUNT;
        for (uint32_t index = 0; index < width * COMPONENT_COUNT; index++) {
            sums[index % COMPONENT_COUNT] += row[index];
        }
    }
    for (int component = 0; component < COMPONENT_COUNT; component++) {
        out[component] = (uint8_t)((double)sums[component] / (width * height) + 0.5);
    }
}

bool thumbnail_shrink(struct rt_buffer *png, uint32_t side_max, struct rt_error *err)
{
    int width, height;
    uint8_t *bytes = stbi_load_from_memory(png->data, (int)png->size, &width, &height, NULL, COMPONENT_COUNT);
    if (!bytes) {
        return rt_fail(err, RT_IO, "the picture cannot be decoded");
    }
    struct rt_picture large = {width, height, COMPONENT_COUNT, bytes};
    uint32_t factor = (RT_MAX(large.width, large.height) + side_max - 1) / side_max;
    struct rt_picture small = {(large.width + factor - 1) / factor, (large.height + factor - 1) / factor,
                               COMPONENT_COUNT, NULL};
    uint8_t *pixel = small.bytes = rt_alloc((size_t)small.width * small.height, COMPONENT_COUNT);
    for (uint32_t top = 0; top < large.height; top += factor) {
        for (uint32_t left = 0; left < large.width; left += factor, pixel += COMPONENT_COUNT) {
            average_block(&large, left, top, factor, pixel);
        }
    }
    rt_buffer_truncate(png, 0);
    rt_encode_picture(&small, RT_FORMAT_PNG, png);
    free(small.bytes);
    stbi_image_free(bytes);
    return true;
}
