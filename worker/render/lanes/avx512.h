/* worker/render/lanes/avx512.h: sixteen lanes. Include lanes.h, which has the contract. */
#pragma once

#include <immintrin.h>

#define LANES 16
#define ISA_NAME(name) name##_avx512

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
