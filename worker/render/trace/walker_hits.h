/* worker/render/trace/walker_hits.h: gives walkers the hits that they find. For solo.c. */
#pragma once

#include "worker/render/trace/walkers.h"

/* Forgets what lies behind the walker's hit. */
LANE_INLINE void prune_stack(struct walkers *walkers, size_t id)
{
    struct walker *walker = walker_at(walkers, id);
    size_t top = walker->top, kept = stack_bottom(walkers, id);
    for (size_t entry = kept; entry < top; entry += LANES) {
        vfloat distances = vload(&walkers->stack_distances[entry]), links = vload(&walkers->stack_links[entry]);
        unsigned bits = vbits(vle(distances, vsplat(walker->rank)) & vilt(vlane_index(), visplat(top - entry)));
        vstore(&walkers->stack_distances[kept], vcompress(bits, distances));
        vstore(&walkers->stack_links[kept], vcompress(bits, links));
        kept += vcount(bits);
    }
    walker->top = kept;
}

/* Ends the walk at the walker's next pop, and as walker_init leaves it. */
LANE_INLINE void block_walker(struct walkers *walkers, size_t id)
{
    struct walker *walker = walker_at(walkers, id);
    walker->rank = walkers->rays->rank[walker->ray] = -1;
    walker->top = stack_bottom(walkers, id) + 1;
    walker->space.nodes = walkers->world->tree.nodes;
    walker->space.items = walkers->world->tree.items;
}

LANE_INLINE void keep_hit(struct walkers *walkers, size_t id, const struct contender *hit, unsigned lane)
{
    struct ray_rows *rays = walkers->rays;
    struct walker *walker = walker_at(walkers, id);
    size_t ray = walker->ray;
    walker->rank = rays->rank[ray] = hit->rank[lane];
    walker->object = rays->object[ray] = hit->owner[lane] & OWNER_OBJECT_MASK;
    walker->part = rays->part[ray] = hit->part[lane];
    rays->t[ray] = hit->t[lane];
    rays->u[ray] = hit->u[lane];
    rays->v[ray] = hit->v[lane];
    prune_stack(walkers, id);
}

/* The time is left 0, which will do for triangles. */
LANE_INLINE struct judge judge_of_lanes(struct walkers *walkers, const uint32_t *ids, vfloat *slack)
{
    struct quad_lanes first = walkers_load(walkers, ids, offsetof(struct walker, rank));
    struct quad_lanes second = walkers_load(walkers, ids, offsetof(struct walker, object));
    *slack = first.w;
    return (struct judge){walkers->world, first.x,       vsplat(0),      (vint)second.x,
                          (vint)second.y, (vint)first.z, (vuint)second.z};
}

/* The lanes of one walker are side by side. */
LANE_INLINE void offer(struct walkers *walkers, const uint32_t *ids, struct judge judge, const struct contender *hit,
                       enum query query)
{
    unsigned veiled = 0, wins = vbits(hit_accept(&judge, hit, &veiled, query));
    FOR_EACH_LANE(lane, query == QUERY_ANY_FILTERED ? veiled : 0) {
        walkers->rays->veiled[walker_at(walkers, ids[lane])->ray] = -1;
    }
    FOR_EACH_LANE(lane, wants_closest(query) ? 0 : wins) {
        block_walker(walkers, ids[lane]);
    }
    while (wants_closest(query) && wins) {
        unsigned lane = __builtin_ctz(wins);
        keep_hit(walkers, ids[lane], hit, lane);
        wins &= wins - 1;
        unsigned rivals = wins & vbits(vieq((vint)vload(ids), visplat((int32_t)ids[lane])));
        if (rivals) {
            const struct walker *walker = walker_at(walkers, ids[lane]);
            struct judge best = {
                .rank = vsplat(walker->rank), .object = visplat(walker->object), .part = visplat(walker->part)};
            wins ^= rivals ^ vbits(hit_outranks(&best, hit, vmask_of(rivals), query));
        }
    }
}

/* For a hit that is no triangle's, whose lanes all belong to one walker. */
static __attribute__((noinline)) void offer_to_one(struct walkers *walkers, uint32_t id, const struct contender *hit,
                                                   enum query query)
{
    const struct walker *walker = walker_at(walkers, id);
    uint32_t ids[LANES];
    vstore(ids, (vfloat)visplat((int32_t)id));
    struct judge judge = {walkers->world,           vsplat(walker->rank),  vsplat(walkers->rays->time[walker->ray]),
                          visplat(walker->object),  visplat(walker->part), visplat(walker->passes),
                          (vuint){0} + walker->seed};
    offer(walkers, ids, judge, hit, query);
}
