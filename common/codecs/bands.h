/* common/codecs/bands.h: a zlib stream of rows, compressed on all threads. The bytes do not depend on their number. */
#pragma once

#include "common/base/buffer.h"
#include "common/base/pool.h"

/* Appends the stream. The size is above 0, and the pool may be NULL. */
void rt_compress_in_bands(const uint8_t *rows, size_t size, size_t row_size, struct rt_pool *pool,
                          struct rt_buffer *out);
