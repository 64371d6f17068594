/* worker/render/kernel/texture/noise.h: Perlin's gradient noise, with the scene format's 16 gradients and permutation.
 */
#pragma once

#include "worker/render/kernel/sampling/maths.h"

/* The permutation is 4 10 11 15 14 5 13 1 6 9 3 7 8 2 0 12, a nibble each. */
LANE_INLINE vint noise_permute(vint cell)
{
    vint sign = cell >> 31, index = (cell ^ sign) - sign;
    vuint nibbles = (vuint)viselect(vhas_bits(index, 8), visplat((int32_t)0xc0287396), visplat(0x1d5efba4));
    return (vint)(nibbles >> (vuint)((index & 7) << 2) & 15);
}

/* One component of each gradient times the offset. Bit n of the masks: gradient n has that component; it is -1. */
LANE_INLINE vfloat noise_term(vint gradient, vfloat offset, uint32_t present, uint32_t negative)
{
    vuint shift = (vuint)(31 - gradient), zero = {0};
    vuint signed_offset = (vuint)offset ^ ((zero + negative) << shift & 0x80000000);
    return (vfloat)((vint)signed_offset & (vint)((zero + present) << shift) >> 31);
}

struct noise_axis {
    vint cell;
    vfloat offset[2], weight[2];
};

LANE_INLINE struct noise_axis noise_axis_at(vfloat coordinate)
{
    coordinate = vclamp(coordinate, -0x1p30F, 0x1p30F);
    vfloat whole = vfloor(coordinate), t = coordinate - whole, fade = t * t * t * (10.0F + t * (6.0F * t - 15.0F));
    return (struct noise_axis){vtruncate(whole), {t, t - 1.0F}, {1.0F - fade, fade}};
}

static inline vfloat perlin_noise(struct vvec3 point)
{
    struct noise_axis x = noise_axis_at(point.x), y = noise_axis_at(point.y), z = noise_axis_at(point.z);
    vfloat sum = vsplat(0);
    for (int k = 0; k < 2; k++) {
        vint layer = noise_permute(z.cell + k);
        for (int j = 0; j < 2; j++) {
            vint row = noise_permute(y.cell + j + layer);
            for (int i = 0; i < 2; i++) {
                vint gradient = noise_permute(x.cell + i + row);
                vfloat slope = noise_term(gradient, x.offset[i], 0x30ff, 0x20aa) +
                               noise_term(gradient, y.offset[j], 0xff0f, 0xca0c) +
                               noise_term(gradient, z.offset[k], 0xcff0, 0x8cc0);
                sum += x.weight[i] * (y.weight[j] * z.weight[k]) * slope;
            }
        }
    }
    return sum;
}
