#include "worker/render/prepare/derived.h"

#include "common/base/memory.h"

#include <stdlib.h>
#include <string.h>

struct derived {
    void *data;
    size_t hold_count, key_bytes;
    char key[];
};

void **derived_hold(struct derived_holder *holder, struct derived_key key)
{
    return derived_hold_by(holder, &key, sizeof key);
}

void **derived_hold_by(struct derived_holder *holder, const void *key, size_t key_bytes)
{
    struct derived *entry = rt_map_get(&holder->cache->entries, key, key_bytes);
    if (!entry) {
        entry = rt_alloc(1, sizeof *entry + key_bytes);
        entry->key_bytes = key_bytes;
        memcpy(entry->key, key, key_bytes);
        rt_map_put(&holder->cache->entries, key, key_bytes, entry);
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
            rt_map_remove(&holder->cache->entries, entry->key, entry->key_bytes);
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
