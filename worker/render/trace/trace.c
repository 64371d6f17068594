#include "worker/render/trace/trace.h"

#include "worker/render/trace/convoy.h"
#include "worker/render/trace/scatter.h"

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
            scatter_trace(world, rays, hits, packets, link_to(LINK_NODE, 0, 1), query);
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
