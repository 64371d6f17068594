/* common/codecs/decode.h: texture images from PNG, JPEG, WebP, TIFF, BMP, TGA, GIF, Netpbm, Radiance and EXR files.
 *
 * The content decides the format, not the name. Texels keep the file's precision. Alpha is straight, and floats are
 * finite, not negative and in sRGB's primaries. What comes back is valid, and has one reference. Any thread. */
#pragma once

#include "common/base/error.h"
#include "common/scene/assets.h"

struct rt_image *rt_image_decode(const void *data, size_t size, struct rt_error *err);
/* Errors start with the path. */
struct rt_image *rt_image_load(const char *path, struct rt_error *err);
