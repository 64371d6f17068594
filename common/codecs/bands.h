/* common/codecs/bands.h: a zlib stream of rows, compressed on all threads. The bytes do not depend on their number. */
#pragma once

#include "common/base/buffer.h"
#include "common/base/pool.h"

struct rt_bands;

/* Borrows the pool, which may be NULL. */
struct rt_bands *rt_bands_new(size_t row_size, struct rt_pool *pool);
void rt_bands_free(struct rt_bands *bands);
/* Appends the next part of the stream. The size is above 0. */
void rt_bands_compress(struct rt_bands *bands, const uint8_t *rows, size_t size, bool is_last, struct rt_buffer *out);
