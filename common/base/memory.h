/* common/base/memory.h: allocation that does not return on failure.
 *
 * Sizes that come from input are checked against common/scene/limits.h first, so running out means that the machine
 * is too small for the job. Everything here is released with free(). */
#pragma once

#include "common/base/error.h"

#include <stddef.h>

#define RT_COUNT_OF(array) (sizeof(array) / sizeof(array)[0])
#define RT_MIN(a, b) ((a) < (b) ? (a) : (b))
#define RT_MAX(a, b) ((a) > (b) ? (a) : (b))
#define RT_RETURNS_MEMORY __attribute__((returns_nonnull, warn_unused_result))

/* Zeroed. */
void *rt_alloc(size_t count, size_t item_bytes) RT_RETURNS_MEMORY;
/* Not zeroed, and aligned for any vector. Large blocks ask for huge pages, which spares most page faults. */
void *rt_alloc_bulk(size_t count, size_t item_bytes) RT_RETURNS_MEMORY;
void *rt_realloc(void *items, size_t count, size_t item_bytes) RT_RETURNS_MEMORY;
/* Returns the array, grown geometrically if need be to hold needed_count items. */
void *rt_grow(void *items, size_t *capacity, size_t needed_count, size_t item_bytes) RT_RETURNS_MEMORY;
/* The items may be NULL if there are none. */
void *rt_copy(const void *items, size_t count, size_t item_bytes) RT_RETURNS_MEMORY;
char *rt_strdup(const char *text) RT_RETURNS_MEMORY;
char *rt_format(const char *format, ...) RT_PRINTF(1, 2) RT_RETURNS_MEMORY;

/* The handler runs on the failing thread and should not return. Without one, the process logs and exits with 1. */
void rt_on_out_of_memory(void (*handler)(size_t wanted_bytes));
_Noreturn void rt_out_of_memory(size_t wanted_bytes);
