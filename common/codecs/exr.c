#include "common/codecs/exr.h"

#include "common/base/module.h"
#include "common/codecs/decoding.h"

#include <stdlib.h>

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
