/* worker/render/kernel/sampling/random.h: random numbers as a pure function of pixel, sample, path and purpose.
 *
 * Each purpose draws from the first two Sobol dimensions, Owen-scrambled, in an order shuffled by its own seed
 * (Burley 2020). So any number of a pixel's samples is stratified in every pair, and no two pairs or pixels agree. */
#pragma once

#include "worker/render/kernel/sampling/maths.h"
#include "worker/render/prepare/distribution.h"

enum purpose {
    DRAW_PIXEL,
    DRAW_LENS,
    DRAW_TIME,
    DRAW_BRANCH,
    DRAW_BOUNCE,
    DRAW_ROUGH_REFLECTION,
    DRAW_ROUGH_REFRACTION,
    DRAW_ENVIRONMENT,
    DRAW_FAINT_REFLECTION,
    DRAW_FAINT_REFRACTION,
    DRAW_CHILD,
    DRAW_LIGHTS,                /* and upwards */
    DRAW_MANY_LIGHTS = 1 << 29, /* and upwards */
    DRAW_WAVELENGTH = 1 << 30,
    DRAW_BEACON,
    DRAW_FAINT_LIGHTS, /* and upwards */
    DRAW_TO_LENSES = 3 << 29,
    DRAW_FAINT_SHADOWS, /* and upwards */
};

struct sampler {
    vuint seed;           /* of the pixel and the path so far */
    vuint reversed_index; /* the sample's number in its pixel, with its bits in reverse order */
};

/* Uniform over all 32 bits. */
struct draw {
    vuint u, v;
};

/* Wellons' lowbias32. */
LANE_INLINE vuint hash(vuint x)
{
    x = (x ^ x >> 16) * 0x7feb352d;
    x = (x ^ x >> 15) * 0x846ca68b;
    return x ^ x >> 16;
}

LANE_INLINE vuint seed_for(vuint seed, uint32_t purpose)
{
    return hash(seed + (purpose + 1) * 0x9e3779b9);
}

/* Flips each bit by the seed and the bits below it: Owen's scramble on reversed bits (Vegdahl 2021). */
LANE_INLINE vuint scramble(vuint x, vuint seed)
{
    x ^= x * 0x3d20adea;
    x = (x + seed) * (seed >> 16 | 1);
    x ^= x * 0x05526c56;
    return x ^ x * 0x53a22864;
}

/* Sobol's second matrix is Pascal's triangle modulo 2, which factors into five steps. */
LANE_INLINE vuint reversed_second_dimension(vuint index)
{
    index ^= index >> 16;
    index ^= index >> 8 & 0x00ff00ff;
    index ^= index >> 4 & 0x0f0f0f0f;
    index ^= index >> 2 & 0x33333333;
    return index ^ (index >> 1 & 0x55555555);
}

LANE_INLINE struct draw draw_pair(struct sampler sampler, uint32_t purpose)
{
    vuint seed = seed_for(sampler.seed, purpose), index = vreverse_bits(scramble(sampler.reversed_index, seed));
    vuint u_seed = (seed ^ seed >> 15) * 0x2c1b3c6d, v_seed = (seed ^ seed >> 13) * 0x297a2d39;
    return (struct draw){
        vreverse_bits(scramble(index, u_seed ^ u_seed >> 16)),
        vreverse_bits(scramble(reversed_second_dimension(index), v_seed ^ v_seed >> 16)),
    };
}

/* Not stratified. */
LANE_INLINE struct draw draw_independent_pair(struct sampler sampler, uint32_t purpose)
{
    vuint u = hash(seed_for(sampler.seed, purpose) ^ hash(sampler.reversed_index));
    return (struct draw){u, seed_for(u, purpose)};
}

/* In [0, 1). */
LANE_INLINE vfloat fraction_of(vuint bits)
{
    return vfloat_of((vint)(bits >> 8)) * 0x1p-24F;
}

/* The inverse of fraction_of, for any number. */
LANE_INLINE vuint bits_of(vfloat fraction)
{
    return (vuint)vtruncate(vclamp(fraction, 0, 1 - 0x1p-24F) * 0x1p24F) << 8;
}

/* In [-0.5, 0.5). */
LANE_INLINE vfloat offset_of(vuint bits)
{
    return fraction_of(bits) - 0.5F;
}

LANE_INLINE struct vvec3 direction_at(vfloat sine, vfloat cosine, vuint turn_bits)
{
    struct angle turn = angle_of_turns(fraction_of(turn_bits));
    return (struct vvec3){sine * turn.cos, sine * turn.sin, cosine};
}

/* About z, with density z / pi. */
LANE_INLINE struct vvec3 cosine_direction(struct draw draw)
{
    vfloat u = fraction_of(draw.u);
    return direction_at(vsqrt(u), vsqrt(1.0F - u), draw.v);
}

/* About z, evenly over the cap that reaches `height` down from the pole: 1 is a hemisphere and 2 the sphere. */
LANE_INLINE struct vvec3 cap_direction(struct draw draw, vfloat height)
{
    vfloat drop = fraction_of(draw.u) * height;
    return direction_at(vsqrt(drop * (2.0F - drop)), 1.0F - drop, draw.v);
}

struct choice {
    vint index;
    vfloat probability;
    vfloat remainder; /* a fresh number in [0, 1] */
};

/* The row and index must be in range in every lane. */
LANE_INLINE vfloat distribution_probability(const struct distribution *distribution, vint row, vint index)
{
    vint at = row * (int32_t)(distribution->count + 1) + index;
    return vfloat_of(vigather(distribution->starts + 1, at) - vigather(distribution->starts, at)) *
           (1.0F / DISTRIBUTION_TOTAL);
}

LANE_INLINE struct choice distribution_choose(const struct distribution *distribution, vint row, vuint bits)
{
    vint value = (vint)(bits >> (32 - DISTRIBUTION_BITS)), row_start = row * (int32_t)(distribution->count + 1);
    vint step = row * ((1 << distribution->guide_bits) + 1) + (value >> (DISTRIBUTION_BITS - distribution->guide_bits));
    vint low = vigather(distribution->guides, step), high = vigather(distribution->guides + 1, step);
    while (vany(vilt(low, high))) {
        vint middle = (low + high + 1) >> 1;
        vmask before = vilt(value, vigather(distribution->starts, row_start + middle));
        low = viselect(before, low, middle);
        high = viselect(before, middle - 1, high);
    }
    vint start = vigather(distribution->starts, row_start + low);
    vfloat width = vfloat_of(vigather(distribution->starts + 1, row_start + low) - start);
    return (struct choice){low, width * (1.0F / DISTRIBUTION_TOTAL), (vfloat_of(value - start) + 0.5F) / width};
}
