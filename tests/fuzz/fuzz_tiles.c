/* Tiles as a worker sends them. Three bytes give the width, height and channels; the rest is the encoded tile. */
#include "common/base/memory.h"
#include "proto/messages/tile_codec.h"
#include "tests/fuzz/fuzz.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

enum { HEADER_BYTES = 3, SIDE_MAX = 24 };

/* The bytes are repeated to fill the tile, so that they compress. Then the compressed form is damaged too. */
static void round_trip(struct tile_codec *codec, struct rt_tile tile, const uint8_t *data, size_t size)
{
    size_t count = rt_tile_value_count(tile.rect, tile.channels);
    tile.values = rt_alloc(count, sizeof(float));
    for (size_t at = 0; at < count * sizeof(float); at += size) {
        memcpy((uint8_t *)tile.values + at, data, RT_MIN(size, count * sizeof(float) - at));
    }
    bool finite = true;
    for (size_t index = 0; index < count; index++) {
        finite = finite && isfinite(tile.values[index]);
    }
    struct rt_buffer bytes = {0};
    tile_encode(codec, &tile, size % 2, &bytes);
    struct rt_tile decoded = {tile.rect, tile.channels, NULL};
    struct rt_error err;
    bool ok = tile_decode(codec, bytes.data, bytes.size, &decoded, &err);
    assert(ok == finite && (!ok || tile_checksum(&decoded) == tile_checksum(&tile)));
    bytes.data[data[0] % bytes.size] ^= data[size - 1];
    tile_decode(codec, bytes.data, bytes.size, &decoded, &err);
    rt_buffer_release(&bytes);
    free(tile.values);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static struct tile_codec *codec;
    codec = codec ? codec : tile_codec_new();
    if (size <= HEADER_BYTES) {
        return 0;
    }
    struct rt_tile tile = {.rect = {0, 0, 1U + data[0] % SIDE_MAX, 1U + data[1] % SIDE_MAX},
                           .channels = 1U + data[2] % ((1 << RT_CHANNEL_COUNT) - 1)};
    round_trip(codec, tile, data + HEADER_BYTES, size - HEADER_BYTES);
    if (tile_decode(codec, data + HEADER_BYTES, size - HEADER_BYTES, &tile, &(struct rt_error){0})) {
        for (size_t index = 0; index < rt_tile_value_count(tile.rect, tile.channels); index++) {
            assert(isfinite(tile.values[index]));
        }
    }
    return 0;
}
