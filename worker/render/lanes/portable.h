/* worker/render/lanes/portable.h: four lanes in the compiler's own vectors. Include lanes.h, which has the contract. */
#pragma once

#include "worker/render/lanes/four.h"

/* Compilers miss a few single instructions that every x86-64 has, so those are named. */
#ifdef __SSE2__
#include <xmmintrin.h>
#endif

LANE_INLINE vfloat vselect(vmask mask, vfloat a, vfloat b)
{
    return (vfloat)(((vint)a & mask) | ((vint)b & ~mask));
}

LANE_INLINE vfloat vmin(vfloat a, vfloat b)
{
#ifdef __SSE2__
    return _mm_min_ps(a, b);
#else
    return vselect(a < b, a, b);
#endif
}

LANE_INLINE vfloat vmax(vfloat a, vfloat b)
{
#ifdef __SSE2__
    return _mm_max_ps(a, b);
#else
    return vselect(a > b, a, b);
#endif
}

LANE_INLINE vfloat vsqrt(vfloat a)
{
#ifdef __SSE2__
    return _mm_sqrt_ps(a);
#else
    return (vfloat){__builtin_sqrtf(a[0]), __builtin_sqrtf(a[1]), __builtin_sqrtf(a[2]), __builtin_sqrtf(a[3])};
#endif
}

LANE_INLINE vfloat vfloor(vfloat a)
{
    return (vfloat){__builtin_floorf(a[0]), __builtin_floorf(a[1]), __builtin_floorf(a[2]), __builtin_floorf(a[3])};
}

LANE_INLINE vfloat vfast_madd(vfloat a, vfloat b, vfloat c)
{
    return a * b + c;
}

LANE_INLINE vmask vmask_of(unsigned bits)
{
    return ((vint){1, 2, 4, 8} & (int32_t)bits) != 0;
}

LANE_INLINE unsigned vbits(vmask mask)
{
#ifdef __SSE2__
    return (unsigned)_mm_movemask_ps((vfloat)mask);
#else
    vint bits = mask & (vint){1, 2, 4, 8};
    return (unsigned)(bits[0] | bits[1] | bits[2] | bits[3]);
#endif
}

LANE_INLINE vfloat vgather(const void *base, vint index)
{
    float values[LANES];
    for (int lane = 0; lane < LANES; lane++) {
        memcpy(&values[lane], (const float *)base + index[lane], sizeof(float));
    }
    return (vfloat){values[0], values[1], values[2], values[3]};
}

LANE_INLINE vfloat vcompress(unsigned bits, vfloat a)
{
    vint from = (vint)a, packed = from;
    for (int lane = 0, count = 0; lane < LANES; lane++) {
        packed[count] = from[lane];
        count += (int)(bits >> lane & 1);
    }
    return (vfloat)packed;
}

LANE_INLINE float vleast(vfloat a)
{
    a = vmin(a, (vfloat){a[2], a[3], a[0], a[1]});
    return vmin(a, (vfloat){a[1], a[0], a[3], a[2]})[0];
}

/* A product of two floats is exact as a double. */
LANE_INLINE vfloat vproduct_error(vfloat a, vfloat b)
{
    typedef double wide __attribute__((vector_size(32)));
    wide exact = __builtin_convertvector(a, wide) * __builtin_convertvector(b, wide);
    return __builtin_convertvector(exact - __builtin_convertvector(a * b, wide), vfloat);
}

LANE_INLINE vuint vreverse_bits(vuint a)
{
    a = a << 16 | a >> 16;
    a = (a & 0x00FF00FF) << 8 | (a >> 8 & 0x00FF00FF);
    a = (a & 0x0F0F0F0F) << 4 | (a >> 4 & 0x0F0F0F0F);
    a = (a & 0x33333333) << 2 | (a >> 2 & 0x33333333);
    return (a & 0x55555555) << 1 | (a >> 1 & 0x55555555);
}

LANE_INLINE unsigned vsign_bits(vfloat a)
{
    return vbits((vint)a >> 31);
}

LANE_INLINE unsigned vcount(unsigned bits)
{
    return 0x4332322132212110U >> 4 * bits & 7;
}

LANE_INLINE vfloat vmost_of_each(const vfloat *rows)
{
    vfloat a = vmax(__builtin_shufflevector(rows[0], rows[1], 0, 4, 1, 5),
                    __builtin_shufflevector(rows[0], rows[1], 2, 6, 3, 7));
    vfloat b = vmax(__builtin_shufflevector(rows[2], rows[3], 0, 4, 1, 5),
                    __builtin_shufflevector(rows[2], rows[3], 2, 6, 3, 7));
    return vmax(__builtin_shufflevector(a, b, 0, 1, 4, 5), __builtin_shufflevector(a, b, 2, 3, 6, 7));
}
