#include "worker/render/kernel/light/swept.h"

#include "worker/render/trace/flight.h"

static struct rt_vec3 vector_between(struct rt_vec3 from, struct rt_vec3 to, float share)
{
    return rt_add(rt_scale(from, 1 - share), rt_scale(to, share));
}

static void move_mesh(struct source *copy, const struct source *key, float share)
{
    for (int row = 0; row < 3; row++) {
        vquad between =
            BETWEEN(quad_load(key[0].world_from_object.m[row]), quad_load(key[1].world_from_object.m[row]), share);
        memcpy(copy->world_from_object.m[row], &between, sizeof between);
    }
}

static void move_lamp(struct source *copy, const struct source *key, float share)
{
    copy->position = vector_between(key[0].position, key[1].position, share);
    if (copy->traits & (SOURCE_SUN | SOURCE_SPOT | SOURCE_FLAT | SOURCE_SQUARE)) {
        copy->direction = rt_unit(vector_between(key[0].direction, key[1].direction, share));
    }
    /* The course's square takes its edges from its normal, with jumps, so it keeps those of the key. */
    if (copy->traits & SOURCE_FLAT) {
        copy->along = rt_unit(rt_cross(copy->direction, vector_between(key[0].across, key[1].across, share)));
        copy->across = rt_cross(copy->along, copy->direction);
    }
}

void swept_sources_move(struct swept_sources *sources, const vfloat *time)
{
    for (int lane = 0; lane < LANES; lane++) {
        const struct source *source = sources->each[lane];
        if (source->keys) {
            struct instant instant = instant_of(vsplat((*time)[lane]), source->step_count);
            const struct source *key = &source->keys[instant.key[0]];
            sources->copies[lane] = *key;
            (source->traits & SOURCE_MESH ? move_mesh : move_lamp)(&sources->copies[lane], key, instant.share[0]);
            sources->each[lane] = &sources->copies[lane];
        }
    }
}

struct picks swept_picks_of(struct swept_sources *room, const struct source *source, const vfloat *time)
{
    for (int lane = 0; lane < LANES; lane++) {
        room->each[lane] = source;
    }
    swept_sources_move(room, time);
    return picks_of_each(room->each, vmask_if(true));
}
