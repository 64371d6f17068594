#include "common/base/sink.h"

#include "common/base/buffer.h"

#include <string.h>

static void put_in_buffer(void *context, uint64_t offset, const void *data, size_t size)
{
    struct rt_buffer *buffer = context;
    if (offset + size > buffer->size) {
        rt_buffer_extend(buffer, offset + size - buffer->size);
    }
    if (size) {
        memcpy(buffer->data + offset, data, size);
    }
}

struct rt_sink rt_buffer_sink(struct rt_buffer *buffer)
{
    return (struct rt_sink){put_in_buffer, buffer, buffer->size};
}
