/* worker/render/lanes/four.h: the types and comparisons of neon.h and portable.h. */
#pragma once

#define LANES 4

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
