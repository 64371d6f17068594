#include "common/import/course/ids.h"

#include "common/base/memory.h"
#include "common/import/text/number.h"

#include <stdlib.h>
#include <string.h>

/* Set on the index of an id that more than one element has. */
static const uint32_t IS_REPEATED = 1U << 31;

struct key {
    const void *bytes;
    size_t size;
    uint64_t number;                    /* huge unless the id is a whole number of 0 or more */
    char spelling[1 + sizeof(int64_t)]; /* of a number: starts with a 0 byte, which no text has */
};

static void make_key(struct key *key, const char *id, size_t length)
{
    const char *end = id;
    double value = rt_number_read(&end);
    *key = (struct key){.bytes = id, .size = length, .number = UINT64_MAX};
    if (end == id + length && rt_is_whole_within(value, -1e15, 1e15)) {
        key->number = (uint64_t)(int64_t)value;
        memcpy(key->spelling + 1, &key->number, sizeof key->number);
        key->bytes = key->spelling;
        key->size = sizeof key->spelling;
    }
}

static uint32_t *entry_of(struct ids *ids, const struct key *key)
{
    bool is_small = key->number < 4 * ids->count + 1024;
    if (!is_small || rt_map_find(&ids->others, key->bytes, key->size) != RT_NONE) {
        return rt_map_entry(&ids->others, key->bytes, key->size);
    }
    ids->by_number = rt_grow(ids->by_number, &ids->number_capacity, key->number + 1, sizeof *ids->by_number);
    while (ids->number_count <= key->number) {
        ids->by_number[ids->number_count++] = RT_NONE;
    }
    return &ids->by_number[key->number];
}

void ids_add(struct ids *ids, const struct element *owner, uint32_t index)
{
    const struct element *id = element_find(owner, "_id");
    if (id) {
        struct key key;
        make_key(&key, id->text, id->length);
        uint32_t *entry = entry_of(ids, &key);
        *entry = *entry == RT_NONE ? index : *entry | IS_REPEATED;
        ids->count++;
    }
}

uint32_t ids_find(struct reading *reading, const struct ids *ids, const struct element *at, const char *id,
                  size_t length)
{
    struct key key;
    make_key(&key, id, length);
    uint32_t index = key.number < ids->number_count ? ids->by_number[key.number] : RT_NONE;
    index = index == RT_NONE ? rt_map_find(&ids->others, key.bytes, key.size) : index;
    int shown = (int)RT_MIN(length, 40);
    if (index == RT_NONE) {
        reading_fail(reading, at, "no %s has the id \"%.*s\"", ids->kind, shown, id);
    } else if (index & IS_REPEATED) {
        reading_warn(reading, at, "more than one %s has the id \"%.*s\"; the first is used", ids->kind, shown, id);
    }
    return reading->has_failed ? RT_NONE : index & ~IS_REPEATED;
}

uint32_t read_reference(struct reading *reading, const struct element *element, const struct ids *ids)
{
    return element ? ids_find(reading, ids, element, element->text, element->length) : RT_NONE;
}

void ids_release(struct ids *ids)
{
    free(ids->by_number);
    rt_map_release(&ids->others);
}
