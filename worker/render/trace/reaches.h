/* worker/render/trace/reaches.h: the depths at which a shaft's faces reach the boxes of a node.
 *
 * A face reaches a row's value at depth value * factor + offset. That is a least depth if the face rises, and a
 * greatest if it falls. */
#pragma once

#include "worker/render/trace/shapes.h"

enum { FACES = 6, FACE_ROOM = LANES > 8 ? LANES : 8 };

LANE_INLINE vfloat reach_factors(vfloat inverse_rise)
{
    return vflip_sign(inverse_rise, (vfloat)((vuint)vlane_index() << 31));
}

#if LANES == 16

/* One register holds both rows of an axis. */
struct reaches {
    vfloat factor[3], offset[3];
    vmask rises[3], falls[3];
};

LANE_INLINE void reaches_set(struct reaches *reaches, int first_face, vfloat start, vfloat rise)
{
    vfloat inverse = 1.0F / rise;
#pragma GCC unroll 3
    for (int face = first_face; face < FACES; face += 2) {
        reaches->factor[face / 2] = vsplat_halves(reach_factors(inverse), face);
        reaches->offset[face / 2] = vsplat_halves(-start * inverse, face);
        reaches->falls[face / 2] = vmask_of(vsign_bits(vsplat_halves(rise, face)));
        reaches->rises[face / 2] = vnot(reaches->falls[face / 2]);
    }
}

LANE_INLINE struct span reaches_clip(const struct reaches *reaches, const float *rows, struct span span)
{
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; axis++) {
        vfloat depth = vfast_madd(vload(rows + axis * LANES), reaches->factor[axis], reaches->offset[axis]);
        span.enter = vmax_where(reaches->rises[axis], span.enter, depth);
        span.leave = vmin_where(reaches->falls[axis], span.leave, depth);
    }
    return (struct span){vmax(span.enter, vswap_halves(span.enter)), vmin(span.leave, vswap_halves(span.leave))};
}

#else

struct reaches {
    float factor[FACE_ROOM], offset[FACE_ROOM];
    float limit[FACE_ROOM]; /* +inf if the face rises, else -inf */
};

LANE_INLINE void reaches_set(struct reaches *reaches, int first_face, vfloat start, vfloat rise)
{
    vfloat inverse = 1.0F / rise;
    vstore(reaches->factor + first_face, reach_factors(inverse));
    vstore(reaches->offset + first_face, -start * inverse);
    vstore(reaches->limit + first_face, vflip_sign(vsplat(INFINITY), rise));
}

LANE_INLINE struct span reaches_clip(const struct reaches *reaches, const float *rows, struct span span)
{
    struct span sides[2] = {span, span};
#pragma GCC unroll 6
    for (int face = 0; face < FACES; face++) {
        vfloat limit = vsplat(reaches->limit[face]);
        vfloat depth =
            vfast_madd(vload(rows + face * NODE_WIDTH), vsplat(reaches->factor[face]), vsplat(reaches->offset[face]));
        sides[face % 2].enter = vmax(sides[face % 2].enter, vmin(limit, depth));
        sides[face % 2].leave = vmin(sides[face % 2].leave, vmax(limit, depth));
    }
    return (struct span){vmax(sides[0].enter, sides[1].enter), vmin(sides[0].leave, sides[1].leave)};
}

#endif
