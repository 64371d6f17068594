/* worker/render/lanes/neon.h: four lanes on 64-bit Arm. Include lanes.h, which has the contract. */
#pragma once

#include "worker/render/lanes/four.h"

#include <arm_neon.h>

LANE_INLINE vfloat vselect(vmask mask, vfloat a, vfloat b)
{
    return vbslq_f32((uint32x4_t)mask, a, b);
}

/* Arm's own minimum and maximum treat NaN and signed zeroes differently from x86's. */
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
    return vsqrtq_f32(a);
}

LANE_INLINE vfloat vfloor(vfloat a)
{
    return vrndmq_f32(a);
}

LANE_INLINE vfloat vfast_madd(vfloat a, vfloat b, vfloat c)
{
    return vfmaq_f32(c, a, b);
}

LANE_INLINE vmask vmask_of(unsigned bits)
{
    return (vmask)vtstq_u32(vdupq_n_u32(bits), (uint32x4_t){1, 2, 4, 8});
}

LANE_INLINE unsigned vbits(vmask mask)
{
    return vaddvq_u32((uint32x4_t)mask & (uint32x4_t){1, 2, 4, 8});
}

LANE_INLINE unsigned vsign_bits(vfloat a)
{
    return vbits((vint)a >> 31);
}

LANE_INLINE unsigned vcount(unsigned bits)
{
    return 0x4332322132212110U >> 4 * bits & 7;
}

LANE_INLINE vfloat vgather(const void *base, vint index)
{
    const float *values = base;
    float32x4_t gathered = vld1q_dup_f32(values + index[0]);
    gathered = vld1q_lane_f32(values + index[1], gathered, 1);
    gathered = vld1q_lane_f32(values + index[2], gathered, 2);
    return vld1q_lane_f32(values + index[3], gathered, 3);
}

/* From masks.c: a byte for each set bit, with its number. */
extern const uint64_t lanes_of_mask[256];

LANE_INLINE vfloat vcompress(unsigned bits, vfloat a)
{
    uint32x4_t lanes = vmovl_u16(vget_low_u16(vmovl_u8(vcreate_u8(lanes_of_mask[bits]))));
    return (vfloat)vqtbl1q_u8((uint8x16_t)a, (uint8x16_t)(lanes * 0x04040404 + 0x03020100));
}

LANE_INLINE float vleast(vfloat a)
{
    return vminvq_f32(a);
}

LANE_INLINE vfloat vproduct_error(vfloat a, vfloat b)
{
    return vfmaq_f32(-(a * b), a, b);
}

LANE_INLINE vuint vreverse_bits(vuint a)
{
    return (vuint)vrbitq_u8(vrev32q_u8((uint8x16_t)a));
}

LANE_INLINE vfloat vmost_of_each(const vfloat *rows)
{
    vfloat a = vmax(vzip1q_f32(rows[0], rows[1]), vzip2q_f32(rows[0], rows[1]));
    vfloat b = vmax(vzip1q_f32(rows[2], rows[3]), vzip2q_f32(rows[2], rows[3]));
    return vmax(__builtin_shufflevector(a, b, 0, 1, 4, 5), __builtin_shufflevector(a, b, 2, 3, 6, 7));
}
