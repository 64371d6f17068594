#include "common/base/memory.h"
#include "proto/messages/tile_codec.h"
#include "tests/unit/unit.h"

#include <stdlib.h>
#include <zstd.h>

enum { COLOR = 1 << RT_CHANNEL_COLOR, ALL_CHANNELS = (1 << RT_CHANNEL_COUNT) - 1 };

/* Finite bit patterns under the mask, denormals and negative zero among them. */
static struct rt_tile random_tile(uint32_t width, uint32_t height, uint32_t channels, uint32_t mask)
{
    struct rt_tile tile = {{3, 5, width, height}, channels, NULL};
    size_t count = rt_tile_value_count(tile.rect, channels);
    tile.values = rt_alloc(count, sizeof(float));
    unsigned short seed[3] = {width, height, channels};
    for (size_t index = 0; index < count; index++) {
        do {
            uint32_t bits = (uint32_t)jrand48(seed) & mask;
            memcpy(&tile.values[index], &bits, sizeof bits);
        } while (!isfinite(tile.values[index]));
    }
    return tile;
}

static void every_bit_survives_at_any_size(void **state)
{
    struct tile_codec *codec = *state;
    for (uint32_t trial = 0; trial < 400; trial++) {
        struct rt_tile tile =
            random_tile(1 + trial % 37, 1 + trial % 7, 1 + trial % ALL_CHANNELS, trial % 3 ? 0x83030303 : UINT32_MAX);
        size_t size = rt_tile_value_count(tile.rect, tile.channels) * sizeof(float);
        for (size_t index = trial % 29; trial % 2 && index < size / 8; index++) {
            tile.values[index] = index % 50 ? 0.0F : -0.0F;
        }
        struct rt_buffer bytes = {0};
        tile_encode(codec, &tile, trial % 5 < 2, &bytes);
        assert_true(bytes.size <= size + 1);
        struct rt_tile decoded = {tile.rect, tile.channels, NULL};
        assert_true(tile_decode(codec, bytes.data, bytes.size, &decoded, &(struct rt_error){0}));
        assert_memory_equal(decoded.values, tile.values, size);
        assert_int_equal(tile_checksum(&decoded), tile_checksum(&tile));
        rt_buffer_release(&bytes);
        free(tile.values);
    }
}

/* Spools hold these bytes across upgrades. */
static void the_compressed_form_is_four_byte_planes(void **state)
{
    enum { COUNT = 3 * 21 * 11 };
    struct rt_tile tile = random_tile(21, 11, COLOR, 0x01030107);
    struct rt_buffer bytes = {0};
    tile_encode(*state, &tile, true, &bytes);
    assert_int_equal(bytes.data[0], 1);
    uint8_t planes[4][COUNT];
    assert_int_equal(ZSTD_decompress(planes, sizeof planes, bytes.data + 1, bytes.size - 1), sizeof planes);
    for (size_t at = 0; at < sizeof planes; at++) {
        assert_int_equal(planes[at % 4][at / 4], ((const uint8_t *)tile.values)[at]);
    }
    rt_buffer_release(&bytes);
    free(tile.values);
}

static void the_quick_form_keeps_one_value_of_a_flat_group(void **state)
{
    float values[34] = {[16] = 1, [33] = 2};
    struct rt_buffer bytes = {0};
    tile_encode(*state, &(struct rt_tile){{0, 0, 34, 1}, 1 << RT_CHANNEL_DEPTH, values}, false, &bytes);
    assert_int_equal(bytes.size, 2 + 19 * sizeof(float));
    assert_memory_equal(bytes.data, "\x02\x01", 2);
    assert_memory_equal(bytes.data + 2, values + 15, 19 * sizeof(float));
    rt_buffer_release(&bytes);
}

static void a_tile_of_another_size_is_refused(void **state)
{
    struct rt_tile tile = random_tile(8, 8, COLOR, 0xff);
    for (int method = 0; method < 3; method++) {
        memset(tile.values, 0, method == 2 ? 200 : 0);
        struct rt_buffer bytes = {0};
        struct rt_error err;
        tile_encode(*state, &tile, method == 1, &bytes);
        assert_int_equal(bytes.data[0], method);
        assert_false(tile_decode(*state, bytes.data, bytes.size, &(struct rt_tile){{0, 0, 8, 7}, COLOR, NULL}, &err));
        assert_false(tile_decode(*state, bytes.data, bytes.size, &(struct rt_tile){{0, 0, 8, 9}, COLOR, NULL}, &err));
        for (size_t size = 0; size < bytes.size; size++) {
            assert_false(tile_decode(*state, bytes.data, size, &(struct rt_tile){tile.rect, COLOR, NULL}, &err));
        }
        rt_buffer_release(&bytes);
    }
    free(tile.values);
}

static void one_value_that_is_not_finite_is_refused(void **state)
{
    for (size_t index = 0; index < 21; index++) {
        struct rt_tile tile = random_tile(7, 1, COLOR, 0);
        tile.values[index] = index % 2 ? NAN : -INFINITY;
        struct rt_buffer bytes = {0};
        struct rt_error err;
        tile_encode(*state, &tile, index % 3, &bytes);
        assert_false(tile_decode(*state, bytes.data, bytes.size, &(struct rt_tile){tile.rect, COLOR, NULL}, &err));
        assert_contains(err.message, "not finite");
        rt_buffer_release(&bytes);
        free(tile.values);
    }
}

static int set_up(void **state)
{
    *state = tile_codec_new();
    return 0;
}

static int tear_down(void **state)
{
    tile_codec_free(*state);
    return 0;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_bit_survives_at_any_size),
        cmocka_unit_test(the_compressed_form_is_four_byte_planes),
        cmocka_unit_test(the_quick_form_keeps_one_value_of_a_flat_group),
        cmocka_unit_test(a_tile_of_another_size_is_refused),
        cmocka_unit_test(one_value_that_is_not_finite_is_refused),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
