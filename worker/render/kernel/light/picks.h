/* worker/render/kernel/light/picks.h: the source that each lane samples.
 *
 * Code over picks is compiled twice: for one source in all lanes, where reading it is a broadcast, and for a source a
 * lane, where it is a gather. Both give the same bits. */
#pragma once

#include "worker/render/kernel/light/light.h"

struct picks {
    bool are_one;               /* a constant */
    const struct source *first; /* of some lane in use */
    const struct source *const *each;
    vint traits;
    int32_t any_traits; /* of the lanes together */
};

/* A row of a source: three floats and one more. */
struct source_row {
    struct vvec3 vector;
    vfloat last;
};

LANE_INLINE struct picks picks_of_one(const struct source *source)
{
    return (struct picks){true, source, NULL, visplat(source->traits), source->traits};
}

LANE_INLINE struct source_row picks_row_at(const struct picks *picks, size_t offset)
{
    if (picks->are_one) {
        const float *row = (const float *)((const char *)picks->first + offset);
        return (struct source_row){{vsplat(row[0]), vsplat(row[1]), vsplat(row[2])}, vsplat(row[3])};
    }
    vquad quads[LANES];
#pragma GCC unroll 16
    for (int lane = 0; lane < LANES; lane++) {
        quads[lane] = quad_load((const char *)picks->each[lane] + offset);
    }
    struct quad_lanes row = quads_transpose(quads);
    return (struct source_row){{row.x, row.y, row.z}, row.w};
}

/* The row that starts at that member. */
#define picks_row(picks, member) picks_row_at(picks, offsetof(struct source, member))

/* Every entry is a source, but only those of the lanes count. */
LANE_INLINE struct picks picks_of_each(const struct source *const *each, vmask lanes)
{
    struct picks picks = {.each = each};
    FOR_EACH_LANE(lane, vbits(lanes)) {
        picks.any_traits |= each[lane]->traits;
    }
    picks.traits = viselect(lanes, (vint)picks_row(&picks, color).last, visplat(0));
    return picks;
}

/* Only for a trait in any_traits. */
LANE_INLINE vmask picks_with(const struct picks *picks, int32_t trait)
{
    return picks->are_one ? vmask_if(true) : vhas_bits(picks->traits, trait);
}

/* `with` in the lanes that have the trait, which is in any_traits. */
LANE_INLINE vfloat picks_choose(const struct picks *picks, int32_t trait, vfloat with, vfloat without)
{
    return picks->are_one ? with : vselect(picks_with(picks, trait), with, without);
}

LANE_INLINE struct vvec3 picks_choose3(const struct picks *picks, int32_t trait, struct vvec3 with,
                                       struct vvec3 without)
{
    return picks->are_one ? with : v3_select(picks_with(picks, trait), with, without);
}

/* The point as its source's motion has shifted it. */
LANE_INLINE struct vvec3 picks_moved(const struct picks *picks, struct vvec3 point, vfloat time)
{
    if (!(picks->any_traits & SOURCE_MOVES)) {
        return point;
    }
    return picks_choose3(picks, SOURCE_MOVES, v3_add_scaled(point, picks_row(picks, motion).vector, time), point);
}
