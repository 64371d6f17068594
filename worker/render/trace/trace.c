#include "worker/render/trace/trace.h"

#include "worker/render/trace/convoy.h"
#include "worker/render/trace/solo.h"

static void trace_solo(const struct world *world, const struct ray_packet *rays, struct hit_packet *hits,
                       unsigned packets, enum query query)
{
    struct ray_rows rows;
    rows.live = rows.culls = 0;
    FOR_EACH_LANE(p, packets) {
        size_t first = p * LANES;
#pragma GCC unroll 3
        for (int axis = 0; axis < 3; axis++) {
            vstore(&rows.origin[axis][first], component(&rays[p].origin, axis));
            vstore(&rows.direction[axis][first], component(&rays[p].direction, axis));
        }
        vstore(&rows.time[first], rays[p].time);
        vstore(&rows.t[first], hits[p].t);
        rows.live |= (uint64_t)vbits(vgt(hits[p].t, vsplat(0))) << first;
        if (query == QUERY_CLOSEST) {
            rows.culls |= (uint64_t)vbits(rays[p].culls) << first;
            vstore(&rows.u[first], hits[p].u);
            vstore(&rows.v[first], hits[p].v);
            vstore(&rows.object[first], (vfloat)hits[p].object);
            vstore(&rows.part[first], (vfloat)hits[p].part);
        }
    }

    solo_trace(world, &rows, query);
    FOR_EACH_LANE(p, packets) {
        size_t first = p * LANES;
        hits[p].t = vload(&rows.t[first]);
        if (query == QUERY_CLOSEST) {
            hits[p].u = vload(&rows.u[first]);
            hits[p].v = vload(&rows.v[first]);
            hits[p].object = (vint)vload(&rows.object[first]);
            hits[p].part = (vint)vload(&rows.part[first]);
        }
    }
}

/* Planes and loose spheres come first, so that their hits shorten the rays for the tree. */
LANE_INLINE void trace(const struct world *world, const struct ray_packet *rays, int packet_count,
                       enum ray_spread spread, struct hit_packet *hits, enum query query)
{

    unsigned packets = 0;
    for (int p = 0; p < packet_count; p++) {
        struct hit_packet best = {.object = visplat(-1), .t = vselect(rays[p].active, rays[p].t_max, vsplat(-1))};
        for (const struct plane *plane = world->planes; plane < world->planes + world->plane_count; plane++) {
            offer_shape(&best, plane_distance(plane, &rays[p]), plane->object, visplat(0), query);
        }
        for (uint32_t index = 0; index < world->loose_sphere_count; index++) {
            offer_sphere(&best, &rays[p], inverse_square(rays[p].direction), world->loose_spheres[index], query);
        }
        if (query == QUERY_ANY) {
            hits[p].t = best.t;
        } else {
            hits[p] = best;
        }
        packets |= (unsigned)vany(vgt(best.t, vsplat(0))) << p;
    }
    if (packets && world->tree.item_count) {
        bool apart = spread == RAYS_SCATTERED && world->item_count > SMALL_WORLD_ITEMS;
        if (apart || !convoy_trace(world, rays, hits, packets, spread, query)) {
            trace_solo(world, rays, hits, packets, query);
        }
    }
}

/* From the corner order of the triangle's pair to its own. */
LANE_INLINE void undo_turn(struct hit_packet *hit)
{
    vint turn = hit->part & CODE_TURN_MASK;
    vmask once = vieq(turn, visplat(1)), twice = vieq(turn, visplat(2));
    vfloat u = hit->u, v = hit->v, w = vmax(1.0F - u - v, vsplat(0));
    hit->u = vselect(once, w, vselect(twice, v, u));
    hit->v = vselect(once, u, vselect(twice, w, v));
    hit->part >>= CODE_TURN_BITS;
}

void trace_closest(const struct world *world, const struct ray_packet *rays, int packet_count, enum ray_spread spread,
                   struct hit_packet *hits)
{
    trace(world, rays, packet_count, spread, hits, QUERY_CLOSEST);
    for (int p = 0; p < packet_count; p++) {
        undo_turn(&hits[p]);
    }
}

void trace_any(const struct world *world, const struct ray_packet *rays, int packet_count, enum ray_spread spread,
               vmask *blocked)
{
    struct hit_packet hits[GROUP_PACKETS];
    trace(world, rays, packet_count, spread, hits, QUERY_ANY);
    for (int p = 0; p < packet_count; p++) {
        blocked[p] = rays[p].active & vlt(hits[p].t, vsplat(0)) & vgt(rays[p].t_max, vsplat(0));
    }
}
