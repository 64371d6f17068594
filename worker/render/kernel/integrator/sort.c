#include "worker/render/kernel/integrator/sort.h"

/* Materials or objects that share a bin only cost time. */
enum { MATERIAL_BINS = 16, OBJECT_BINS = 16, MISS_BIN = MATERIAL_BINS * OBJECT_BINS };
enum { HIT_WORDS = sizeof(struct hit_packet) / sizeof(vfloat) };

/* A counting sort. Idle lanes after the last ray repeat it, so that they hold harmless numbers. */
static void order_rays(const struct rt_object *objects, const int32_t *hit_objects, uint32_t count, int32_t *order)
{
    uint16_t bins[GROUP_RAYS], starts[MISS_BIN + 1] = {0};
    for (uint32_t ray = 0; ray < count; ray++) {
        int32_t object = hit_objects[ray], missed = object >> 31;
        uint32_t bin = objects[object & ~missed].material_index % MATERIAL_BINS * OBJECT_BINS + object % OBJECT_BINS;
        starts[bins[ray] = (uint16_t)((bin & ~missed) | (MISS_BIN & missed))]++;
    }
    for (uint32_t bin = 0, sum = 0; bin <= MISS_BIN; bin++) {
        uint32_t size = starts[bin];
        starts[bin] = (uint16_t)sum;
        sum += size;
    }
    for (uint32_t ray = 0; ray < count; ray++) {
        order[starts[bins[ray]]++] = (int32_t)ray;
    }
    vstore(&order[count], (vfloat)visplat(order[count - 1]));
}

void sort_hits(struct group *group, const struct queue *queue, uint32_t first, uint32_t count)
{
    _Alignas(vfloat) int32_t hits[HIT_WORDS][GROUP_RAYS], order[GROUP_RAYS + LANES];
    for (int packet = 0; packet == 0 || packet < group->packet_count; packet++) {
#pragma GCC unroll 8
        for (int word = 0; word < HIT_WORDS; word++) {
            vstore(&hits[word][packet * LANES], ((const vfloat *)&group->hits[packet])[word]);
        }
    }
    order_rays(group->rules->stage->scene->objects, hits[0], count, order);
    for (int packet = 0; packet < group->packet_count; packet++) {
        vint rays = (vint)vload(&order[packet * LANES]);
        struct hit_packet *own = &group->hits[packet];
#pragma GCC unroll 8
        for (int word = 0; word < HIT_WORDS; word++) {
            ((vfloat *)own)[word] = vgather(hits[word], rays);
        }
        own->object = viselect(group->rays[packet].active, own->object, visplat(-1));
        FOR_EACH_WORD(queue, ((vfloat *)&group->paths[packet])[word] = vgather(&queue->words[word][first], rays));
    }
}
