/* worker/render/lanes/avx512.h: sixteen lanes. Include lanes.h, which has the contract. */
#pragma once

#include <immintrin.h>

#define LANES 16

typedef float vfloat __attribute__((vector_size(64), may_alias));
typedef int32_t vint __attribute__((vector_size(64), may_alias));
typedef uint32_t vuint __attribute__((vector_size(64), may_alias));
typedef uint16_t vmask;

LANE_INLINE vfloat vmin(vfloat a, vfloat b)
{
    return _mm512_min_ps(a, b);
}

LANE_INLINE vfloat vmax(vfloat a, vfloat b)
{
    return _mm512_max_ps(a, b);
}

LANE_INLINE vfloat vsqrt(vfloat a)
{
    return _mm512_sqrt_ps(a);
}

LANE_INLINE vfloat vfloor(vfloat a)
{
    return _mm512_roundscale_ps(a, _MM_FROUND_TO_NEG_INF);
}

LANE_INLINE vfloat vfast_madd(vfloat a, vfloat b, vfloat c)
{
    return _mm512_fmadd_ps(a, b, c);
}

LANE_INLINE vmask vlt(vfloat a, vfloat b)
{
    return _mm512_cmp_ps_mask(a, b, _CMP_LT_OQ);
}

LANE_INLINE vmask vle(vfloat a, vfloat b)
{
    return _mm512_cmp_ps_mask(a, b, _CMP_LE_OQ);
}

LANE_INLINE vmask veq(vfloat a, vfloat b)
{
    return _mm512_cmp_ps_mask(a, b, _CMP_EQ_OQ);
}

LANE_INLINE vmask vilt(vint a, vint b)
{
    return _mm512_cmpgt_epi32_mask((__m512i)b, (__m512i)a);
}

LANE_INLINE vmask vieq(vint a, vint b)
{
    return _mm512_cmpeq_epi32_mask((__m512i)a, (__m512i)b);
}

LANE_INLINE vfloat vselect(vmask mask, vfloat a, vfloat b)
{
    return _mm512_mask_blend_ps(mask, b, a);
}

LANE_INLINE unsigned vbits(vmask mask)
{
    return mask;
}

LANE_INLINE vmask vmask_of(unsigned bits)
{
    return (vmask)bits;
}

LANE_INLINE vfloat vgather(const void *base, vint index)
{
    return _mm512_i32gather_ps((__m512i)index, base, 4);
}

LANE_INLINE vfloat vcompress(unsigned bits, vfloat a)
{
    return _mm512_maskz_compress_ps((vmask)bits, a);
}

LANE_INLINE float vleast(vfloat a)
{
    return _mm512_reduce_min_ps(a);
}

LANE_INLINE vfloat vproduct_error(vfloat a, vfloat b)
{
    return _mm512_fmsub_ps(a, b, a * b);
}

LANE_INLINE vuint vreverse_bits(vuint a)
{
    __m512i nibble = _mm512_set1_epi8(15);
    __m512i table = _mm512_broadcast_i32x4(_mm_setr_epi8(0, 8, 4, 12, 2, 10, 6, 14, 1, 9, 5, 13, 3, 11, 7, 15));
    __m512i swap = _mm512_broadcast_i32x4(_mm_setr_epi8(3, 2, 1, 0, 7, 6, 5, 4, 11, 10, 9, 8, 15, 14, 13, 12));
    __m512i bytes = _mm512_shuffle_epi8((__m512i)a, swap);
    return (vuint)(_mm512_shuffle_epi8((__m512i)((vuint)table << 4), bytes & nibble) |
                   _mm512_shuffle_epi8(table, (__m512i)((vuint)bytes >> 4) & nibble));
}

LANE_INLINE unsigned vsign_bits(vfloat a)
{
    return _mm512_movepi32_mask((__m512i)a);
}

LANE_INLINE unsigned vcount(unsigned bits)
{
    return (unsigned)__builtin_popcount(bits);
}

LANE_INLINE vfloat vmost_of_each(const vfloat *rows)
{
    vfloat twos[4], fours[2];
#pragma GCC unroll 4
    for (int index = 0; index < 4; index++) {
        vfloat a = rows[2 * index], b = rows[2 * index + 1];
        twos[index] = vmax(_mm512_unpacklo_ps(a, b), _mm512_unpackhi_ps(a, b));
    }
#pragma GCC unroll 2
    for (int index = 0; index < 2; index++) {
        vfloat a = twos[2 * index], b = twos[2 * index + 1];
        fours[index] = vmax(_mm512_shuffle_ps(a, b, 0x44), _mm512_shuffle_ps(a, b, 0xEE));
    }
    vfloat halves =
        vmax(_mm512_shuffle_f32x4(fours[0], fours[1], 0x44), _mm512_shuffle_f32x4(fours[0], fours[1], 0xEE));
    return vmax(_mm512_shuffle_f32x4(halves, halves, 0x88), _mm512_shuffle_f32x4(halves, halves, 0xDD));
}

/* The rest is for work on a node or leaf, which is eight wide, and so takes two rows in the halves of a register. */

/* vmax where the mask is set, and else a. */
LANE_INLINE vfloat vmax_where(vmask mask, vfloat a, vfloat b)
{
    return _mm512_mask_max_ps(a, mask, a, b);
}

LANE_INLINE vfloat vmin_where(vmask mask, vfloat a, vfloat b)
{
    return _mm512_mask_min_ps(a, mask, a, b);
}

LANE_INLINE vfloat vload_halves(const float *low, const float *high)
{
    return _mm512_insertf32x8(_mm512_castps256_ps512(_mm256_loadu_ps(low)), _mm256_loadu_ps(high), 1);
}

LANE_INLINE vfloat vload_twice(const float *from)
{
    return _mm512_broadcast_f32x8(_mm256_loadu_ps(from));
}

/* That lane throughout the low half, and the next throughout the high half. */
LANE_INLINE vfloat vsplat_halves(vfloat a, int lane)
{
    return _mm512_permutexvar_ps((__m512i)((vint){0, 0, 0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 1, 1, 1, 1} + lane), a);
}

LANE_INLINE vfloat vswap_halves(vfloat a)
{
    return _mm512_shuffle_f32x4(a, a, 0x4E);
}
