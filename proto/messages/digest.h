/* proto/messages/digest.h: what vouches for one chunk of a blob, so that a worker passes on only what it has checked.
 *
 * A digest is the first half of the chunk's SHA-256. A blob of one chunk needs none but its name. */
#pragma once

#include "proto/messages/messages.h"

enum { DIGEST_BYTES = HASH_BYTES / 2 };

static inline uint64_t digest_count(uint64_t blob_bytes)
{
    return (blob_bytes + MESSAGE_CHUNK_BYTES_MAX - 1) / MESSAGE_CHUNK_BYTES_MAX;
}
