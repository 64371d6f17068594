#include "tests/unit/worker/render/trace/probe.h"

#include "common/base/memory.h"
#include "worker/render/trace/trace.h"

static void set_lane(struct vvec3 *vector, int lane, struct rt_vec3 value)
{
    vector->x[lane] = value.x;
    vector->y[lane] = value.y;
    vector->z[lane] = value.z;
}

/* Every other idle lane keeps its ray, and the rest hold NaN: neither may matter. */
static struct ray_packet pack(const struct probe_ray *rays, int count)
{
    struct ray_packet packet;
    memset(&packet, 0xFF, sizeof packet);
    unsigned active = 0;
    for (int lane = 0; lane < count; lane++) {
        if (!rays[lane].idle || lane % 2) {
            set_lane(&packet.origin, lane, rays[lane].origin);
            set_lane(&packet.direction, lane, rays[lane].direction);
            packet.t_max[lane] = rays[lane].t_max;
            packet.time[lane] = rays[lane].time;
        }
        active |= (unsigned)!rays[lane].idle << lane;
        packet.passes[lane] = rays[lane].passes;
        packet.seed[lane] = rays[lane].seed;
    }
    packet.active = vmask_of(active);
    return packet;
}

static struct probe_hit unpack(const struct rt_scene *scene, const struct hit_packet *hits, vmask blocked, int lane)
{
    struct probe_hit hit = {.object = hits->object[lane], .blocked = vbits(blocked) >> lane & 1};
    if (hit.object >= 0) {
        uint32_t shape = scene->objects[hit.object].shape;
        hit.t = hits->t[lane];
        hit.part = shape == RT_SHAPE_MESH || shape == RT_SHAPE_CYLINDER ? hits->part[lane] : 0;
        hit.u = shape == RT_SHAPE_MESH ? hits->u[lane] : 0;
        hit.v = shape == RT_SHAPE_MESH ? hits->v[lane] : 0;
    }
    return hit;
}

void ISA_NAME(probe)(const struct probe_request *request, struct probe_hit *hits)
{
    size_t step = (size_t)RT_MIN(request->group_rays, GROUP_RAYS);
    for (size_t first = 0; first < request->ray_count; first += step) {
        int count = (int)RT_MIN(request->ray_count - first, step);
        int packet_count = (count + LANES - 1) / LANES;
        struct ray_packet rays[GROUP_PACKETS];
        struct hit_packet closest[GROUP_PACKETS];
        vmask blocked[GROUP_PACKETS], veiled[GROUP_PACKETS];
        for (int p = 0; p < packet_count; p++) {
            rays[p] = pack(request->rays + first + p * LANES, RT_MIN(count - p * LANES, LANES));
        }
        trace_closest(request->world, rays, packet_count, request->spread, closest);
        trace_any(request->world, rays, packet_count, request->spread, blocked, veiled);
        for (int ray = 0; ray < count; ray++) {
            hits[first + ray] = unpack(request->scene, &closest[ray / LANES], blocked[ray / LANES], ray % LANES);
            hits[first + ray].veiled = vbits(veiled[ray / LANES]) >> ray % LANES & 1;
        }
    }
}
