/* common/codecs/exr.h: OpenEXR files, through the exr module. Any thread. */
#pragma once

#include "common/base/buffer.h"
#include "common/codecs/exr_source.h"

struct rt_exr_pixels {
    uint32_t width, height;
    float *rgba; /* row by row from the top, as the file has them: not always finite. The caller frees it */
};

/* The data window. Refuses one of over pixels_max pixels with RT_LIMIT, from the header. Y or a lone channel is grey.
 */
bool rt_exr_decode(struct rt_exr_pixels *out, const void *data, size_t size, size_t pixels_max, struct rt_error *err);
/* Appends a file of ZIP scan lines. It holds 16 rows at a time, and twice that again for compressing them. */
bool rt_exr_write(const struct rt_exr_source *source, struct rt_sink *sink, struct rt_error *err);
