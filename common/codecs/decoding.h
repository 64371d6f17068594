/* common/codecs/decoding.h: the program's side of common/codecs/decoder.h, and the decoders that need no module. */
#pragma once

#include "common/codecs/decoder.h"

struct rt_decoding rt_decoding_of(const void *data, size_t size, uint64_t pixels_max, struct rt_error *err);
bool rt_decode_in_module(struct rt_decoding *decoding, const char *module_name);

/* PBM, PGM, PPM, PAM and PFM. */
bool rt_is_netpbm(const uint8_t *data, size_t size);
bool rt_decode_netpbm(struct rt_decoding *decoding);
bool rt_decode_radiance(struct rt_decoding *decoding);
/* BMP, GIF and TGA. */
bool rt_decode_with_stb(struct rt_decoding *decoding);
