/* common/codecs/decoder.h: what the decoder of one image format is given, in this program or in a module. */
#pragma once

#include "common/base/error.h"

#include <stddef.h>
#include <stdint.h>

#define RT_IMAGE_CUT_OFF "the image is cut off"

enum rt_texel_layout { RT_RGBA_BYTES, RT_RGBA_SHORTS, RT_RGB_FLOATS, RT_RGBA_FLOATS };

struct rt_decoding {
    const uint8_t *data;
    size_t size;
    uint64_t pixels_max;
    struct rt_error *err;
    /* Checks the size that a header claims and makes room for it, once. pixels_per_byte_max is the most that the
     * format can pack, or 0 if there is no such bound. Whoever started the decoding frees the texels. */
    bool (*allocate)(struct rt_decoding *decoding, uint64_t width, uint64_t height, enum rt_texel_layout layout,
                     uint64_t pixels_per_byte_max);

    uint32_t width, height;
    enum rt_texel_layout layout;
    void *texels; /* row by row from the top */

    /* A decoder sets the following where they apply. */
    bool is_premultiplied;
    bool has_primaries; /* other than sRGB's; only with floats */
    double srgb_from_stored[3][3];
    /* Where floats are only a part of the picture, or reach past it: its size, and their top left corner in it. */
    uint64_t canvas_width, canvas_height;
    int64_t left, top;
    bool has_alpha; /* if so, the rest of the canvas is clear, and otherwise black */
};

/* The table of the png, jpeg, webp and tiff modules, and the start of the exr module's. */
struct rt_decoder_module {
    bool (*decode)(struct rt_decoding *decoding);
};
