/* worker/render/prepare/texels.h: an image with its reduced copies, and how to read them. */
#pragma once

#include "common/base/memory.h"
#include "common/scene/assets.h"
#include "common/scene/texture.h"
#include "worker/render/lanes/quad.h"

enum { LEVELS_MAX = 17 };

/* The formats, and two more whose colours go through a table. */
enum texel_coding {
    CODING_BYTES = RT_TEXELS_RGBA8,
    CODING_RGB_FLOAT = RT_TEXELS_RGB_FLOAT,
    CODING_SHORTS = RT_TEXELS_RGBA16,
    CODING_RGBA_FLOAT = RT_TEXELS_RGBA_FLOAT,
    CODING_CURVED_BYTES,
    CODING_CURVED_SHORTS,
};

/* Calls the inline function with those arguments, and then the coding as a constant. */
#define FOR_CONSTANT_CODING(coding, function, ...)                                                                     \
    ((coding) == CODING_CURVED_BYTES ? function(__VA_ARGS__, CODING_CURVED_BYTES)                                      \
     : (coding) == CODING_BYTES      ? function(__VA_ARGS__, CODING_BYTES)                                             \
     : (coding) == CODING_RGB_FLOAT  ? function(__VA_ARGS__, CODING_RGB_FLOAT)                                         \
     : (coding) == CODING_SHORTS     ? function(__VA_ARGS__, CODING_SHORTS)                                            \
     : (coding) == CODING_RGBA_FLOAT ? function(__VA_ARGS__, CODING_RGBA_FLOAT)                                        \
                                     : function(__VA_ARGS__, CODING_CURVED_SHORTS))

struct texel_map {
    enum texel_coding coding;
    const float *curve; /* by stored value, for the curved codings */
    uint32_t width, height;
    enum rt_texture_wrap wraps[2];
    bool is_bilinear;
    float centre; /* where in its cell a texel sits when it is filtered */
    uint32_t level_count;
    const void *levels[LEVELS_MAX]; /* the image, then copies of half the size each */
};

static inline struct texel_map texel_map_of(const struct rt_image *image)
{
    return (struct texel_map){.coding = image->format,
                              .width = image->width,
                              .height = image->height,
                              .wraps = {RT_WRAP_CLAMP, RT_WRAP_CLAMP},
                              .level_count = 1,
                              .levels = {image->texels}};
}

static inline uint32_t side_at_level(uint32_t side, uint32_t level)
{
    return RT_MAX(side >> level, 1);
}

/* The value that stands for 1. */
static inline float format_top(enum rt_texel_format format)
{
    return format == RT_TEXELS_RGBA8 ? 255 : format == RT_TEXELS_RGBA16 ? 65535 : 1;
}

/* Scenes that use texels undivided count integers up to 255. */
static inline float undivided_scale(enum rt_texel_format format)
{
    return format == RT_TEXELS_RGBA16 ? 1.0F / 257 : 1;
}

LANE_INLINE vquad texel_at(const void *texels, size_t index, const float *curve, enum texel_coding coding)
{
    const uint8_t *bytes = (const uint8_t *)texels + 4 * index;
    const uint16_t *shorts = (const uint16_t *)texels + 4 * index;
    switch (coding) {
    case CODING_BYTES:
        return quad_of_bytes(bytes);
    case CODING_SHORTS:
        return quad_of_shorts(shorts);
    case CODING_CURVED_BYTES:
        return (vquad){curve[bytes[0]], curve[bytes[1]], curve[bytes[2]], bytes[3]};
    case CODING_CURVED_SHORTS:
        return (vquad){curve[shorts[0]], curve[shorts[1]], curve[shorts[2]], shorts[3]};
    case CODING_RGB_FLOAT:
        return quad_of_triple((const float *)texels + 3 * index, 1);
    case CODING_RGBA_FLOAT:
        break;
    }
    return quad_load((const float *)texels + 4 * index);
}

/* The four texels round a place, and the weights of the second column and row. */
struct texel_square {
    int32_t top, bottom; /* the rows' first texels */
    int32_t left, right;
    float across, down;
};

LANE_INLINE vquad texels_blend(const void *texels, struct texel_square at, const float *curve, enum texel_coding coding)
{
    vquad a = texel_at(texels, at.top + at.left, curve, coding), b = texel_at(texels, at.top + at.right, curve, coding);
    vquad c = texel_at(texels, at.bottom + at.left, curve, coding);
    vquad d = texel_at(texels, at.bottom + at.right, curve, coding);
    vquad upper = a + (b - a) * at.across, lower = c + (d - c) * at.across;
    return upper + (lower - upper) * at.down;
}
