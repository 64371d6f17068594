#include "common/base/buffer.h"

#include "common/base/memory.h"

#include <assert.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

uint8_t *rt_buffer_extend(struct rt_buffer *buffer, size_t size)
{
    buffer->data = rt_grow(buffer->data, &buffer->capacity, buffer->size + size + 1, 1);
    buffer->size += size;
    buffer->data[buffer->size] = 0;
    return buffer->data + buffer->size - size;
}

void rt_buffer_append(struct rt_buffer *buffer, const void *data, size_t size)
{
    uint8_t *end = rt_buffer_extend(buffer, size);
    if (size) {
        memcpy(end, data, size);
    }
}

void rt_buffer_printf(struct rt_buffer *buffer, const char *format, ...)
{
    va_list measuring, writing;
    va_start(measuring, format);
    va_copy(writing, measuring);
    size_t length = (size_t)vsnprintf(NULL, 0, format, measuring);
    vsnprintf((char *)rt_buffer_extend(buffer, length), length + 1, format, writing);
    va_end(writing);
    va_end(measuring);
}

void rt_buffer_truncate(struct rt_buffer *buffer, size_t size)
{
    assert(size <= buffer->size);
    buffer->size = size;
    if (buffer->data) {
        buffer->data[size] = 0;
    }
}

void rt_buffer_drop_front(struct rt_buffer *buffer, size_t size)
{
    assert(size <= buffer->size);
    if (size) {
        memmove(buffer->data, buffer->data + size, buffer->size - size);
        rt_buffer_truncate(buffer, buffer->size - size);
    }
}

void rt_buffer_release(struct rt_buffer *buffer)
{
    free(buffer->data);
    *buffer = (struct rt_buffer){0};
}
