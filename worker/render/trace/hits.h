/* worker/render/trace/hits.h: the best hits of a packet while it is traced.
 *
 * t starts at t_max, and is below 0 in a lane that is idle or needs no more tracing. The part is a turned_part. */
#pragma once

#include "worker/render/trace/shapes.h"

/* What a trace looks for. Hot functions take it as a constant, so each is compiled for both. */
enum query { QUERY_CLOSEST, QUERY_ANY };

/* The lanes in which a hit takes the place of the best so far. */
LANE_INLINE vmask hit_wins(const struct hit_packet *best, vmask valid, vfloat t, vint object, vint part,
                           enum query query)
{
    valid &= vgt(t, vsplat(0));
    vmask wins = valid & vlt(t, best->t), ties = valid & veq(t, best->t);
    if (query == QUERY_CLOSEST && __builtin_expect(vany(ties), 0)) {
        wins |= ties & (vilt(object, best->object) | (vieq(object, best->object) & vilt(part, best->part)));
    }
    return wins;
}

LANE_INLINE void hit_take(struct hit_packet *best, vmask wins, vfloat t, vint object, vint part, enum query query)
{
    best->t = vselect(wins, query == QUERY_ANY ? vsplat(-1) : t, best->t);
    if (query == QUERY_CLOSEST) {
        best->object = viselect(wins, object, best->object);
        best->part = viselect(wins, part, best->part);
    }
}

LANE_INLINE void offer_shape(struct hit_packet *best, vfloat t, int32_t object, vint part, enum query query)
{
    vmask wins = hit_wins(best, vmask_of(ALL_LANES), t, visplat(object), part, query);
    hit_take(best, wins, t, visplat(object), part, query);
}

LANE_INLINE void offer_sphere(struct hit_packet *best, const struct ray_packet *rays, vfloat inverse_length_squared,
                              struct sphere sphere, enum query query)
{
    struct line line = {v3_sub(rays->origin, v3_splat(sphere.center)), rays->direction};
    struct approach approach = approach_sphere(line, inverse_length_squared, vsplat(sphere.radius));
    if (vany(vge(approach.half_chord_squared, vsplat(0)))) {
        offer_shape(best, first_ahead(approach_span(approach)), sphere.object, visplat(0), query);
    }
}
