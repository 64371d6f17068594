/* worker/render/lanes/avx2.h: eight lanes. Include lanes.h, which has the contract. */
#pragma once

#include <immintrin.h>

#define LANES 8
#define ISA_NAME(name) name##_avx2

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

LANE_INLINE vfloat vcompress(unsigned bits, vfloat a)
{
    uint32_t nibbles = _pext_u32(0x76543210, _pdep_u32(bits, 0x11111111) * 15);
    vuint order = ((vuint){0} + nibbles) >> (vuint){0, 4, 8, 12, 16, 20, 24, 28};
    return _mm256_permutevar8x32_ps(a, (__m256i)order);
}
