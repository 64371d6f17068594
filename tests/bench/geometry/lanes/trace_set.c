#include "common/base/memory.h"
#include "tests/bench/geometry/rays.h"
#include "worker/render/trace/trace.h"

enum { BLOCK_PACKETS = BLOCK_RAYS / LANES };

LANE_INLINE struct vvec3 load_rows(const float rows[3][BLOCK_RAYS], int first)
{
    return (struct vvec3){vload(&rows[0][first]), vload(&rows[1][first]), vload(&rows[2][first])};
}

static void trace_blocks(const struct world *world, enum ray_kind kind, const struct ray_block *blocks,
                         int packet_count, struct hit_block *hits)
{
    struct ray_packet rays[GROUP_PACKETS];
    for (int p = 0; p == 0 || p < packet_count; p++) {
        const struct ray_block *block = &blocks[p / BLOCK_PACKETS];
        int first = p % BLOCK_PACKETS * LANES;
        vfloat t_max = vload(&block->t_max[first]);
        rays[p] = (struct ray_packet){.origin = load_rows(block->origin, first),
                                      .direction = load_rows(block->direction, first),
                                      .t_max = t_max,
                                      .active = vgt(t_max, vsplat(0))};
    }
    if (kind == SHADOW_RAYS) {
        vmask blocked[GROUP_PACKETS];
        trace_any(world, rays, packet_count, RAYS_RELATED, blocked, NULL);
        for (int p = 0; p < packet_count; p++) {
            vstore(&hits[p / BLOCK_PACKETS].t[p % BLOCK_PACKETS * LANES], vselect(blocked[p], vsplat(1), vsplat(-1)));
        }
        return;
    }
    struct hit_packet closest[GROUP_PACKETS];
    trace_closest(world, rays, packet_count, kind == CAMERA_RAYS ? RAYS_FROM_CAMERA : RAYS_SCATTERED, closest);
    for (int p = 0; p < packet_count; p++) {
        struct hit_block *block = &hits[p / BLOCK_PACKETS];
        int first = p % BLOCK_PACKETS * LANES;
        vstore(&block->t[first], vselect(vilt(closest[p].object, visplat(0)), vsplat(-1), closest[p].t));
        vstore(&block->object[first], (vfloat)closest[p].object);
        vstore(&block->part[first], (vfloat)closest[p].part);
    }
}

/* In groups of the sizes that the renderer uses. */
void ISA_NAME(trace_set)(const struct world *world, const struct ray_set *set, struct hit_block *hits)
{
    size_t step = (set->kind == DIFFUSE_RAYS ? GROUP_RAYS : CONVOY_RAYS) / BLOCK_RAYS;
    for (size_t first = 0; first < set->block_count; first += step) {
        int packet_count = (int)RT_MIN(set->block_count - first, step) * BLOCK_PACKETS;
        trace_blocks(world, set->kind, &set->blocks[first], packet_count, &hits[first]);
    }
}
