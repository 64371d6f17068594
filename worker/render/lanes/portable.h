/* worker/render/lanes/portable.h: four lanes in the compiler's own vectors. Include lanes.h, which has the contract. */
#pragma once

#define LANES 4
#define ISA_NAME(name) name##_portable

typedef float vfloat __attribute__((vector_size(16), may_alias));
typedef int32_t vint __attribute__((vector_size(16), may_alias));
typedef uint32_t vuint __attribute__((vector_size(16), may_alias));
typedef vint vmask;

LANE_INLINE vmask vlt(vfloat a, vfloat b)
{
    return a < b;
}

LANE_INLINE vmask vle(vfloat a, vfloat b)
{
    return a <= b;
}

LANE_INLINE vmask veq(vfloat a, vfloat b)
{
    return a == b;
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
    return (vfloat)(((vint)a & mask) | ((vint)b & ~mask));
}

LANE_INLINE vfloat vmin(vfloat a, vfloat b)
{
    return vselect(a < b, a, b);
}

LANE_INLINE vfloat vmax(vfloat a, vfloat b)
{
    return vselect(a > b, a, b);
}

LANE_INLINE vfloat vsqrt(vfloat a)
{
    return (vfloat){__builtin_sqrtf(a[0]), __builtin_sqrtf(a[1]), __builtin_sqrtf(a[2]), __builtin_sqrtf(a[3])};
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
    vint bits = mask & (vint){1, 2, 4, 8};
    return (unsigned)(bits[0] | bits[1] | bits[2] | bits[3]);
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
