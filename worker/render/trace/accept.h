/* worker/render/trace/accept.h: the one place where a hit is accepted or refused.
 *
 * The lanes may hold many rays at one shape, or one ray at many. Each hit has a rank and a verdict that depend on its
 * ray and itself alone, and the least rank wins, so the order in which hits are found cannot matter. */
#pragma once

#include "worker/render/trace/filter.h"
#include "worker/render/trace/shapes.h"
#include "worker/render/trace/triangle.h"

/* What a trace looks for. Hot functions take it as a constant, so each is compiled for all four. */
enum query {
    QUERY_CLOSEST = 0,
    QUERY_ANY = 1,
    QUERY_FILTERED = 2, /* the world has filters */
    QUERY_CLOSEST_FILTERED = QUERY_CLOSEST | QUERY_FILTERED,
    QUERY_ANY_FILTERED = QUERY_ANY | QUERY_FILTERED,
};

/* Calls the inline function with those arguments, and then the query as a constant. */
#define FOR_CONSTANT_QUERY(query, function, ...)                                                                       \
    ((query) == QUERY_CLOSEST            ? function(__VA_ARGS__, QUERY_CLOSEST)                                        \
     : (query) == QUERY_ANY              ? function(__VA_ARGS__, QUERY_ANY)                                            \
     : (query) == QUERY_CLOSEST_FILTERED ? function(__VA_ARGS__, QUERY_CLOSEST_FILTERED)                               \
                                         : function(__VA_ARGS__, QUERY_ANY_FILTERED))

LANE_INLINE bool wants_closest(enum query query)
{
    return !(query & QUERY_ANY);
}

/* The part is a turned_part. */
struct contender {
    vfloat t, rank, u, v;
    vint owner, part;
    vmask valid;
    const struct line *line; /* in the world, for a shape that is no triangle; else NULL */
};

/* The rays, and their best hits so far. */
struct judge {
    const struct world *world;
    vfloat rank, time;
    vint object, part, passes;
    vuint seed;
};

LANE_INLINE struct contender shape_contender(const struct line *line, vfloat t, vint owner, vint part)
{
    return (struct contender){
        .t = t, .rank = t, .owner = owner, .part = part << CODE_TURN_BITS, .valid = vmask_of(ALL_LANES), .line = line};
}

/* Where the front of a round shape may be absent, its far side contends too. */
LANE_INLINE int sides_to_offer(uint32_t owner, enum query query)
{
    return query & QUERY_FILTERED && owner & OWNER_FILTERED ? 2 : 1;
}

/* Faces that are meant to coincide differ by the rounding of their coordinates in the world. */
LANE_INLINE vfloat slack_of(struct vvec3 world_origin)
{
    return v3_largest(v3_abs(world_origin)) * 0x1p-21F;
}

/* A back that yields ranks behind a front in the same place, however the two distances were rounded. */
LANE_INLINE struct contender triangle_contender(const struct sheared_ray *ray, const struct crossing *crossing,
                                                vint owner, vint part, vmask lanes, vint passes, vfloat slack,
                                                bool has_sides, enum query query)
{
    struct contender hit = {crossing->t, crossing->t, crossing->u, crossing->v, owner, part, lanes, NULL};
    if (wants_closest(query) && has_sides) {
        vint back_owner = owner & is_back(ray, crossing->area, owner);
        hit.valid &= vieq(back_owner >> OWNER_FLAGS_SHIFT & passes & OWNER_CULLS >> OWNER_FLAGS_SHIFT, visplat(0));
        hit.rank = vselect(vieq(back_owner & OWNER_YIELDS, visplat(0)), hit.t,
                           hit.t * (1 + 0x1p-18F) + (vabs(crossing->doubt) + slack));
    }
    return hit;
}

LANE_INLINE vmask hit_outranks(const struct judge *judge, const struct contender *hit, vmask lanes, enum query query)
{
    vmask wins = lanes & vlt(hit->rank, judge->rank), ties = lanes & veq(hit->rank, judge->rank);
    if (wants_closest(query) && __builtin_expect(vany(ties), 0)) {
        vint object = hit->owner & OWNER_OBJECT_MASK;
        wins |= ties & (vilt(object, judge->object) | (vieq(object, judge->object) & vilt(hit->part, judge->part)));
    }
    return wins;
}

/* From the corner order of the triangle's pair to its own. */
LANE_INLINE void undo_turn(vint turned_part, vfloat *u, vfloat *v)
{
    vint turn = turned_part & CODE_TURN_MASK;
    vmask once = vieq(turn, visplat(1)), twice = vieq(turn, visplat(2));
    vfloat first = *u, second = *v, third = vmax(1.0F - first - second, vsplat(0));
    *u = vselect(once, third, vselect(twice, second, first));
    *v = vselect(once, first, vselect(twice, third, second));
}

/* Returns the lanes in which the hit is refused. */
LANE_INLINE unsigned filter_lanes(const struct judge *judge, const struct contender *hit, unsigned lanes,
                                  unsigned *veiled, enum query query)
{
    vfloat u = hit->u, v = hit->v;
    undo_turn(hit->part, &u, &v);
    struct vvec3 point = hit->line ? v3_add_scaled(hit->line->origin, hit->line->direction, hit->t) : v3_all(vsplat(0));
    unsigned refused = 0;
    FOR_EACH_LANE(lane, lanes) {
        struct surface_spot spot = {
            hit->owner[lane] & OWNER_OBJECT_MASK,          hit->part[lane] >> CODE_TURN_BITS, u[lane], v[lane],
            {point.x[lane], point.y[lane], point.z[lane]}, hit->line ? judge->time[lane] : 0};
        uint32_t key = hit->line ? ((vuint)hit->t)[lane] : spot.part;
        enum verdict verdict = filter_hit(judge->world, &spot, key, judge->passes[lane], judge->seed[lane]);
        bool veils = !wants_closest(query) && verdict == VERDICT_PANE;
        refused |= (unsigned)(verdict == VERDICT_ABSENT || veils) << lane;
        *veiled |= (unsigned)veils << lane;
    }
    return refused;
}

/* The lanes in which the hit takes the place of the best so far. Adds those that met a pane to `veiled`. */
LANE_INLINE vmask hit_accept(const struct judge *judge, const struct contender *hit, unsigned *veiled, enum query query)
{
    vmask wins = hit_outranks(judge, hit, hit->valid & vgt(hit->t, vsplat(0)), query);
    unsigned asking = query & QUERY_FILTERED ? vbits(wins & vilt(visplat(0), hit->owner & OWNER_FILTERED)) : 0;
    if (asking) {
        wins &= vnot(vmask_of(filter_lanes(judge, hit, asking, veiled, query)));
    }
    return wins;
}
