#include "worker/render/trace/scatter.h"

#include "worker/render/trace/solo.h"

void scatter_trace(const struct world *world, const struct ray_packet *rays, struct best_packet *hits, unsigned packets,
                   uint32_t first_link, enum query query)
{
    struct ray_rows rows;
    size_t first = 0;
    FOR_EACH_LANE(p, packets) {
#pragma GCC unroll 3
        for (int axis = 0; axis < 3; axis++) {
            vstore(&rows.origin[axis][first], component(&rays[p].origin, axis));
            vstore(&rows.direction[axis][first], component(&rays[p].direction, axis));
        }
        vstore(&rows.time[first], rays[p].time);
        vstore(&rows.passes[first], (vfloat)rays[p].passes);
        vstore(&rows.seed[first], (vfloat)rays[p].seed);
        vstore(&rows.rank[first], hits[p].rank);
        if (wants_closest(query)) {
            vstore(&rows.slack[first], hits[p].slack);
            vstore(&rows.t[first], hits[p].t);
            vstore(&rows.u[first], hits[p].u);
            vstore(&rows.v[first], hits[p].v);
            vstore(&rows.object[first], (vfloat)hits[p].object);
            vstore(&rows.part[first], (vfloat)hits[p].part);
        } else {
            vstore(&rows.veiled[first], vsplat(0));
        }
        first += LANES;
    }
    rows.count = (uint32_t)first;
    rows.first_link = first_link;
    solo_trace(world, &rows, query);

    first = 0;
    FOR_EACH_LANE(p, packets) {
        hits[p].rank = vload(&rows.rank[first]);
        if (wants_closest(query)) {
            hits[p].t = vload(&rows.t[first]);
            hits[p].u = vload(&rows.u[first]);
            hits[p].v = vload(&rows.v[first]);
            hits[p].object = (vint)vload(&rows.object[first]);
            hits[p].part = (vint)vload(&rows.part[first]);
        } else {
            hits[p].veiled |= vsign_bits(vload(&rows.veiled[first]));
        }
        first += LANES;
    }
}
