#include "tests/bench/geometry/rays.h"
#include "worker/render/trace/trace.h"

LANE_INLINE struct vvec3 load_rows(const float rows[3][BLOCK_RAYS], int first)
{
    return (struct vvec3){vload(&rows[0][first]), vload(&rows[1][first]), vload(&rows[2][first])};
}

void ISA_NAME(trace_set)(const struct world *world, const struct ray_set *set, struct hit_block *hits)
{
    for (const struct ray_block *block = set->blocks; block < set->blocks + set->block_count; block++, hits++) {
        struct ray_packet rays[GROUP_PACKETS];
        for (int p = 0; p < GROUP_PACKETS; p++) {
            vfloat t_max = vload(&block->t_max[p * LANES]);
            rays[p] = (struct ray_packet){.origin = load_rows(block->origin, p * LANES),
                                          .direction = load_rows(block->direction, p * LANES),
                                          .t_max = t_max,
                                          .active = vgt(t_max, vsplat(0))};
        }
        if (set->kind == SHADOW_RAYS) {
            vmask blocked[GROUP_PACKETS];
            trace_any(world, rays, GROUP_PACKETS, RAYS_RELATED, blocked, NULL);
            for (int p = 0; p < GROUP_PACKETS; p++) {
                vstore(&hits->t[p * LANES], vselect(blocked[p], vsplat(1), vsplat(-1)));
            }
            continue;
        }
        struct hit_packet closest[GROUP_PACKETS];
        trace_closest(world, rays, GROUP_PACKETS, set->kind == CAMERA_RAYS ? RAYS_FROM_CAMERA : RAYS_SCATTERED,
                      closest);
        for (int p = 0; p < GROUP_PACKETS; p++) {
            vstore(&hits->t[p * LANES], vselect(vilt(closest[p].object, visplat(0)), vsplat(-1), closest[p].t));
            vstore(&hits->object[p * LANES], (vfloat)closest[p].object);
            vstore(&hits->part[p * LANES], (vfloat)closest[p].part);
        }
    }
}
