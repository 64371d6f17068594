/* common/film/preview_file.h: a PNG to look at, from a finished file of any format that the film wrote. Any thread. */
#pragma once

#include "common/base/buffer.h"
#include "common/base/pool.h"
#include "common/scene/camera.h"

/* The memory that the call needs at its peak, beside the file. */
uint64_t rt_preview_of_file_bytes(const struct rt_output *output, struct rt_rect region);
/* Appends the PNG, shrunk by a whole factor until no side is over side_max and it has at most 36 million pixels.
 * Floats become bytes as they would in the file of `look`, an output of the same channel. The pool may be NULL. */
bool rt_preview_of_file(const struct rt_buffer *file, const struct rt_output *output, const struct rt_output *look,
                        uint32_t side_max, struct rt_pool *pool, struct rt_buffer *out, struct rt_error *err);
