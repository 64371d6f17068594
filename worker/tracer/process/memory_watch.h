/* worker/tracer/process/memory_watch.h: the tracing process's watch over its own memory.
 *
 * It measures resident memory. An address-space limit would also count stacks and arenas that are never touched. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Makes a failed allocation exit with TRACER_EXIT_NO_MEMORY, and offers this process to the kernel's OOM killer before
 * any other. A limit of 0 is none. */
void memory_watch_init(uint64_t bytes_max);
/* Exits with TRACER_EXIT_OVER_LIMIT if the limit is passed. Returns the milliseconds after which the next check is due,
 * which are fewer near the limit. Any thread. */
int memory_watch_check(void);
/* Whether scenes that are kept just in case should go. */
bool memory_watch_is_tight(void);
