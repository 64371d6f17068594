/* proto/messages/tile_codec.h: a tile's values as bytes, without loss.
 *
 * The first byte names the method, and the rest is:
 *   0  the little-endian floats;
 *   1  one zstd frame, which holds every float's first byte, then every second byte, and so on;
 *   2  a bit for each whole group of 16 floats, lowest bit first; then each group, as one float if its bit is set and
 *      as 16 if not; then the floats that are left over.
 * The rectangle and channels are not included: they come from the lease. Equal tiles may be encoded differently, so
 * compare tile_checksum, never these bytes. */
#pragma once

#include "common/base/buffer.h"
#include "common/scene/tile.h"

/* Reusable scratch memory, for one thread at a time. */
struct tile_codec;

struct tile_codec *tile_codec_new(void);
void tile_codec_free(struct tile_codec *codec);

/* Appends at most 1 + 4 * rt_tile_value_count bytes. Where zstd is not worth its time, only flat areas shrink. */
void tile_encode(struct tile_codec *codec, const struct rt_tile *tile, bool use_zstd, struct rt_buffer *out);
/* The caller sets the rectangle and channels. Refuses any other number of values, and values that are not finite.
 * On success tile->values points into the codec, until its next use. */
bool tile_decode(struct tile_codec *codec, const void *data, size_t size, struct rt_tile *tile, struct rt_error *err);
/* CRC-32 of the values. */
uint32_t tile_checksum(const struct rt_tile *tile);
