#include "common/scene/matte.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static struct rt_matte_name name_of(const struct rt_scene *scene, enum rt_matte_kind kind, uint32_t index,
                                    uint32_t skipped)
{
    bool is_object = kind == RT_MATTE_OBJECT;
    const char *given = rt_scene_name(scene, is_object ? scene->objects[index].name : scene->materials[index].name);
    struct rt_matte_name name;
    if (*given) {
        snprintf(name.text, sizeof name.text, "%s", given);
    } else {
        snprintf(name.text, sizeof name.text, "%s_%" PRIu32, is_object ? "object" : "material", skipped + index + 1);
    }
    return name;
}

struct rt_matte_name rt_matte_name(const struct rt_scene *scene, enum rt_matte_kind kind, uint32_t index)
{
    return name_of(scene, kind, index, 0);
}

void rt_matte_visit_names(const struct rt_scene *scene, const uint32_t skipped[RT_MATTE_KIND_COUNT],
                          rt_on_matte_name *on_name, void *context)
{
    for (enum rt_matte_kind kind = 0; kind < RT_MATTE_KIND_COUNT; kind++) {
        uint32_t count = kind == RT_MATTE_OBJECT ? scene->object_count : scene->material_count;
        for (uint32_t index = 0; index < count; index++) {
            on_name(context, kind, name_of(scene, kind, index, skipped[kind]).text);
        }
    }
}

static uint32_t rotate_left(uint32_t word, int count)
{
    return word << count | word >> (32 - count);
}

static uint32_t scrambled(const char *bytes, size_t count)
{
    uint32_t word = 0;
    memcpy(&word, bytes, count);
    return rotate_left(word * 0xcc9e2d51, 15) * 0x1b873593;
}

uint32_t rt_matte_hash(const char *text)
{
    size_t length = strlen(text), at = 0;
    uint32_t hash = 0;
    for (; at + 4 <= length; at += 4) {
        hash = rotate_left(hash ^ scrambled(text + at, 4), 13) * 5 + 0xe6546b64;
    }
    hash ^= scrambled(text + at, length - at) ^ (uint32_t)length;
    hash = (hash ^ hash >> 16) * 0x85ebca6b;
    hash = (hash ^ hash >> 13) * 0xc2b2ae35;
    return hash ^ hash >> 16;
}

uint32_t rt_matte_id(const char *name)
{
    uint32_t hash = rt_matte_hash(name), exponent = hash >> 23 & 255;
    return exponent == 0 || exponent == 255 ? hash ^ 1U << 23 : hash;
}
