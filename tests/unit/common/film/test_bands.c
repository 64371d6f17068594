#include "common/base/memory.h"
#include "common/codecs/bands.h"
#include "tests/unit/unit.h"

#include <libdeflate.h>
#include <stb/stb_image.h>
#include <stdlib.h>

/* Stretches of noise, of few symbols, of short repeats and of zeros: stored, fixed and dynamic blocks of any length. */
static void fill(uint8_t *data, size_t size, unsigned short seed[3])
{
    for (size_t at = 0; at < size;) {
        long kind = nrand48(seed) % 4, length = 1 + nrand48(seed) % (1L << nrand48(seed) % 18);
        for (; length-- && at < size; at++) {
            long choices[] = {nrand48(seed), nrand48(seed) % 3, at > 5 && at % 7 ? data[at - 5] : nrand48(seed), 0};
            data[at] = (uint8_t)choices[kind];
        }
    }
}

static void compress_in_two_parts(const uint8_t *data, size_t size, size_t row_size, struct rt_pool *pool,
                                  struct rt_buffer *out)
{
    struct rt_bands *bands = rt_bands_new(row_size, pool);
    size_t first = size / 3;
    if (first) {
        rt_bands_compress(bands, data, first, false, out);
    }
    rt_bands_compress(bands, data + first, size - first, true, out);
    rt_bands_free(bands);
}

/* By two decoders that share no code; libdeflate's also checks the sum and the stream's end. */
static void assert_decodes_to(const struct rt_buffer *stream, const uint8_t *data, size_t size)
{
    char *decoded = rt_alloc(size, 1);
    assert_int_equal(stbi_zlib_decode_buffer(decoded, (int)size, (char *)stream->data, (int)stream->size), size);
    assert_true(memcmp(decoded, data, size) == 0);
    struct libdeflate_decompressor *decompressor = libdeflate_alloc_decompressor();
    size_t used;
    assert_int_equal(
        libdeflate_zlib_decompress_ex(decompressor, stream->data, stream->size, decoded, size, &used, NULL),
        LIBDEFLATE_SUCCESS);
    assert_int_equal(used, stream->size);
    libdeflate_free_decompressor(decompressor);
    free(decoded);
}

static void any_bytes_come_back_whatever_the_threads(void **state)
{
    (void)state;
    struct rt_error err;
    struct rt_pool *pool = rt_pool_new(3, &err);
    unsigned short seed[3] = {4, 5, 6};
    for (int round = 0; round < 600; round++) {
        size_t size = 1 + nrand48(seed) % (1L << nrand48(seed) % 19), row_size = 1 + nrand48(seed) % 50000;
        uint8_t *data = rt_alloc(size, 1);
        fill(data, size, seed);
        struct rt_buffer alone = {0}, pooled = {0};
        compress_in_two_parts(data, size, row_size, NULL, &alone);
        compress_in_two_parts(data, size, row_size, pool, &pooled);
        assert_decodes_to(&alone, data, size);
        assert_true(pooled.size == alone.size && memcmp(pooled.data, alone.data, alone.size) == 0);
        rt_buffer_release(&alone);
        rt_buffer_release(&pooled);
        free(data);
    }
    rt_pool_free(pool);
}

static void a_plain_picture_packs_small(void **state)
{
    (void)state;
    enum { ROW_SIZE = 2401, SIZE = 800 * ROW_SIZE };
    uint8_t *data = rt_alloc(SIZE, 1);
    struct rt_buffer stream = {0};
    compress_in_two_parts(data, SIZE, ROW_SIZE, NULL, &stream);
    assert_decodes_to(&stream, data, SIZE);
    assert_true(stream.size < SIZE / 300);
    rt_buffer_release(&stream);
    free(data);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_bytes_come_back_whatever_the_threads),
        cmocka_unit_test(a_plain_picture_packs_small),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
