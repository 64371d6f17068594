#include "worker/render/trace/trace.h"

#include "worker/render/trace/convoy.h"
#include "worker/render/trace/scatter.h"

/* Returns a bit for each packet that has a ray to trace. */
LANE_INLINE unsigned start_hits(const struct ray_packet *rays, int packet_count, struct best_packet *hits,
                                enum query query)
{
    unsigned packets = 0;
    for (int p = 0; p < packet_count; p++) {
        vfloat reach = hits[p].rank = vselect(rays[p].active, rays[p].t_max, vsplat(-1));
        hits[p].object = visplat(-1);
        hits[p].part = visplat(0);
        hits[p].veiled = 0;
        if (wants_closest(query)) {
            hits[p].t = reach;
            hits[p].u = hits[p].v = vsplat(0);
        }
        packets |= (unsigned)vany(vgt(reach, vsplat(0))) << p;
    }
    return packets;
}

LANE_INLINE void meet_loose_shapes(const struct world *world, const struct ray_packet *rays, struct best_packet *hits,
                                   unsigned packets, enum query query)
{
    vfloat inverse_squares[GROUP_PACKETS];
    FOR_EACH_LANE(p, world->loose_sphere_count ? packets : 0) {
        inverse_squares[p] = inverse_square(rays[p].direction);
    }
    for (const struct plane *plane = world->planes; plane < world->planes + world->plane_count; plane++) {
        FOR_EACH_LANE(p, packets) {
            offer_shape(world, &rays[p], &hits[p], plane_distance(plane, &rays[p]), plane->owner, visplat(0), query);
        }
    }
    for (uint32_t index = 0; index < world->loose_sphere_count; index++) {
        offer_sphere(world, rays, hits, packets, inverse_squares, world->loose_spheres[index], query);
    }
}

/* Planes and loose spheres come first, so that their hits shorten the rays for the tree. */
LANE_INLINE void trace(const struct world *world, const struct ray_packet *rays, int packet_count,
                       enum ray_spread spread, struct best_packet *hits, enum query query)
{
    unsigned packets = start_hits(rays, packet_count, hits, query);
    meet_loose_shapes(world, rays, hits, packets, query);
    if (!world->tree.item_count) {
        return;
    }
    FOR_EACH_LANE(p, wants_closest(query) || world->plane_count ? packets : 0) {
        if (wants_closest(query)) {
            hits[p].slack = slack_of(rays[p].origin);
        } else {
            packets &= ~((unsigned)!vany(vgt(hits[p].rank, vsplat(0))) << p);
        }
    }
    bool apart = spread == RAYS_SCATTERED && world->item_count > SMALL_WORLD_ITEMS;
    for (int first = 0; !apart && first < packet_count; first += CONVOY_PACKETS) {
        unsigned convoy = packets >> first & ~0U >> (32 - CONVOY_PACKETS);
        if (convoy && convoy_trace(world, rays + first, hits + first, convoy, spread, query)) {
            packets ^= convoy << first;
        }
    }
    if (packets) {
        scatter_trace(world, rays, hits, packets, link_to(LINK_NODE, 0, 1), query);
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
        if (world->tree.item_count) {
            undo_turn(best[p].part, &best[p].u, &best[p].v);
        }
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
