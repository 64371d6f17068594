/* worker/render/trace/hits.h: the best hits of a packet while it is traced. */
#pragma once

#include "worker/render/trace/accept.h"

struct best_packet {
    vfloat rank;       /* starts at t_max, and is below 0 in a lane that is idle or needs no more tracing */
    vfloat t, u, v;    /* these and the next two are for the closest hit alone */
    vint object, part; /* the part is a turned_part */
    vfloat slack;
    unsigned veiled; /* a bit for each lane */
};

LANE_INLINE void offer_hit(const struct world *world, const struct ray_packet *rays, struct best_packet *best,
                           const struct contender *hit, enum query query)
{
    struct judge judge = {world, best->rank, rays->time, best->object, best->part, rays->passes, rays->seed};
    vmask wins = hit_accept(&judge, hit, &best->veiled, query);
    best->rank = vselect(wins, wants_closest(query) ? hit->rank : vsplat(-1), best->rank);
    if (wants_closest(query)) {
        best->t = vselect(wins, hit->t, best->t);
        best->object = viselect(wins, hit->owner & OWNER_OBJECT_MASK, best->object);
        best->part = viselect(wins, hit->part, best->part);
    }
    if (wants_closest(query) && !hit->line) {
        best->u = vselect(wins, hit->u, best->u);
        best->v = vselect(wins, hit->v, best->v);
    }
}

LANE_INLINE void offer_shape(const struct world *world, const struct ray_packet *rays, struct best_packet *best,
                             vfloat t, uint32_t owner, vint part, enum query query)
{
    struct line line = {rays->origin, rays->direction};
    struct contender hit = shape_contender(&line, t, visplat((int32_t)owner), part);
    offer_hit(world, rays, best, &hit, query);
}

/* All packets approach the sphere before any asks whether it came near, so that no branch waits for a long chain. */
LANE_INLINE void offer_sphere(const struct world *world, const struct ray_packet *rays, struct best_packet *hits,
                              unsigned packets, const vfloat *inverse_squares, struct sphere sphere, enum query query)
{
    struct approach approaches[GROUP_PACKETS];
    unsigned near = 0;
    FOR_EACH_LANE(p, packets) {
        struct line line = {v3_sub(rays[p].origin, v3_splat(sphere.center)), rays[p].direction};
        approaches[p] = approach_sphere(line, inverse_squares[p], vsplat(sphere.radius));
        near |= (unsigned)vany(vge(approaches[p].half_chord_squared, vsplat(0))) << p;
    }
    FOR_EACH_LANE(p, near) {
        for (int side = 0; side < sides_to_offer(sphere.owner, query); side++) {
            vfloat t = end_ahead(approach_span(approaches[p]), side);
            offer_shape(world, &rays[p], &hits[p], t, sphere.owner, visplat(0), query);
        }
    }
}
