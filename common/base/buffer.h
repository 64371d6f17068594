/* common/base/buffer.h: growing bytes. A zeroed buffer is empty.
 *
 * Once data is not NULL, data[size] is 0, so text in a buffer is a C string. */
#pragma once

#include "common/base/error.h"

#include <stddef.h>
#include <stdint.h>

struct rt_buffer {
    uint8_t *data;
    size_t size, capacity;
};

/* Borrowed, with no alignment and no terminator. */
struct rt_bytes {
    const uint8_t *data;
    size_t size;
};

/* Adds size unset bytes and returns where they start. */
uint8_t *rt_buffer_extend(struct rt_buffer *buffer, size_t size);
void rt_buffer_append(struct rt_buffer *buffer, const void *data, size_t size);
void rt_buffer_printf(struct rt_buffer *buffer, const char *format, ...) RT_PRINTF(2, 3);
void rt_buffer_truncate(struct rt_buffer *buffer, size_t size);
void rt_buffer_drop_front(struct rt_buffer *buffer, size_t size);
void rt_buffer_release(struct rt_buffer *buffer);
