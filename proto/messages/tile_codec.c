#include "proto/messages/tile_codec.h"

#include "common/base/memory.h"

#include <libdeflate.h>
#include <stdlib.h>
#include <string.h>
#include <zstd.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "tiles and bundles hold little-endian words as they are");

enum { METHOD_RAW, METHOD_SHUFFLED_ZSTD, METHOD_FLAT_GROUPS };
enum { ZSTD_LEVEL = 1, EXPONENT_BITS = 0x7f800000, GROUP_COUNT = 16, GROUP_BYTES = 64 };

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

static bool is_flat(const uint8_t *group)
{
    const words4 *words = (const words4 *)group;
    uint32_t first = words[0][0];
    words4 differences = (words[0] ^ first) | (words[1] ^ first) | (words[2] ^ first) | (words[3] ^ first);
    return !(differences[0] | differences[1] | differences[2] | differences[3]);
}

static size_t flag_bytes(size_t count)
{
    return (count / GROUP_COUNT + 7) / 8;
}

/* Needs room for the flags and every value. Returns the size. */
static size_t fold_flat_groups(uint8_t *out, const uint8_t *values, size_t count)
{
    uint8_t *flags = memset(out, 0, flag_bytes(count)), *end = out + flag_bytes(count);
    for (size_t group = 0; group < count / GROUP_COUNT; group++, values += GROUP_BYTES) {
        bool flat = is_flat(values);
        flags[group / 8] |= flat << group % 8;
        memcpy(end, values, GROUP_BYTES);
        end += flat ? sizeof(float) : GROUP_BYTES;
    }
    return (size_t)((uint8_t *)mempcpy(end, values, count % GROUP_COUNT * sizeof(float)) - out);
}

static bool unfold_flat_groups(uint8_t *values, size_t count, const uint8_t *data, size_t size)
{
    size_t at = flag_bytes(count), rest_size = count % GROUP_COUNT * sizeof(float);
    for (size_t group = 0; group < count / GROUP_COUNT; group++, values += GROUP_BYTES) {
        bool flat = at < size && data[group / 8] >> group % 8 & 1;
        size_t group_size = flat ? sizeof(float) : GROUP_BYTES;
        if (at + group_size > size) {
            return false;
        }
        if (flat) {
            uint32_t bits;
            memcpy(&bits, data + at, sizeof bits);
            words4 *words = (words4 *)values;
            words[0] = words[1] = words[2] = words[3] = (words4){bits, bits, bits, bits};
        } else {
            memcpy(values, data + at, GROUP_BYTES);
        }
        at += group_size;
    }
    return at + rest_size == size && memcpy(values, data + at, rest_size);
}

void tile_encode(struct tile_codec *codec, const struct rt_tile *tile, bool use_zstd, struct rt_buffer *out)
{
    const uint8_t *values = (const uint8_t *)tile->values;
    size_t count = rt_tile_value_count(tile->rect, tile->channels), raw_size = count * sizeof(float), size;
    size_t start = out->size;
    uint8_t *method = rt_buffer_extend(out, 1 + flag_bytes(count) + raw_size);
    if (use_zstd) {
        uint8_t *planes = scratch(&codec->shuffled, raw_size);
        shuffle(planes, values, count);
        *method = METHOD_SHUFFLED_ZSTD;
        size = ZSTD_compressCCtx(codec->compressor, method + 1, raw_size, planes, raw_size, ZSTD_LEVEL);
        size = ZSTD_isError(size) ? raw_size : size;
    } else {
        *method = METHOD_FLAT_GROUPS;
        size = fold_flat_groups(method + 1, values, count);
    }
    if (size >= raw_size) {
        *method = METHOD_RAW;
        memcpy(method + 1, values, raw_size);
    }
    rt_buffer_truncate(out, start + 1 + RT_MIN(size, raw_size));
}

static bool decompress(struct tile_codec *codec, uint8_t *values, size_t count, const uint8_t *data, size_t size)
{
    size_t raw_size = count * sizeof(float);
    uint8_t *planes = scratch(&codec->shuffled, raw_size);
    bool ok = ZSTD_decompressDCtx(codec->decompressor, planes, raw_size, data, size) == raw_size;
    if (ok) {
        unshuffle(values, planes, count);
    }
    return ok;
}

bool tile_decode(struct tile_codec *codec, const void *data, size_t size, struct rt_tile *tile, struct rt_error *err)
{
    const uint8_t *method = data;
    if (!size || *method > METHOD_FLAT_GROUPS) {
        return rt_fail(err, RT_PROTOCOL, "a tile has an unknown encoding");
    }
    size_t count = rt_tile_value_count(tile->rect, tile->channels), raw_size = count * sizeof(float);
    void *values = scratch(&codec->values, raw_size);
    bool is_whole = *method == METHOD_SHUFFLED_ZSTD ? decompress(codec, values, count, method + 1, size - 1)
                    : *method == METHOD_FLAT_GROUPS ? unfold_flat_groups(values, count, method + 1, size - 1)
                                                    : size - 1 == raw_size && memcpy(values, method + 1, raw_size);
    if (!is_whole) {
        return rt_fail(err, RT_PROTOCOL, "a tile does not hold its %zu values", count);
    }
    tile->values = values;
    return all_finite(values, count) || rt_fail(err, RT_PROTOCOL, "a tile holds a value that is not finite");
}

uint32_t tile_checksum(const struct rt_tile *tile)
{
    return libdeflate_crc32(0, tile->values, rt_tile_value_count(tile->rect, tile->channels) * sizeof(float));
}
