#include "worker/render/kernel/integrator/sort.h"

#include "worker/render/lanes/quad.h"

/* Materials or objects that share a bin only cost time. */
enum { MATERIAL_BINS = 16, OBJECT_BINS = 8, MISS_BIN = MATERIAL_BINS * OBJECT_BINS };

/* A counting sort. Idle lanes after the last ray repeat it, so that they hold harmless numbers. */
static void order_rays(const struct group *group, uint32_t count, uint32_t *order)
{
    const struct rt_object *objects = group->rules->stage->scene->objects;
    uint32_t bins[GROUP_RAYS], ranks[GROUP_RAYS], starts[MISS_BIN + 1] = {0};
    for (uint32_t ray = 0; ray < count; ray++) {
        uint32_t object = (uint32_t)group->hits[ray / LANES].object[ray % LANES], missed = -(object >> 31);
        uint32_t bin = objects[object & ~missed].material_index % MATERIAL_BINS * OBJECT_BINS + object % OBJECT_BINS;
        ranks[ray] = starts[bins[ray] = (bin & ~missed) | (MISS_BIN & missed)]++;
    }
    for (uint32_t bin = 0, sum = 0; bin <= MISS_BIN; bin++) {
        uint32_t size = starts[bin];
        starts[bin] = sum;
        sum += size;
    }
    for (uint32_t ray = 0; ray < count; ray++) {
        order[starts[bins[ray]] + ranks[ray]] = ray;
    }
    vstore(&order[count], (vfloat)visplat((int32_t)order[count - 1]));
}

/* Four words of each packet's record, which lie `stride` vectors apart. Moving quads costs far less than gathers. */
static void reorder_words(vfloat *words, size_t stride, int packet_count, const uint32_t *order)
{
    vquad by_ray[GROUP_RAYS];
    for (int packet = 0; packet < packet_count; packet++) {
        const vfloat *own = words + packet * stride;
        quads_of_lanes((struct quad_lanes){own[0], own[1], own[2], own[3]}, &by_ray[packet * LANES]);
    }
    for (int packet = 0; packet < packet_count; packet++) {
        vquad quads[LANES];
#pragma GCC unroll 16
        for (int lane = 0; lane < LANES; lane++) {
            quads[lane] = by_ray[order[packet * LANES + lane]];
        }
        struct quad_lanes sorted = quads_transpose(quads);
        vfloat *own = words + packet * stride;
        own[0] = sorted.x;
        own[1] = sorted.y;
        own[2] = sorted.z;
        own[3] = sorted.w;
    }
}

void sort_hits(struct group *group, uint32_t count)
{
    enum {
        HIT_WORDS = sizeof(struct hit_packet) / sizeof(vfloat),
        PATH_ROOM = sizeof(struct path_packet) / sizeof(vfloat)
    };
    _Static_assert(HIT_WORDS == 5 && PATH_ROOM % 4 == 0, "both are moved in quads, and a hit's object apart");
    uint32_t order[GROUP_RAYS + LANES];
    order_rays(group, count, order);
    int32_t objects[GROUP_RAYS];
    for (int packet = 0; packet < group->packet_count; packet++) {
        vstore(&objects[packet * LANES], (vfloat)group->hits[packet].object);
    }
    for (int packet = 0; packet < group->packet_count; packet++) {
        vint sorted = vigather(objects, (vint)vload(&order[packet * LANES]));
        group->hits[packet].object = viselect(group->rays[packet].active, sorted, visplat(-1));
    }
    reorder_words((vfloat *)&group->hits->part, HIT_WORDS, group->packet_count, order);
    for (int word = 0; word < group->rules->path_words; word += 4) {
        reorder_words((vfloat *)group->paths + word, PATH_ROOM, group->packet_count, order);
    }
}
