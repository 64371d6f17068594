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

LANE_INLINE void offer_sphere(const struct world *world, const struct ray_packet *rays, struct best_packet *best,
                              vfloat inverse_length_squared, struct sphere sphere, enum query query)
{
    struct line line = {v3_sub(rays->origin, v3_splat(sphere.center)), rays->direction};
    struct approach approach = approach_sphere(line, inverse_length_squared, vsplat(sphere.radius));
    if (vany(vge(approach.half_chord_squared, vsplat(0)))) {
        for (int side = 0; side < sides_to_offer(sphere.owner, query); side++) {
            offer_shape(world, rays, best, end_ahead(approach_span(approach), side), sphere.owner, visplat(0), query);
        }
    }
}
