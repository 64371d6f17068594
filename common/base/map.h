/* common/base/map.h: a hash table from bytes to indices, or to pointers. It copies its keys. A zeroed map is empty. */
#pragma once

#include "common/base/index.h"

#include <stdbool.h>
#include <stddef.h>

struct rt_map {
    struct rt_map_slot *slots;
    size_t count, capacity;
};

/* RT_NONE if the key is not there. */
uint32_t rt_map_find(const struct rt_map *map, const void *key, size_t size);
/* The key's index, which is RT_NONE for a new key. The pointer lasts until the map changes. */
uint32_t *rt_map_entry(struct rt_map *map, const void *key, size_t size);

/* For a map of pointers, which it does not own. NULL if the key is not there. */
void *rt_map_get(const struct rt_map *map, const void *key, size_t size);
void rt_map_put(struct rt_map *map, const void *key, size_t size, void *value);
/* Visits a map of pointers in no fixed order, from a cursor of 0 until it returns NULL. The map must not change. */
void *rt_map_next(const struct rt_map *map, size_t *cursor);

/* False if the key was not there. */
bool rt_map_remove(struct rt_map *map, const void *key, size_t size);
void rt_map_release(struct rt_map *map);
