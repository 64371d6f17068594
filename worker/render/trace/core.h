/* worker/render/trace/core.h: which pairs of a leaf a shaft may meet, so that the packets test only those. */
#pragma once

#include "worker/render/trace/shaft.h"
#include "worker/render/trace/triangle.h"

/* The shaft seen along its centre line, as a rectangle whose half sides grow with depth. */
struct core {
    bool usable;
    int axes[3];
    float slope[2], origin[2], half_side[2], half_side_rise[2];
};

/* The reach is the largest coordinate of any corner that will be tested. */
static inline struct core core_of(const struct shaft *shaft, float reach)
{
    float middle[3], way[3], half[3], half_rise[3];
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; axis++) {
        middle[axis] = (shaft->start[2 * axis] - shaft->start[2 * axis + 1]) / 2;
        half[axis] = (shaft->start[2 * axis] + shaft->start[2 * axis + 1]) / 2;
        way[axis] = (shaft->rise[2 * axis] - shaft->rise[2 * axis + 1]) / 2;
        half_rise[axis] = (shaft->rise[2 * axis] + shaft->rise[2 * axis + 1]) / 2;
    }
    int along = fabsf(way[1]) > fabsf(way[0]);
    along = fabsf(way[2]) > fabsf(way[along]) ? 2 : along;
    struct core core = {.usable = way[along] != 0, .axes[2] = along};
#pragma GCC unroll 2
    for (int place = 0; place < 2; place++) {
        int axis = core.axes[place] = ordered_axis(along, place);
        float slope = core.slope[place] = way[axis] / way[along];
        core.origin[place] = middle[axis] - slope * middle[along];
        core.half_side[place] = half[axis] + fabsf(slope) * half[along] + shaft->pad + 3 * BOX_PAD * reach;
        core.half_side_rise[place] = half_rise[axis] + fabsf(slope) * half_rise[along];
    }
    return core;
}

/* The least and greatest edge_area that an edge has with any point of the rectangle. */
LANE_INLINE struct span edge_areas(const vfloat from[2], const vfloat to[2], const vfloat half_sides[2])
{
    vfloat x = to[0] - from[0], y = to[1] - from[1];
    vfloat area = vfast_madd(from[0], y, -(from[1] * x)),
           slack = vfast_madd(vabs(x), half_sides[1], vabs(y) * half_sides[0]);
    return (struct span){area - slack, area + slack};
}

LANE_INLINE vmask may_enclose(struct span a, struct span b, struct span c)
{
    return vle(vmax(vmax(a.enter, b.enter), c.enter), vsplat(0)) |
           vge(vmin(vmin(a.leave, b.leave), c.leave), vsplat(0));
}

LANE_INLINE vfloat seen_along(const struct core *core, int place, vfloat across, vfloat along)
{
    return vfast_madd(along, vsplat(-core->slope[place]), across - core->origin[place]);
}

#if LANES == 16

/* The low half of a register holds each pair's first triangle, and the high half its second. */
LANE_INLINE unsigned pairs_in_rectangle(const struct core *core, const float *words, size_t count,
                                        const vfloat half_sides[2])
{
    vfloat p[3][2];
#pragma GCC unroll 3
    for (size_t corner = 0; corner < 3; corner++) {
        vfloat rows[3];
#pragma GCC unroll 3
        for (int place = 0; place < 3; place++) {
            const float *row = words + (3 * corner + core->axes[place]) * count;
            rows[place] = corner ? vload_halves(row, row + 3 * count) : vload_twice(row);
        }
        p[corner][0] = seen_along(core, 0, rows[0], rows[2]);
        p[corner][1] = seen_along(core, 1, rows[1], rows[2]);
    }
    vmask meets = may_enclose(edge_areas(p[0], p[1], half_sides), edge_areas(p[1], p[2], half_sides),
                              edge_areas(p[2], p[0], half_sides));
#pragma GCC unroll 2
    for (int place = 0; place < 2; place++) {
        meets &= vle(vmin(vmin(p[0][place], p[1][place]), p[2][place]), half_sides[place]);
        meets &= vge(vmax(vmax(p[0][place], p[1][place]), p[2][place]), -half_sides[place]);
    }
    return vbits(meets) | vbits(meets) >> LEAF_ITEMS_MAX;
}

#else

LANE_INLINE unsigned pairs_in_rectangle(const struct core *core, const float *words, size_t count,
                                        const vfloat half_sides[2])
{
    unsigned bits = 0;
    for (size_t item = 0; item == 0 || (LANES < LEAF_ITEMS_MAX && item < count); item += LANES) {
        vfloat p[PAIR_CORNERS][2];
        vmask overlaps = vmask_of(ALL_LANES);
#pragma GCC unroll 2
        for (int place = 0; place < 2; place++) {
#pragma GCC unroll 4
            for (size_t corner = 0; corner < PAIR_CORNERS; corner++) {
                const float *rows = words + 3 * corner * count + item;
                p[corner][place] = seen_along(core, place, vload(rows + core->axes[place] * count),
                                              vload(rows + core->axes[2] * count));
            }
            vfloat lo = vmin(vmin(p[0][place], p[1][place]), vmin(p[2][place], p[3][place]));
            vfloat hi = vmax(vmax(p[0][place], p[1][place]), vmax(p[2][place], p[3][place]));
            overlaps &= vle(vmax(lo, -hi), half_sides[place]);
        }
        struct span back = edge_areas(p[2], p[0], half_sides), forth = {-back.leave, -back.enter};
        vmask first = may_enclose(edge_areas(p[0], p[1], half_sides), edge_areas(p[1], p[2], half_sides), back);
        vmask second = may_enclose(edge_areas(p[2], p[3], half_sides), edge_areas(p[3], p[0], half_sides), forth);
        bits |= vbits(overlaps & (first | second)) << item;
    }
    return bits;
}

#endif

/* A bit for each pair of a leaf that the shaft may meet between two depths. */
LANE_INLINE unsigned core_meet_pairs(const struct core *core, const float *words, size_t count, float enter,
                                     float leave)
{
    vfloat half_sides[2];
#pragma GCC unroll 2
    for (int place = 0; place < 2; place++) {
        float rise = core->half_side_rise[place];
        half_sides[place] = vsplat(core->half_side[place] + rise * (rise > 0 ? leave : enter));
    }
    return pairs_in_rectangle(core, words, count, half_sides) & ((1U << count) - 1);
}
