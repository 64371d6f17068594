/* common/film/float_file.h: one channel of a frame as an EXR, Radiance HDR or PFM file. */
#pragma once

#include "common/base/error.h"
#include "common/base/sink.h"
#include "common/codecs/stamp.h"
#include "common/film/banded.h"

/* Appends the file. Values stay linear; colour takes the output's exposure, and stays multiplied by alpha. */
bool rt_write_float_file(const struct rt_banded *frame, const struct rt_output *output, const struct rt_stamp *stamp,
                         struct rt_sink *sink, struct rt_error *err);
