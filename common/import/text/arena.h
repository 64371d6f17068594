/* common/import/text/arena.h: many small blocks that are freed together. A zeroed arena is empty. */
#pragma once

#include <stddef.h>

struct rt_arena {
    struct rt_arena_slab *slab;
    size_t used, capacity; /* of that slab */
};

/* Not zeroed. Aligned for pointers and doubles. */
void *rt_arena_alloc(struct rt_arena *arena, size_t size);
/* A copy with a 0 byte after it. */
char *rt_arena_copy(struct rt_arena *arena, const void *data, size_t size);
void rt_arena_release(struct rt_arena *arena);
