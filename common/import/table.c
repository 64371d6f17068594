#include "common/import/table.h"

#include "common/base/memory.h"
#include "common/scene/material.h"

#include <stdlib.h>
#include <string.h>

struct rt_table_slot {
    const char *key; /* NULL in a free slot */
    size_t size;
    uint32_t hash, index;
};

/* FNV-1a, with its high half folded into the low bits that pick the slot. */
static uint32_t hash_bytes(const unsigned char *bytes, size_t size)
{
    uint64_t hash = 0xcbf29ce484222325;
    for (size_t index = 0; index < size; index++) {
        hash = (hash ^ bytes[index]) * 0x100000001b3;
    }
    return (uint32_t)(hash ^ hash >> 32);
}

static struct rt_table_slot *find_slot(const struct rt_table *table, const void *key, size_t size, uint32_t hash)
{
    for (size_t at = hash;; at++) {
        struct rt_table_slot *slot = &table->slots[at & (table->capacity - 1)];
        if (!slot->key || (slot->hash == hash && slot->size == size && memcmp(slot->key, key, size) == 0)) {
            return slot;
        }
    }
}

static void grow(struct rt_table *table)
{
    struct rt_table old = *table;
    table->capacity = RT_MAX(2 * old.capacity, 16);
    table->slots = rt_alloc_bulk(table->capacity, sizeof *table->slots);
    memset(table->slots, 0, table->capacity * sizeof *table->slots);
    for (size_t index = 0; index < old.capacity; index++) {
        const struct rt_table_slot *slot = &old.slots[index];
        if (slot->key) {
            *find_slot(table, slot->key, slot->size, slot->hash) = *slot;
        }
    }
    free(old.slots);
}

uint32_t rt_table_find(const struct rt_table *table, const void *key, size_t size)
{
    const struct rt_table_slot *slot = table->count ? find_slot(table, key, size, hash_bytes(key, size)) : NULL;
    return slot && slot->key ? slot->index : RT_NONE;
}

uint32_t *rt_table_entry(struct rt_table *table, const void *key, size_t size)
{
    if (2 * table->count >= table->capacity) {
        grow(table);
    }
    uint32_t hash = hash_bytes(key, size);
    struct rt_table_slot *slot = find_slot(table, key, size, hash);
    if (!slot->key) {
        *slot = (struct rt_table_slot){rt_arena_copy(&table->keys, key, size), size, hash, RT_NONE};
        table->count++;
    }
    return &slot->index;
}

void rt_table_release(struct rt_table *table)
{
    free(table->slots);
    rt_arena_release(&table->keys);
    *table = (struct rt_table){0};
}
