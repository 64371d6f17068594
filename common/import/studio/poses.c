#include "common/import/studio/poses.h"

#include "common/animation/clips.h"
#include "common/base/map.h"
#include "common/base/memory.h"

#include <stdlib.h>

/* Each of the two kinds of time may cost this many triangles and nodes, posed. */
enum { WORK_MAX = 2000000, TIMES_MIN = 9, TIMES_MAX = 257 };

struct rt_scene poses_part(const struct rt_scene *scene, bool moving)
{
    struct rt_scene part = *scene;
    part.objects = rt_alloc(scene->object_count, sizeof *part.objects);
    part.object_count = part.light_count = 0;
    for (uint32_t index = 0; index < scene->object_count; index++) {
        const struct rt_object *object = &scene->objects[index];
        if ((object->node_index || object->deformer_index) == moving) {
            part.objects[part.object_count++] = *object;
        }
    }
    return part;
}

static size_t affordable_count(const struct rt_scene *part)
{
    uint64_t work = 1 + (uint64_t)part->animation.node_count + part->animation.track_count;
    for (uint32_t index = 0; index < part->object_count; index++) {
        work += part->meshes[part->objects[index].mesh_index]->triangle_count;
    }
    return RT_MIN(RT_MAX(WORK_MAX / work, TIMES_MIN), TIMES_MAX);
}

struct times {
    struct rt_map known;
    float *items;
    size_t count, capacity;
};

static void add_time(struct times *times, float time_s)
{
    rt_map_entry(&times->known, &time_s, sizeof time_s);
    if (times->known.count > times->count) {
        times->items = rt_grow(times->items, &times->capacity, times->count + 1, sizeof *times->items);
        times->items[times->count++] = time_s;
    }
}

static int by_value(const void *a, const void *b)
{
    return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

static float *sorted(struct times *times)
{
    rt_map_release(&times->known);
    qsort(times->items, times->count, sizeof *times->items, by_value);
    return times->items;
}

static void add_keys(struct times *keys, const struct rt_animation *animation, const struct rt_clip *clip)
{
    for (uint32_t index = 0; index < clip->track_count; index++) {
        const struct rt_track *track = &animation->tracks[clip->first_track + index];
        bool repeats = index && track[-1].first_time == track->first_time && track[-1].key_count == track->key_count;
        for (uint32_t key = 0; !repeats && key < track->key_count; key++) {
            add_time(keys, fmaxf(animation->numbers[track->first_time + key], 0));
        }
    }
}

float *poses_times(const struct rt_scene *moving_part, uint32_t playing, size_t *count)
{
    const struct rt_animation *animation = &moving_part->animation;
    struct times keys = {0}, times = {0};
    bool *plays = rt_clips_playing(moving_part, playing);
    add_time(&keys, 0);
    for (uint32_t index = 0; index < animation->clip_count; index++) {
        if (plays[index]) {
            add_keys(&keys, animation, &animation->clips[index]);
        }
    }
    free(plays);
    float *key_times = sorted(&keys);
    size_t step_count = affordable_count(moving_part) - 1;
    double length_s = rt_clips_length_s(moving_part, playing);
    for (size_t step = 0; step <= step_count; step++) {
        add_time(&times, key_times[step * (keys.count - 1) / step_count]);
        add_time(&times, (float)(length_s * (double)step / (double)step_count));
    }
    free(key_times);
    *count = times.count;
    return sorted(&times);
}
