#include "proto/net/framing.h"

#include <endian.h>
#include <string.h>

void framing_append(struct rt_buffer *out, const void *data, size_t size)
{
    uint32_t header = htobe32((uint32_t)size);
    rt_buffer_append(out, &header, sizeof header);
    rt_buffer_append(out, data, size);
}

bool framing_take(struct framing_inbox *inbox, size_t frame_bytes_max, struct rt_bytes *frame, struct rt_error *err)
{
    *frame = (struct rt_bytes){0};
    size_t waiting_size = inbox->bytes.size - inbox->taken_size;
    if (waiting_size >= FRAMING_HEADER_BYTES) {
        const uint8_t *start = inbox->bytes.data + inbox->taken_size;
        uint32_t header;
        memcpy(&header, start, sizeof header);
        size_t size = be32toh(header);
        if (size > frame_bytes_max) {
            return rt_fail(err, RT_LIMIT, "a frame of %zu bytes is over the frame length limit of %zu", size,
                           frame_bytes_max);
        }
        if (size <= waiting_size - FRAMING_HEADER_BYTES) {
            *frame = (struct rt_bytes){start + FRAMING_HEADER_BYTES, size};
            inbox->taken_size += FRAMING_HEADER_BYTES + size;
            return true;
        }
    }
    rt_buffer_drop_front(&inbox->bytes, inbox->taken_size);
    inbox->taken_size = 0;
    return true;
}
