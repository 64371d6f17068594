/* common/codecs/encode.h: files from interleaved pixels, made a few rows at a time. Each call appends to its sink. */
#pragma once

#include "common/base/buffer.h"
#include "common/base/pool.h"
#include "common/base/sink.h"
#include "common/codecs/stamp.h"
#include "common/scene/output.h"

struct rt_picture {
    uint32_t width, height;
    uint32_t component_count; /* 3, or 4 in a PNG or BMP */
    uint8_t *bytes;           /* row by row from the top */
};

/* Not zeroed. A picture of some size gets whole huge pages: one fault then does the work of 512. */
void *rt_alloc_picture(size_t bytes);

/* A picture that need not be in memory all at once. */
struct rt_picture_rows {
    uint32_t width, height, component_count;
    /* Row y, and how many lie there from it on. They last until the next call, which no task of the pool makes. */
    const uint8_t *(*rows_at)(void *context, uint32_t y, uint32_t *count);
    void *context;
};

/* PNG, BMP or PPM, in the output's format and depth. A PNG of colours says that it is sRGB.
 * The stamp and the pool may be NULL, and the pool never changes the bytes. */
void rt_write_picture(const struct rt_picture_rows *picture, const struct rt_output *output,
                      const struct rt_stamp *stamp, struct rt_pool *pool, struct rt_sink *sink);
void rt_encode_picture(const struct rt_picture *picture, enum rt_file_format format, struct rt_buffer *out);
/* A 16-bit PNG, of a picture whose bytes hold uint16_t in the host's order. */
void rt_encode_deep_png(const struct rt_picture *picture, struct rt_buffer *out);

struct rt_float_rows {
    uint32_t width, height;
    uint32_t component_count; /* 3, or 1 in a PFM */
    void (*fill_row)(void *context, uint32_t y, float *out);
    void *context;
    const struct rt_stamp *stamp; /* may be NULL */
};

/* Radiance HDR, which holds values from 0 to RT_HDR_VALUE_MAX. */
#define RT_HDR_VALUE_MAX 1e38
void rt_write_hdr(const struct rt_float_rows *rows, struct rt_sink *sink);
void rt_write_pfm(const struct rt_float_rows *rows, struct rt_sink *sink);
