/* worker/render/trace/filter.h: whether a hit on a filtered object counts. */
#pragma once

#include "worker/render/bvh/layout.h"
#include "worker/render/lanes/lanes.h"

enum verdict { VERDICT_ABSENT, VERDICT_PRESENT, VERDICT_PANE };

/* Wellons' lowbias32. */
static inline uint32_t stir(uint32_t x)
{
    x = (x ^ x >> 16) * 0x7feb352d;
    x = (x ^ x >> 15) * 0x846ca68b;
    return x ^ x >> 16;
}

/* The key tells a ray's hits on one object apart. */
LANE_INLINE enum verdict filter_hit(const struct world *world, const struct surface_spot *spot, uint32_t spot_key,
                                    int32_t passes, uint32_t seed)
{
    int32_t filter = world->filters[spot->object_index];
    if (filter & passes) {
        return VERDICT_ABSENT;
    }
    if (filter & FILTER_ALPHA) {
        float coverage = world->coverage_at(world->coverage_context, spot);
        uint32_t chance = stir(stir(seed + spot->object_index * 0x9e3779b9) + spot_key);
        if (!((float)(chance >> 8) * 0x1p-24F < coverage)) {
            return VERDICT_ABSENT;
        }
    }
    return filter & FILTER_PANE ? VERDICT_PANE : VERDICT_PRESENT;
}
