/* Open addressing with linear probing, at most half full. */
#include "common/base/map.h"

#include "common/base/memory.h"

#include <stdlib.h>
#include <string.h>

struct rt_map_slot {
    char *key; /* NULL in a free slot */
    size_t size, hash;
    union {
        uint32_t index;
        void *pointer;
    };
};

/* FNV-1a, with its high half folded into the low bits that pick the slot. */
static size_t hash_bytes(const unsigned char *bytes, size_t size)
{
    uint64_t hash = 0xcbf29ce484222325;
    for (size_t index = 0; index < size; index++) {
        hash = (hash ^ bytes[index]) * 0x100000001b3;
    }
    return hash ^ hash >> 32;
}

static struct rt_map_slot *probe(const struct rt_map *map, const void *key, size_t size, size_t hash)
{
    for (size_t at = hash;; at++) {
        struct rt_map_slot *slot = &map->slots[at & (map->capacity - 1)];
        if (!slot->key || (slot->hash == hash && slot->size == size && (!size || memcmp(slot->key, key, size) == 0))) {
            return slot;
        }
    }
}

static struct rt_map_slot *find_slot(const struct rt_map *map, const void *key, size_t size)
{
    struct rt_map_slot *slot = map->count ? probe(map, key, size, hash_bytes(key, size)) : NULL;
    return slot && slot->key ? slot : NULL;
}

static void grow(struct rt_map *map)
{
    struct rt_map old = *map;
    map->capacity = RT_MAX(2 * old.capacity, 16);
    map->slots = rt_alloc(map->capacity, sizeof *map->slots);
    for (size_t index = 0; index < old.capacity; index++) {
        const struct rt_map_slot *slot = &old.slots[index];
        if (slot->key) {
            *probe(map, slot->key, slot->size, slot->hash) = *slot;
        }
    }
    free(old.slots);
}

static struct rt_map_slot *claim_slot(struct rt_map *map, const void *key, size_t size)
{
    if (2 * map->count >= map->capacity) {
        grow(map);
    }
    size_t hash = hash_bytes(key, size);
    struct rt_map_slot *slot = probe(map, key, size, hash);
    if (!slot->key) {
        *slot = (struct rt_map_slot){.key = rt_alloc(size + 1, 1), .size = size, .hash = hash, .index = RT_NONE};
        if (size) {
            memcpy(slot->key, key, size);
        }
        map->count++;
    }
    return slot;
}

uint32_t rt_map_find(const struct rt_map *map, const void *key, size_t size)
{
    const struct rt_map_slot *slot = find_slot(map, key, size);
    return slot ? slot->index : RT_NONE;
}

uint32_t *rt_map_entry(struct rt_map *map, const void *key, size_t size)
{
    return &claim_slot(map, key, size)->index;
}

void *rt_map_get(const struct rt_map *map, const void *key, size_t size)
{
    const struct rt_map_slot *slot = find_slot(map, key, size);
    return slot ? slot->pointer : NULL;
}

void rt_map_put(struct rt_map *map, const void *key, size_t size, void *value)
{
    claim_slot(map, key, size)->pointer = value;
}

void *rt_map_next(const struct rt_map *map, size_t *cursor)
{
    while (*cursor < map->capacity) {
        const struct rt_map_slot *slot = &map->slots[(*cursor)++];
        if (slot->key && slot->pointer) {
            return slot->pointer;
        }
    }
    return NULL;
}

bool rt_map_remove(struct rt_map *map, const void *key, size_t size)
{
    struct rt_map_slot *slot = find_slot(map, key, size);
    if (!slot) {
        return false;
    }
    free(slot->key);
    /* A later slot of the run moves into the gap if its probe passes through there. */
    size_t mask = map->capacity - 1, gap = (size_t)(slot - map->slots);
    for (size_t at = (gap + 1) & mask; map->slots[at].key; at = (at + 1) & mask) {
        if (((at - map->slots[at].hash) & mask) >= ((at - gap) & mask)) {
            map->slots[gap] = map->slots[at];
            gap = at;
        }
    }
    map->slots[gap].key = NULL;
    map->count--;
    return true;
}

void rt_map_release(struct rt_map *map)
{
    for (size_t index = 0; index < map->capacity; index++) {
        free(map->slots[index].key);
    }
    free(map->slots);
    *map = (struct rt_map){0};
}
