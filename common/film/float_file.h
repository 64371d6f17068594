/* common/film/float_file.h: one channel of a frame as an EXR, Radiance HDR or PFM file. */
#pragma once

#include "common/base/buffer.h"
#include "common/scene/tile.h"

/* Appends the file. Values stay linear; colour takes the output's exposure, and stays multiplied by alpha. */
bool rt_encode_float_file(const struct rt_tile *frame, const struct rt_output *output, struct rt_buffer *out,
                          struct rt_error *err);
