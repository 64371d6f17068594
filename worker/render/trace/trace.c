#include "worker/render/trace/trace.h"

#include "worker/render/trace/convoy.h"
#include "worker/render/trace/solo.h"

static void trace_solo(const struct world *world, const struct ray_packet *rays, struct best_packet *hits,
                       unsigned packets, enum query query)
{
    struct ray_rows rows;
    rows.live = rows.veiled = 0;
    FOR_EACH_LANE(p, packets) {
        size_t first = p * LANES;
#pragma GCC unroll 3
        for (int axis = 0; axis < 3; axis++) {
            vstore(&rows.origin[axis][first], component(&rays[p].origin, axis));
            vstore(&rows.direction[axis][first], component(&rays[p].direction, axis));
        }
        vstore(&rows.time[first], rays[p].time);
        vstore(&rows.passes[first], (vfloat)rays[p].passes);
        vstore(&rows.seed[first], (vfloat)rays[p].seed);
        vstore(&rows.rank[first], hits[p].rank);
        vstore(&rows.object[first], (vfloat)hits[p].object);
        vstore(&rows.part[first], (vfloat)hits[p].part);
        rows.live |= (uint64_t)vbits(vgt(hits[p].rank, vsplat(0))) << first;
        if (wants_closest(query)) {
            vstore(&rows.slack[first], hits[p].slack);
            vstore(&rows.t[first], hits[p].t);
            vstore(&rows.u[first], hits[p].u);
            vstore(&rows.v[first], hits[p].v);
        }
    }

    solo_trace(world, &rows, query);
    FOR_EACH_LANE(p, packets) {
        size_t first = p * LANES;
        hits[p].rank = vload(&rows.rank[first]);
        hits[p].veiled |= rows.veiled >> first & ALL_LANES;
        if (wants_closest(query)) {
            hits[p].t = vload(&rows.t[first]);
            hits[p].u = vload(&rows.u[first]);
            hits[p].v = vload(&rows.v[first]);
            hits[p].object = (vint)vload(&rows.object[first]);
            hits[p].part = (vint)vload(&rows.part[first]);
        }
    }
}

/* Planes and loose spheres come first, so that their hits shorten the rays for the tree. */
LANE_INLINE void trace(const struct world *world, const struct ray_packet *rays, int packet_count,
                       enum ray_spread spread, struct best_packet *hits, enum query query)
{
    unsigned packets = 0;
    for (int p = 0; p < packet_count; p++) {
        vfloat reach = vselect(rays[p].active, rays[p].t_max, vsplat(-1));
        struct best_packet best = {.rank = reach, .t = reach, .object = visplat(-1)};
        for (const struct plane *plane = world->planes; plane < world->planes + world->plane_count; plane++) {
            offer_shape(world, &rays[p], &best, plane_distance(plane, &rays[p]), plane->owner, visplat(0), query);
        }
        for (uint32_t index = 0; index < world->loose_sphere_count; index++) {
            offer_sphere(world, &rays[p], &best, inverse_square(rays[p].direction), world->loose_spheres[index], query);
        }
        hits[p].rank = best.rank;
        hits[p].object = best.object;
        hits[p].part = best.part;
        hits[p].veiled = best.veiled;
        if (wants_closest(query)) {
            hits[p].slack = slack_of(rays[p].origin);
            hits[p].t = best.t;
            hits[p].u = hits[p].v = vsplat(0);
        }
        packets |= (unsigned)vany(vgt(best.rank, vsplat(0))) << p;
    }
    if (packets && world->tree.item_count) {
        bool apart = spread == RAYS_SCATTERED && world->item_count > SMALL_WORLD_ITEMS;
        if (apart || !convoy_trace(world, rays, hits, packets, spread, query)) {
            trace_solo(world, rays, hits, packets, query);
        }
    }
}

void trace_closest(const struct world *world, const struct ray_packet *rays, int packet_count, enum ray_spread spread,
                   struct hit_packet *hits)
{
    struct best_packet best[GROUP_PACKETS];
    if (world->filters) {
        trace(world, rays, packet_count, spread, best, QUERY_CLOSEST_FILTERED);
    } else {
        trace(world, rays, packet_count, spread, best, QUERY_CLOSEST);
    }
    for (int p = 0; p < packet_count; p++) {
        undo_turn(best[p].part, &best[p].u, &best[p].v);
        hits[p] = (struct hit_packet){best[p].object, best[p].part >> CODE_TURN_BITS, best[p].t, best[p].u, best[p].v};
    }
}

void trace_any(const struct world *world, const struct ray_packet *rays, int packet_count, enum ray_spread spread,
               vmask *blocked, vmask *veiled)
{
    struct best_packet best[GROUP_PACKETS];
    if (world->filters) {
        trace(world, rays, packet_count, spread, best, QUERY_ANY_FILTERED);
    } else {
        trace(world, rays, packet_count, spread, best, QUERY_ANY);
    }
    for (int p = 0; p < packet_count; p++) {
        blocked[p] = rays[p].active & vlt(best[p].rank, vsplat(0)) & vgt(rays[p].t_max, vsplat(0));
    }
    for (int p = 0; veiled && p < packet_count; p++) {
        veiled[p] = vmask_of(best[p].veiled) & vnot(blocked[p]);
    }
}
