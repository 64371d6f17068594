/* worker/render/lanes/lanes.h: the only code that knows the instruction set.
 *
 * vfloat, vint and vuint are native registers of LANES 32-bit values. C's operators work on them lane by lane, also
 * with a scalar on one side; v[i] is one lane, and a cast keeps the bits. Each set's header adds, with the same bits:
 *
 *   vmin, vmax        the second argument if either is NaN or both are zero
 *   vsqrt, vfloor     exact
 *   vlt, vle, veq     of floats, false on NaN; vilt, vieq of signed integers
 *   vselect(m, a, b)  a where m is set, else b
 *   vbits, vmask_of   a mask to and from an integer with bit n for lane n; masks combine with &, | and vnot
 *   vsign_bits        the sign bit of each lane, as vbits gives a mask
 *   vcount            how many of such bits are set
 *   vgather            base[index] in every lane
 *   vcompress         the lanes of a mask's bits, moved to the front in order; the rest are unspecified
 *   vleast            the smallest lane, if none is NaN
 *   vmost_of_each     in lane n, the largest lane of rows[n]; for as many rows as there are lanes, but at most 8
 *   vproduct_error    what rounding took from a * b
 *   vreverse_bits     the 32 bits of each lane in the opposite order
 *
 * vfast_madd(a, b, c) is a * b + c, fused or not, so it may feed only conservative tests such as those of boxes. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#define LANE_INLINE static inline __attribute__((always_inline))

#if defined(RENDER_AVX512)
#define ISA_NAME(name) name##_avx512
#elif defined(RENDER_AVX2)
#define ISA_NAME(name) name##_avx2
#elif defined(RENDER_NEON)
#define ISA_NAME(name) name##_neon
#else
#define ISA_NAME(name) name##_portable
#endif

/* A file that has no use for more than eight lanes defines LANES_AT_MOST_8 before it includes anything. */
#if defined(RENDER_AVX512) && !defined(LANES_AT_MOST_8)
#include "worker/render/lanes/avx512.h"
#elif defined(RENDER_AVX512) || defined(RENDER_AVX2)
#include "worker/render/lanes/avx2.h"
#elif defined(RENDER_NEON)
#include "worker/render/lanes/neon.h"
#else
#include "worker/render/lanes/portable.h"
#endif

enum { ALL_LANES = (1 << LANES) - 1 };

/* Runs the body with `lane` set to each set bit, lowest first. */
#define FOR_EACH_LANE(lane, bits)                                                                                      \
    for (unsigned lane##_rest = (bits), (lane); lane##_rest && ((lane) = __builtin_ctz(lane##_rest), true);            \
         lane##_rest &= lane##_rest - 1)

LANE_INLINE vint visplat(int32_t value)
{
    return (vint){0} + value;
}

LANE_INLINE vfloat vsplat(float value)
{
    return value - (vfloat){0};
}

/* Loads and stores need no alignment. */
LANE_INLINE vfloat vload(const void *from)
{
    vfloat value;
    memcpy(&value, from, sizeof value);
    return value;
}

LANE_INLINE void vstore(void *to, vfloat value)
{
    memcpy(to, &value, sizeof value);
}

/* 0, 1, 2, ... */
LANE_INLINE vint vlane_index(void)
{
    static const int32_t indices[16] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    return (vint)vload(indices);
}

LANE_INLINE vmask vgt(vfloat a, vfloat b)
{
    return vlt(b, a);
}

LANE_INLINE vmask vge(vfloat a, vfloat b)
{
    return vle(b, a);
}

LANE_INLINE vmask vnot(vmask mask)
{
    return (vmask)~mask;
}

LANE_INLINE bool vany(vmask mask)
{
    return vbits(mask) != 0;
}

LANE_INLINE vint viselect(vmask mask, vint a, vint b)
{
    return (vint)vselect(mask, (vfloat)a, (vfloat)b);
}

LANE_INLINE vfloat vabs(vfloat a)
{
    return (vfloat)((vint)a & INT32_MAX);
}

LANE_INLINE vfloat vfloat_of(vint a)
{
    return __builtin_convertvector(a, vfloat);
}

/* Towards zero. Lanes outside the range of int32_t are unspecified. */
LANE_INLINE vint vtruncate(vfloat a)
{
    return __builtin_convertvector(a, vint);
}

LANE_INLINE float vmost(vfloat a)
{
    return -vleast(-a);
}

/* a, negated in the lanes where b's sign bit is set. */
LANE_INLINE vfloat vflip_sign(vfloat a, vfloat b)
{
    return (vfloat)((vint)a ^ ((vint)b & INT32_MIN));
}

/* a where the mask is set, and NaN elsewhere. */
LANE_INLINE vfloat vor_nan(vmask mask, vfloat a)
{
#if LANES == 16
    return vselect(mask, a, (vfloat)visplat(-1));
#else
    return (vfloat)((vint)a | ~mask);
#endif
}
