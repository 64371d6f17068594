/* worker/render/lanes/avx2.h: eight lanes. Include lanes.h, which has the contract. */
#pragma once

#include <immintrin.h>

#define LANES 8

typedef float vfloat __attribute__((vector_size(32), may_alias));
typedef int32_t vint __attribute__((vector_size(32), may_alias));
typedef uint32_t vuint __attribute__((vector_size(32), may_alias));
typedef vint vmask;

LANE_INLINE vfloat vmin(vfloat a, vfloat b)
{
    return _mm256_min_ps(a, b);
}

LANE_INLINE vfloat vmax(vfloat a, vfloat b)
{
    return _mm256_max_ps(a, b);
}

LANE_INLINE vfloat vsqrt(vfloat a)
{
    return _mm256_sqrt_ps(a);
}

LANE_INLINE vfloat vfloor(vfloat a)
{
    return _mm256_floor_ps(a);
}

LANE_INLINE vfloat vfast_madd(vfloat a, vfloat b, vfloat c)
{
    return _mm256_fmadd_ps(a, b, c);
}

LANE_INLINE vmask vlt(vfloat a, vfloat b)
{
    return (vmask)_mm256_cmp_ps(a, b, _CMP_LT_OQ);
}

LANE_INLINE vmask vle(vfloat a, vfloat b)
{
    return (vmask)_mm256_cmp_ps(a, b, _CMP_LE_OQ);
}

LANE_INLINE vmask veq(vfloat a, vfloat b)
{
    return (vmask)_mm256_cmp_ps(a, b, _CMP_EQ_OQ);
}

LANE_INLINE vmask vilt(vint a, vint b)
{
    return a < b;
}

LANE_INLINE vmask vieq(vint a, vint b)
{
    return a == b;
}

LANE_INLINE vfloat vselect(vmask mask, vfloat a, vfloat b)
{
    return _mm256_blendv_ps(b, a, (vfloat)mask);
}

LANE_INLINE unsigned vbits(vmask mask)
{
    return (unsigned)_mm256_movemask_ps((vfloat)mask);
}

LANE_INLINE vmask vmask_of(unsigned bits)
{
    return ((vint){1, 2, 4, 8, 16, 32, 64, 128} & (int32_t)bits) != 0;
}

LANE_INLINE vfloat vgather(const void *base, vint index)
{
    return _mm256_i32gather_ps(base, (__m256i)index, 4);
}

/* For each mask, the indices of its set bits, a byte each. */
extern const uint64_t lanes_of_mask[256];

LANE_INLINE vfloat vcompress(unsigned bits, vfloat a)
{
#ifdef __AVX512VL__
    return _mm256_maskz_compress_ps((__mmask8)bits, a);
#else
    return _mm256_permutevar8x32_ps(a, _mm256_cvtepu8_epi32(_mm_loadl_epi64((const __m128i *)&lanes_of_mask[bits])));
#endif
}

LANE_INLINE float vleast(vfloat a)
{
    __m128 half = _mm_min_ps(_mm256_castps256_ps128(a), _mm256_extractf128_ps(a, 1));
    half = _mm_min_ps(half, _mm_movehl_ps(half, half));
    return _mm_cvtss_f32(_mm_min_ss(half, _mm_movehdup_ps(half)));
}

LANE_INLINE vfloat vproduct_error(vfloat a, vfloat b)
{
    return _mm256_fmsub_ps(a, b, a * b);
}

LANE_INLINE vuint vreverse_bits(vuint a)
{
    __m256i nibble = _mm256_set1_epi8(15);
    __m256i table = _mm256_broadcastsi128_si256(_mm_setr_epi8(0, 8, 4, 12, 2, 10, 6, 14, 1, 9, 5, 13, 3, 11, 7, 15));
    __m256i swap = _mm256_broadcastsi128_si256(_mm_setr_epi8(3, 2, 1, 0, 7, 6, 5, 4, 11, 10, 9, 8, 15, 14, 13, 12));
    __m256i bytes = _mm256_shuffle_epi8((__m256i)a, swap);
    return (vuint)(_mm256_shuffle_epi8((__m256i)((vuint)table << 4), bytes & nibble) |
                   _mm256_shuffle_epi8(table, (__m256i)((vuint)bytes >> 4) & nibble));
}

LANE_INLINE unsigned vsign_bits(vfloat a)
{
    return vbits((vmask)a);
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
        twos[index] = vmax(_mm256_unpacklo_ps(a, b), _mm256_unpackhi_ps(a, b));
    }
#pragma GCC unroll 2
    for (int index = 0; index < 2; index++) {
        vfloat a = twos[2 * index], b = twos[2 * index + 1];
        fours[index] = vmax(_mm256_shuffle_ps(a, b, 0x44), _mm256_shuffle_ps(a, b, 0xEE));
    }
    return vmax(_mm256_blend_ps(fours[0], fours[1], 0xF0), _mm256_permute2f128_ps(fours[0], fours[1], 0x21));
}
