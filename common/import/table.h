/* common/import/table.h: a hash table from bytes to indices. It copies its keys. A zeroed table is empty. */
#pragma once

#include "common/import/arena.h"

#include <stdint.h>

struct rt_table {
    struct rt_table_slot *slots;
    size_t count, capacity;
    struct rt_arena keys;
};

/* RT_NONE if the key is not there. */
uint32_t rt_table_find(const struct rt_table *table, const void *key, size_t size);
/* The key's index, which is RT_NONE for a new key. The pointer lasts until the next call. */
uint32_t *rt_table_entry(struct rt_table *table, const void *key, size_t size);
void rt_table_release(struct rt_table *table);
