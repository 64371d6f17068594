#include "proto/tile_codec.h"

#include "common/base/memory.h"

#include <libdeflate.h>
#include <stdlib.h>
#include <string.h>
#include <zstd.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "tiles and bundles hold little-endian words as they are");

enum { METHOD_RAW, METHOD_SHUFFLED_ZSTD };
enum { ZSTD_LEVEL = 1, EXPONENT_BITS = 0x7f800000, GROUP_COUNT = 16 };

/* Sixteen values at a time, as vectors, since the build turns the vectoriser off and the master sees every tile. */
typedef uint8_t bytes16 __attribute__((vector_size(16), aligned(1), may_alias));
typedef uint32_t words4 __attribute__((vector_size(16), aligned(1), may_alias));

struct tile_codec {
    ZSTD_CCtx *compressor;
    ZSTD_DCtx *decompressor;
    struct rt_buffer shuffled, values;
};

struct tile_codec *tile_codec_new(void)
{
    struct tile_codec *codec = rt_alloc(1, sizeof *codec);
    codec->compressor = ZSTD_createCCtx();
    codec->decompressor = ZSTD_createDCtx();
    if (!codec->compressor || !codec->decompressor) {
        rt_out_of_memory(sizeof *codec);
    }
    return codec;
}

void tile_codec_free(struct tile_codec *codec)
{
    if (codec) {
        ZSTD_freeCCtx(codec->compressor);
        ZSTD_freeDCtx(codec->decompressor);
        rt_buffer_release(&codec->shuffled);
        rt_buffer_release(&codec->values);
        free(codec);
    }
}

static uint8_t *scratch(struct rt_buffer *buffer, size_t size)
{
    rt_buffer_truncate(buffer, 0);
    return rt_buffer_extend(buffer, size);
}

/* Sees 64 bytes as one row and interleaves its halves, which rotates the 6 bits of each byte's position left. */
static inline void riffle(bytes16 row[4])
{
#define LOW 0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23
#define HIGH 8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29, 14, 30, 15, 31
    bytes16 a = row[0], b = row[1], c = row[2], d = row[3];
    row[0] = __builtin_shufflevector(a, c, LOW);
    row[1] = __builtin_shufflevector(a, c, HIGH);
    row[2] = __builtin_shufflevector(b, d, LOW);
    row[3] = __builtin_shufflevector(b, d, HIGH);
}

static void shuffle(uint8_t *planes, const uint8_t *values, size_t count)
{
    size_t index = 0;
    for (; index + GROUP_COUNT <= count; index += GROUP_COUNT) {
        const bytes16 *group = (const bytes16 *)(values + 4 * index);
        bytes16 row[4] = {group[0], group[1], group[2], group[3]};
        riffle(row), riffle(row), riffle(row), riffle(row);
        for (size_t byte = 0; byte < 4; byte++) {
            *(bytes16 *)(planes + byte * count + index) = row[byte];
        }
    }
    for (size_t at = 4 * index; at < 4 * count; at++) {
        planes[at % 4 * count + at / 4] = values[at];
    }
}

static void unshuffle(uint8_t *values, const uint8_t *planes, size_t count)
{
    size_t index = 0;
    for (; index + GROUP_COUNT <= count; index += GROUP_COUNT) {
        bytes16 row[4];
        for (size_t byte = 0; byte < 4; byte++) {
            row[byte] = *(const bytes16 *)(planes + byte * count + index);
        }
        riffle(row), riffle(row);
        memcpy(values + 4 * index, row, sizeof row);
    }
    for (size_t at = 4 * index; at < 4 * count; at++) {
        values[at] = planes[at % 4 * count + at / 4];
    }
}

static bool all_finite(const uint32_t *bits, size_t count)
{
    words4 bad = {0};
    size_t index = 0;
    for (; index + 4 <= count; index += 4) {
        bad |= (words4)((*(const words4 *)(bits + index) & EXPONENT_BITS) == EXPONENT_BITS);
    }
    for (; index < count; index++) {
        bad[0] |= (bits[index] & EXPONENT_BITS) == EXPONENT_BITS;
    }
    return !(bad[0] | bad[1] | bad[2] | bad[3]);
}

void tile_encode(struct tile_codec *codec, const struct rt_tile *tile, bool may_compress, struct rt_buffer *out)
{
    size_t count = rt_tile_value_count(tile->rect, tile->channels), size = count * sizeof(float), start = out->size;
    uint8_t *method = rt_buffer_extend(out, 1 + size);
    if (may_compress) {
        uint8_t *planes = scratch(&codec->shuffled, size);
        shuffle(planes, (const uint8_t *)tile->values, count);
        size_t packed_size = ZSTD_compressCCtx(codec->compressor, method + 1, size, planes, size, ZSTD_LEVEL);
        if (!ZSTD_isError(packed_size)) {
            *method = METHOD_SHUFFLED_ZSTD;
            rt_buffer_truncate(out, start + 1 + packed_size);
            return;
        }
    }
    *method = METHOD_RAW;
    memcpy(method + 1, tile->values, size);
}

bool tile_decode(struct tile_codec *codec, const void *data, size_t size, struct rt_tile *tile, struct rt_error *err)
{
    const uint8_t *method = data;
    if (!size || *method > METHOD_SHUFFLED_ZSTD) {
        return rt_fail(err, RT_PROTOCOL, "a tile has an unknown encoding");
    }
    size_t count = rt_tile_value_count(tile->rect, tile->channels), expected_size = count * sizeof(float);
    const uint8_t *payload = method + 1;
    size_t payload_size = size - 1;
    if (*method == METHOD_SHUFFLED_ZSTD) {
        uint8_t *planes = scratch(&codec->shuffled, expected_size);
        payload_size = ZSTD_decompressDCtx(codec->decompressor, planes, expected_size, payload, payload_size);
        payload = planes;
    }
    if (payload_size != expected_size) {
        return rt_fail(err, RT_PROTOCOL, "a tile does not hold its %zu values", count);
    }
    void *values = scratch(&codec->values, expected_size);
    if (*method == METHOD_SHUFFLED_ZSTD) {
        unshuffle(values, payload, count);
    } else {
        memcpy(values, payload, expected_size);
    }
    tile->values = values;
    return all_finite(values, count) || rt_fail(err, RT_PROTOCOL, "a tile holds a value that is not finite");
}

uint32_t tile_checksum(const struct rt_tile *tile)
{
    return libdeflate_crc32(0, tile->values, rt_tile_value_count(tile->rect, tile->channels) * sizeof(float));
}
