/* common/film/developing.h: the 8-bit picture that a file of the film's stands for. Any thread. */
#pragma once

#include "common/codecs/encode.h"
#include "common/film/measure.h"

/* `output` wrote the file. Floats become bytes as they would in a PNG of `look`, an output of the same channel. The
 * pool may be NULL. The caller frees the picture's bytes. */
bool rt_develop_file(struct rt_picture *out, const struct rt_buffer *file, const struct rt_output *output,
                     const struct rt_output *look, struct rt_pool *pool, struct rt_error *err);
/* What the tone operator of an output of colour would measure in its float file. */
bool rt_measure_file(struct rt_brightness *out, const struct rt_buffer *file, const struct rt_output *output,
                     struct rt_error *err);
/* How many of the numbers that the output has been lent its LUTs reach. */
size_t rt_output_lut_number_count(const struct rt_output *output);
