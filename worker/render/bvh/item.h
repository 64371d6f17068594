/* worker/render/bvh/item.h: what the builder sorts. Its vectors are the portable four lanes: x, y, z and a spare. */
#pragma once

#include "worker/render/bvh/tree.h"
#include "worker/render/lanes/lanes.h"

#include <float.h>

struct bounds {
    vfloat lo, hi;
};

#define BOUNDS_EMPTY ((struct bounds){vsplat(INFINITY), vsplat(-INFINITY)})

/* Items are sorted in the memory that their leaves will fill, so a build needs no room beyond the finished tree. */
struct item {
    float lo[3];
    uint32_t code; /* a pair's code, or an instance's index */
    float hi[3];
    uint32_t owner; /* with the item's kind bit */
    uint32_t room_for_leaf[ITEM_WORDS - 8];
};

enum { KIND_BITS_SHIFT = 29 };

static inline uint32_t kind_bit(enum link_kind kind)
{
    return 1U << (KIND_BITS_SHIFT + kind - LINK_PAIRS);
}

/* The spare lane holds integers, whose bits would be slow denormals in arithmetic. */
LANE_INLINE vfloat without_spare(vfloat a)
{
    return (vfloat)((vint)a & (vint){-1, -1, -1, 0});
}

LANE_INLINE vfloat point_of(struct rt_vec3 point)
{
    return (vfloat){point.x, point.y, point.z, 0};
}

LANE_INLINE struct bounds item_bounds(const struct item *item)
{
    return (struct bounds){vload(item->lo), vload(item->hi)};
}

LANE_INLINE struct bounds bounds_join(struct bounds a, struct bounds b)
{
    return (struct bounds){vmin(a.lo, b.lo), vmax(a.hi, b.hi)};
}

LANE_INLINE float bounds_half_area(struct bounds bounds)
{
    vfloat size = without_spare(bounds.hi - bounds.lo);
    vfloat faces = size * (vfloat){size[1], size[2], size[0], size[3]};
    return faces[0] + faces[1] + faces[2];
}

/* Grows the box by a share of its largest coordinate, and keeps sums of its coordinates finite. */
LANE_INLINE void item_set(struct item *item, struct bounds bounds, float pad, uint32_t code, uint32_t owner)
{
    vfloat limit = vsplat(FLT_MAX / 8);
    float margin = vleast(vmin(bounds.lo, -bounds.hi)) * -pad;
    vstore(item->lo, vmin(vmax(bounds.lo - margin, -limit), limit));
    vstore(item->hi, vmax(vmin(bounds.hi + margin, limit), -limit));
    item->code = code;
    item->owner = owner;
}

/* Copies all that matters before an item becomes part of a leaf. */
LANE_INLINE void item_put(struct item *item, struct bounds bits)
{
    vstore(item->lo, bits.lo);
    vstore(item->hi, bits.hi);
}
