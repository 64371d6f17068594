/* proto/net/framing.h: cuts a byte stream into frames, each a 4-byte big-endian length and that many bytes. */
#pragma once

#include "proto/encoding/pack.h"

enum { FRAMING_HEADER_BYTES = 4 };

/* Append what arrives to `bytes`. Memory follows what has arrived, never what a header claims. */
struct framing_inbox {
    struct rt_buffer bytes;
    size_t taken_size;
};

void framing_append(struct rt_buffer *out, const void *data, size_t size);
/* Sets the frame's data to NULL if no whole frame is there yet. A frame lasts until the inbox is next touched. */
bool framing_take(struct framing_inbox *inbox, size_t frame_bytes_max, struct rt_bytes *frame, struct rt_error *err);
