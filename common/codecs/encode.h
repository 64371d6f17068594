/* common/codecs/encode.h: files from interleaved pixels, row by row from the top. Each call appends to out. */
#pragma once

#include "common/base/buffer.h"
#include "common/base/pool.h"
#include "common/scene/camera.h"

struct rt_picture {
    uint32_t width, height;
    uint32_t component_count; /* 3, or 4 in a PNG or BMP */
    uint8_t *bytes;
};

/* PNG, BMP or PPM. */
void rt_encode_picture(const struct rt_picture *picture, enum rt_file_format format, struct rt_buffer *out);
/* The same bytes, sooner. */
void rt_encode_picture_in_pool(const struct rt_picture *picture, enum rt_file_format format, struct rt_pool *pool,
                               struct rt_buffer *out);
/* Radiance HDR, which holds values from 0 to RT_HDR_VALUE_MAX. */
#define RT_HDR_VALUE_MAX 1e38
void rt_encode_hdr(const float *rgb, uint32_t width, uint32_t height, struct rt_buffer *out);
