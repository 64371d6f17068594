/* common/scene/texture.h: an image or a pattern, and how it is laid on a surface. */
#pragma once

#include "common/math/vector.h"

#include <stdint.h>

enum rt_texture_kind { RT_TEXTURE_IMAGE, RT_TEXTURE_PERLIN, RT_TEXTURE_CHECKERBOARD };
enum rt_texture_curve { RT_CURVE_LINEAR, RT_CURVE_GAMMA_22, RT_CURVE_SRGB };

enum rt_texture_filter {
    RT_FILTER_NEAREST,
    RT_FILTER_BILINEAR,
    RT_FILTER_MIPMAP, /* bilinear, in the reduced copy of the image that suits the ray's footprint */
};

enum rt_texture_wrap {
    RT_WRAP_COURSE, /* repeats; texels sit at cell corners, the filter clamps at the edges, and the curve comes last */
    RT_WRAP_REPEAT, /* in this and the next two, texels sit at cell centres and are decoded before they are filtered */
    RT_WRAP_CLAMP,
    RT_WRAP_MIRROR,
};

/* What a slot that wants one number reads of a texel. */
enum rt_texture_part { RT_PART_OF_SLOT, RT_PART_RED, RT_PART_GREEN, RT_PART_BLUE, RT_PART_ALPHA, RT_PART_LUMINANCE };

struct rt_texture {
    uint32_t kind; /* enum rt_texture_kind */
    uint32_t image_index;
    uint32_t filter;       /* enum rt_texture_filter */
    uint32_t wrap, wrap_v; /* enum rt_texture_wrap, along u and v; both are RT_WRAP_COURSE or neither is */
    float normalizer;      /* divides a texel's colour. Alpha always runs from 0 to 1 */
    uint32_t curve;        /* enum rt_texture_curve; undone after that division, and never on alpha */
    uint32_t part;         /* enum rt_texture_part */
    float strength;        /* a bump map's factor; scales a normal map's tilt */

    uint32_t uv_set;
    /* If set, coordinates are scaled, turned (in radians) and then offset, as in glTF's KHR_texture_transform. */
    uint32_t is_transformed;
    float uv_scale[2], uv_rotation, uv_offset[2];

    /* UDIM: tile 1001 + floor(u) + 10 * floor(1 - v), or 0 for a plain texture. The tiles of a set differ in their
     * images and normalizers alone, and each names the next: a higher texture index, or 0 at the end. */
    uint32_t udim_tile, next_tile;

    float scale; /* of noise and checkerboard */
    uint32_t octave_count, noise_is_absolute;
    float checker_offset;
    struct rt_vec3 black, white;
};
