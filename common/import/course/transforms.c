#include "common/import/course/course.h"

#include "common/base/memory.h"
#include "common/import/text/number.h"

#include <ctype.h>
#include <stdlib.h>

static struct rt_transform read_translation(struct reading *reading, const struct element *element)
{
    return rt_translation(read_vector(reading, element));
}

static struct rt_transform read_scaling(struct reading *reading, const struct element *element)
{
    return rt_scaling(read_vector(reading, element));
}

static struct rt_transform read_rotation(struct reading *reading, const struct element *element)
{
    double values[4];
    if (!read_numbers(reading, element, values, 4) || values[0] == 0) {
        return RT_IDENTITY;
    }
    struct rt_vec3 axis = {(float)values[1], (float)values[2], (float)values[3]};
    if (rt_is_zero(axis)) {
        reading_fail(reading, element, "\"%.80s\" has a zero axis: it needs an angle, then x y z", element->text);
        return RT_IDENTITY;
    }
    return rt_rotation((float)values[0], axis);
}

static struct rt_transform read_composite(struct reading *reading, const struct element *element)
{
    struct rt_transform transform = RT_IDENTITY;
    double values[16];
    if (read_numbers(reading, element, values, 16)) {
        for (int entry = 0; entry < 12; entry++) {
            transform.m[entry / 4][entry % 4] = (float)values[entry];
        }
        if (fabs(values[12]) + fabs(values[13]) + fabs(values[14]) + fabs(values[15] - 1) > 1e-4) {
            reading_warn(reading, element, "the last row is taken as 0 0 0 1; the matrix is read row by row");
        }
    }
    return transform;
}

static const struct {
    const char *name;
    char letter;
    struct rt_transform (*read)(struct reading *reading, const struct element *element);
} KINDS[TRANSFORM_KIND_COUNT] = {
    {"Translation", 't', read_translation},
    {"Scaling", 's', read_scaling},
    {"Rotation", 'r', read_rotation},
    {"Composite", 'c', read_composite},
};

void transforms_read(struct course *course)
{
    struct reading *reading = &course->reading;
    struct transforms *transforms = &course->transforms;
    const struct element *table = element_find(course->root, "Transformations");
    for (int kind = 0; kind < TRANSFORM_KIND_COUNT; kind++) {
        transforms->ids[kind].kind = KINDS[kind].name;
        FOR_EACH_CHILD(element, table, KINDS[kind].name) {
            transforms->items =
                rt_grow(transforms->items, &transforms->capacity, transforms->count + 1, sizeof *transforms->items);
            transforms->items[transforms->count] = KINDS[kind].read(reading, element);
            ids_add(&transforms->ids[kind], element, (uint32_t)transforms->count++);
        }
    }
}

static uint32_t find_transform(struct course *course, const struct element *list, const char *word)
{
    for (int kind = 0; kind < TRANSFORM_KIND_COUNT; kind++) {
        if (tolower((unsigned char)*word) == KINDS[kind].letter) {
            return ids_find(&course->reading, &course->transforms.ids[kind], list, word + 1,
                            (size_t)(rt_word_end(word) - word - 1));
        }
    }
    reading_fail(&course->reading, list, "\"%.*s\" is not one of the letters t, s, r and c followed by an id",
                 rt_shown_length(word), word);
    return RT_NONE;
}

struct rt_transform transforms_of(struct course *course, const struct element *owner)
{
    const struct element *list = element_find(owner, "Transformations");
    struct rt_transform product = RT_IDENTITY;
    for (const char *word = list ? list->text : ""; *word; word = rt_skip_blanks(rt_word_end(word))) {
        uint32_t index = find_transform(course, list, word);
        if (index == RT_NONE) {
            break;
        }
        const struct rt_transform *next = &course->transforms.items[index];
        product = word == list->text ? *next : rt_compose(next, &product);
    }
    return product;
}

struct rt_vec3 motion_of(struct course *course, const struct element *owner, const struct rt_transform *world_from_own,
                         const struct rt_vec3 *start)
{
    const struct element *shift = element_find(owner, "MotionBlur");
    const struct element *end = start ? element_find(owner, "EndPosition") : NULL;
    if (shift && end) {
        reading_fail(&course->reading, end, "MotionBlur is given too: keep one of the two");
    }
    return end ? rt_transform_vector(world_from_own, rt_sub(read_vector(&course->reading, end), *start))
               : read_vector(&course->reading, shift);
}

void transforms_release(struct transforms *transforms)
{
    for (int kind = 0; kind < TRANSFORM_KIND_COUNT; kind++) {
        ids_release(&transforms->ids[kind]);
    }
    free(transforms->items);
}
