#include "common/film/preview_file.h"

#include "common/film/developing.h"
#include "common/film/pixels.h"
#include "common/film/tone.h"

#include <stdlib.h>

enum {
    COMPONENT_COUNT = 4,
    SHOWN_PIXELS_MAX = 36000000, /* more would take a browser tab's memory just to be shrunk there */
};

uint64_t rt_preview_of_file_bytes(const struct rt_output *output, struct rt_rect region)
{
    /* The decoder and the encoder each hold two copies; floats are also rearranged, and measured. */
    return rt_pixel_count(region) * COMPONENT_COUNT *
           (rt_format_has_floats(output->format) ? 3 * sizeof(float) : (size_t)4 * rt_output_component_bytes(output));
}

/* Weighted by alpha, so that what is transparent does not darken an edge. */
static void average_block(const struct rt_picture *from, uint32_t left, uint32_t top, uint32_t side, uint8_t *out)
{
    uint64_t sums[3] = {0}, weight = 0;
    uint32_t width = RT_MIN(side, from->width - left), height = RT_MIN(side, from->height - top);
    for (size_t y = top; y < top + height; y++) {
        const uint8_t *pixel = from->bytes + (y * from->width + left) * from->component_count;
        for (uint32_t x = 0; x < width; x++, pixel += from->component_count) {
            uint64_t alpha = from->component_count == 4 ? pixel[3] : 255;
            for (int part = 0; part < 3; part++) {
                sums[part] += pixel[part] * alpha;
            }
            weight += alpha;
        }
    }
    for (int part = 0; part < 3; part++) {
        out[part] = weight ? (uint8_t)((sums[part] + weight / 2) / weight) : 0;
    }
    out[3] = (uint8_t)((double)weight / width / height + 0.5);
}

static void encode_shrunk(const struct rt_picture *large, uint32_t side_max, struct rt_buffer *out)
{
    uint32_t factor = (RT_MAX(large->width, large->height) + side_max - 1) / side_max;
    while ((uint64_t)large->width * large->height > (uint64_t)SHOWN_PIXELS_MAX * factor * factor) {
        factor++;
    }
    struct rt_picture small = {(large->width + factor - 1) / factor, (large->height + factor - 1) / factor,
                               COMPONENT_COUNT, NULL};
    uint8_t *pixel = small.bytes = rt_alloc_bulk((size_t)small.width * small.height, COMPONENT_COUNT);
    for (uint32_t top = 0; top < large->height; top += factor) {
        for (uint32_t left = 0; left < large->width; left += factor, pixel += COMPONENT_COUNT) {
            average_block(large, left, top, factor, pixel);
        }
    }
    rt_encode_picture(&small, RT_FORMAT_PNG, out);
    free(small.bytes);
}

bool rt_preview_of_file(const struct rt_buffer *file, const struct rt_output *output, const struct rt_output *look,
                        uint32_t side_max, struct rt_pool *pool, struct rt_buffer *out, struct rt_error *err)
{
    struct rt_picture picture;
    if (!rt_develop_file(&picture, file, output, look, pool, err)) {
        return false;
    }
    encode_shrunk(&picture, side_max, out);
    free(picture.bytes);
    return true;
}
