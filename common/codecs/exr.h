/* common/codecs/exr.h: OpenEXR files, through tinyexr.
 *
 * tinyexr brings in libstdc++, which slows the start of a program, so it is loaded at the first call. Any thread. */
#pragma once

#include "common/base/buffer.h"

enum { RT_EXR_PLANES_MAX = 4 };

struct rt_exr_plane {
    const char *name;
    const float *values; /* row by row from the top */
};

struct rt_exr_pixels {
    uint32_t width, height;
    float *rgba; /* row by row from the top, as the file has them: not always finite. The caller frees it */
};

/* Whether the bytes start as an EXR file does. Loads nothing. */
bool rt_exr_matches(const void *data, size_t size);
/* Refuses a picture of over pixels_max pixels with RT_LIMIT, from its header. Y or a lone channel is grey. */
bool rt_exr_decode(struct rt_exr_pixels *out, const void *data, size_t size, size_t pixels_max, struct rt_error *err);
/* Appends a file of 32-bit floats. The planes come in the alphabetical order of their names. */
bool rt_exr_encode(const struct rt_exr_plane *planes, uint32_t plane_count, uint32_t width, uint32_t height,
                   struct rt_buffer *out, struct rt_error *err);
