#include "common/import/text/arena.h"

#include "common/base/memory.h"

#include <stdlib.h>
#include <string.h>

enum { FIRST_SLAB_BYTES = 1 << 10, SLAB_GROWTH_MAX = 32 << 20 };

struct rt_arena_slab {
    struct rt_arena_slab *before;
    char bytes[];
};

void *rt_arena_alloc(struct rt_arena *arena, size_t size)
{
    size = (size + sizeof(double) - 1) / sizeof(double) * sizeof(double);
    if (!arena->slab || size > arena->capacity - arena->used) {
        size_t capacity = size + RT_MIN(2 * arena->capacity + FIRST_SLAB_BYTES, SLAB_GROWTH_MAX);
        struct rt_arena_slab *slab = rt_alloc_bulk(sizeof *slab + capacity, 1);
        slab->before = arena->slab;
        *arena = (struct rt_arena){.slab = slab, .capacity = capacity};
    }
    arena->used += size;
    return arena->slab->bytes + arena->used - size;
}

char *rt_arena_copy(struct rt_arena *arena, const void *data, size_t size)
{
    char *copy = rt_arena_alloc(arena, size + 1);
    memcpy(copy, data, size);
    copy[size] = 0;
    return copy;
}

void rt_arena_release(struct rt_arena *arena)
{
    while (arena->slab) {
        struct rt_arena_slab *before = arena->slab->before;
        free(arena->slab);
        arena->slab = before;
    }
    *arena = (struct rt_arena){0};
}
