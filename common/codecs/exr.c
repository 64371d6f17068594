#include "common/codecs/exr.h"

#include "common/base/module.h"
#include "common/codecs/decoding.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

bool rt_exr_matches(const void *data, size_t size)
{
    return size >= 4 && memcmp(data, "v/1\x01", 4) == 0;
}

bool rt_exr_decode(struct rt_exr_pixels *out, const void *data, size_t size, size_t pixels_max, struct rt_error *err)
{
    struct rt_decoding decoding = rt_decoding_of(data, size, pixels_max, err);
    if (!rt_decode_in_module(&decoding, "exr")) {
        free(decoding.texels);
        return false;
    }
    *out = (struct rt_exr_pixels){decoding.width, decoding.height, decoding.texels};
    return true;
}

bool rt_exr_write(const struct rt_exr_source *source, struct rt_sink *sink, struct rt_error *err)
{
    const struct rt_exr_module *module = rt_module_load("exr", err);
    return module && module->write(source, sink, err);
}

struct planes {
    const struct rt_exr_plane *items;
    size_t width;
};

static void copy_row(void *context, uint32_t channel_index, uint32_t y, float *out)
{
    const struct planes *planes = context;
    memcpy(out, planes->items[channel_index].values + y * planes->width, planes->width * sizeof *out);
}

bool rt_exr_encode(const struct rt_exr_plane *planes, uint32_t plane_count, uint32_t width, uint32_t height,
                   struct rt_buffer *out, struct rt_error *err)
{
    assert(plane_count <= RT_EXR_PLANES_MAX);
    struct rt_exr_channel channels[RT_EXR_PLANES_MAX] = {0};
    for (uint32_t index = 0; index < plane_count; index++) {
        channels[index].name = planes[index].name;
    }
    struct rt_exr_source source = {.width = width,
                                   .height = height,
                                   .channels = channels,
                                   .channel_count = plane_count,
                                   .fill_row = copy_row,
                                   .context = &(struct planes){planes, width}};
    struct rt_sink sink = rt_buffer_sink(out);
    return rt_exr_write(&source, &sink, err);
}
