/* common/base/sink.h: where an encoder puts a file, piece by piece: memory, or a file on its way to disk. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Writing never fails here. Whoever made the sink remembers a failure, and reports it at the end. */
struct rt_sink {
    void (*put)(void *context, uint64_t offset, const void *data, size_t size);
    void *context;
    uint64_t size;
};

/* May overwrite earlier bytes, but leaves no gap: the offset is at most the sink's size. */
static inline void rt_sink_write(struct rt_sink *sink, uint64_t offset, const void *data, size_t size)
{
    sink->put(sink->context, offset, data, size);
    sink->size = offset + size > sink->size ? offset + size : sink->size;
}

static inline void rt_sink_append(struct rt_sink *sink, const void *data, size_t size)
{
    rt_sink_write(sink, sink->size, data, size);
}

struct rt_buffer;

/* A sink that goes on from the buffer's end. */
struct rt_sink rt_buffer_sink(struct rt_buffer *buffer);
