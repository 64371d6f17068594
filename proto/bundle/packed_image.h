/* proto/bundle/packed_image.h: an image compressed without loss.
 *
 * image  a struct rt_image_header with PACKED_IMAGE in its format, a 32-bit size for each band, then the bands
 * band   PACKED_BAND_TEXELS texels, or those that are left. If its size is theirs, it holds them as they are.
 *        Otherwise it is one zstd frame of planes: one for each byte of a texel, with that byte of every residual
 *
 * A sample counts as an unsigned integer, even if it is a float, and sums wrap round. Its step is what it adds to the
 * same sample of the texel before in the band, or to 0. Its residual is that step, less green's for red and blue, plus
 * 0x80 in every byte but the top one, so that a small fall changes no higher byte. */
#pragma once

#include "common/base/buffer.h"
#include "common/base/pool.h"
#include "common/scene/stored_assets.h"

/* A plane is then one block of zstd, with a code table of its own. */
enum { PACKED_IMAGE = 0x100, PACKED_BAND_TEXELS = 1 << 17 };

/* Appends the image. The pool may be NULL, and never changes the bytes. */
void packed_image_encode(const struct rt_image *image, struct rt_pool *pool, struct rt_buffer *out);
bool packed_image_is_next(const struct rt_bytes *bytes);
/* As rt_image_take, where packed_image_is_next. Every size is checked before any memory is taken for texels. */
struct rt_image *packed_image_take(struct rt_bytes *bytes, struct rt_pool *pool, struct rt_error *err);
