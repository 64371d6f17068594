/* worker/render/bvh/split.h: cutting a run of items in two by the surface area heuristic. */
#pragma once

#include "common/base/pool.h"
#include "worker/render/bvh/item.h"

struct range {
    struct bounds bounds;
    struct bounds centers; /* of lo + hi */
    struct item *items;
    uint32_t count;
    uint32_t kind_bits;
    float longest_side; /* of any item */
};

/* Here and below, a pool shares out the work of a long range; it may be NULL. */
struct range range_of(struct item *items, uint32_t count, struct rt_pool *pool);
bool range_has_one_center(const struct range *range);
/* Both take at least two items, and leave neither side empty. */
void range_split(const struct range *range, struct rt_pool *pool, struct range sides[2]);
void range_halve(const struct range *range, struct rt_pool *pool, struct range sides[2]);
