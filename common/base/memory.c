#include "common/base/memory.h"

#include "common/base/log.h"

#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { VECTOR_BYTES = 64, HUGE_PAGE_BYTES = 2 << 20 };

static void (*out_of_memory_handler)(size_t wanted_bytes);

void rt_on_out_of_memory(void (*handler)(size_t wanted_bytes))
{
    out_of_memory_handler = handler;
}

void rt_out_of_memory(size_t wanted_bytes)
{
    if (out_of_memory_handler) {
        out_of_memory_handler(wanted_bytes);
    }
    rt_log_error("out of memory: could not get %zu more bytes", wanted_bytes);
    _exit(1);
}

static size_t total_bytes(size_t count, size_t item_bytes)
{
    size_t bytes;
    if (__builtin_mul_overflow(count, item_bytes, &bytes)) {
        rt_out_of_memory(SIZE_MAX);
    }
    return RT_MAX(bytes, 1);
}

static void *require(void *block, size_t bytes)
{
    if (!block) {
        rt_out_of_memory(bytes);
    }
    return block;
}

void *rt_alloc(size_t count, size_t item_bytes)
{
    size_t bytes = total_bytes(count, item_bytes);
    return require(calloc(1, bytes), bytes);
}

void *rt_alloc_bulk(size_t count, size_t item_bytes)
{
    size_t bytes = total_bytes(count, item_bytes);
    bool huge = bytes >= HUGE_PAGE_BYTES;
    void *block = NULL;
    if (posix_memalign(&block, huge ? HUGE_PAGE_BYTES : VECTOR_BYTES, bytes) != 0) {
        rt_out_of_memory(bytes);
    }
    if (huge) {
        madvise(block, bytes, MADV_HUGEPAGE);
    }
    return block;
}

void *rt_realloc(void *items, size_t count, size_t item_bytes)
{
    size_t bytes = total_bytes(count, item_bytes);
    return require(realloc(items, bytes), bytes);
}

void *rt_grow(void *items, size_t *capacity, size_t needed_count, size_t item_bytes)
{
    if (items && needed_count <= *capacity) {
        return items;
    }
    *capacity = RT_MAX(needed_count, *capacity + *capacity / 2 + 8);
    return rt_realloc(items, *capacity, item_bytes);
}

void *rt_copy(const void *items, size_t count, size_t item_bytes)
{
    void *copy = rt_realloc(NULL, count, item_bytes);
    return count ? memcpy(copy, items, count * item_bytes) : copy;
}

char *rt_strdup(const char *text)
{
    return require(strdup(text), strlen(text));
}

char *rt_format(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = NULL;
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return require(length < 0 ? NULL : text, strlen(format));
}
