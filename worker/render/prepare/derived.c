#include "worker/render/prepare/derived.h"

#include "common/base/memory.h"

#include <stdlib.h>

struct derived {
    struct derived_key key;
    void *data;
    size_t hold_count;
};

void **derived_hold(struct derived_holder *holder, struct derived_key key)
{
    struct derived *entry = rt_map_get(&holder->cache->entries, &key, sizeof key);
    if (!entry) {
        entry = rt_alloc(1, sizeof *entry);
        entry->key = key;
        rt_map_put(&holder->cache->entries, &key, sizeof key, entry);
    }
    entry->hold_count++;
    holder->entries = rt_grow(holder->entries, &holder->capacity, holder->count + 1, sizeof entry);
    holder->entries[holder->count++] = entry;
    return &entry->data;
}

void derived_let_go(struct derived_holder *holder)
{
    for (size_t index = 0; index < holder->count; index++) {
        struct derived *entry = holder->entries[index];
        if (--entry->hold_count == 0) {
            rt_map_remove(&holder->cache->entries, &entry->key, sizeof entry->key);
            free(entry->data);
            free(entry);
        }
    }
    if (holder->cache && holder->cache->entries.count == 0) {
        rt_map_release(&holder->cache->entries);
    }
    free(holder->entries);
    *holder = (struct derived_holder){0};
}
