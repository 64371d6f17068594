/* master/core/memory_plan.h: how the master shares out the memory that it may use.
 *
 * One film may take three quarters. The rest is for tiles on their way to the disk, previews, connections and what the
 * allocator keeps, each of which is bounded in proportion. */
#pragma once

#include "common/base/error.h"
#include "common/base/usable_memory.h"

struct memory_plan {
    struct rt_usable_memory usable;
    uint64_t film_bytes_max;    /* of a film that is alone */
    uint64_t shared_film_bytes; /* of films side by side */
    uint64_t tail_bytes;        /* of tiles that are not on disk yet */
    uint64_t preview_bytes;
    unsigned film_thread_count;
};

/* Pure. asked_bytes is --memory, or 0 for its default. */
struct memory_plan memory_plan_make(struct rt_usable_memory usable, uint64_t asked_bytes, unsigned cpu_count);
/* Pure. Fails with RT_LIMIT, and a message that wants the image's name in front, for a film that can never fit. */
bool memory_plan_check_film(const struct memory_plan *plan, uint64_t bytes, struct rt_error *err);
/* Sets up the allocator and the stacks of threads. Call it before any thread starts. */
void memory_plan_apply(const struct memory_plan *plan);
/* Whether the kernel would grant this much at this moment, with some to spare for the loop. */
bool memory_plan_can_map(const struct memory_plan *plan, uint64_t bytes);
