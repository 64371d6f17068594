/* common/codecs/exr_internal.h: what the decoding process needs of exr.c. */
#pragma once

#include "common/codecs/exr.h"

/* The work of rt_exr_decode, for a process that ends after it: it leaks, and a damaged file may abort it. */
bool exr_decode_here(struct rt_exr_pixels *out, const void *data, size_t size, size_t pixels_max, struct rt_error *err);
