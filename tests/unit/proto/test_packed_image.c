#include "common/base/memory.h"
#include "proto/bundle/packed_image.h"
#include "tests/unit/unit.h"

#include <math.h>
#include <stdlib.h>
#include <zstd.h>

enum { HEADER_BYTES = sizeof(struct rt_image_header) };

/* Ramps under so much noise. */
static struct rt_image *image_of(uint32_t width, uint32_t height, enum rt_texel_format format, double noise)
{
    struct rt_image *image = rt_image_new();
    image->width = width;
    image->height = height;
    image->format = format;
    image->texels = rt_alloc(rt_image_bytes(image), 1);
    size_t part_count = format == RT_TEXELS_RGB_FLOAT ? 3 : 4;
    unsigned short seed[3] = {1, 2, 3};
    for (size_t at = 0; at < part_count * width * height; at++) {
        double value = (double)((at / part_count + 100 * (at % part_count)) % 512) / 512 + noise * erand48(seed);
        value -= value >= 1;
        if (format == RT_TEXELS_RGBA8) {
            ((uint8_t *)image->texels)[at] = (uint8_t)(value * 256);
        } else if (format == RT_TEXELS_RGBA16) {
            ((uint16_t *)image->texels)[at] = (uint16_t)(value * 65536);
        } else {
            ((float *)image->texels)[at] = (float)(value - 0.25);
        }
    }
    return image;
}

/* Takes the image. */
static size_t size_after_round_trip(struct rt_image *image, struct rt_pool *pool)
{
    struct rt_buffer alone = {0}, pooled = {0};
    packed_image_encode(image, NULL, &alone);
    packed_image_encode(image, pool, &pooled);
    assert_int_equal(alone.size, pooled.size);
    assert_memory_equal(alone.data, pooled.data, alone.size);
    struct rt_bytes bytes = {alone.data, alone.size};
    struct rt_error err;
    assert_true(packed_image_is_next(&bytes));
    struct rt_image *back = packed_image_take(&bytes, pool, &err);
    assert_non_null(back);
    assert_int_equal(bytes.size, 0);
    assert_true(back->width == image->width && back->height == image->height && back->format == image->format);
    assert_memory_equal(back->texels, image->texels, rt_image_bytes(image));
    size_t size = alone.size;
    rt_image_drop(back);
    rt_image_drop(image);
    rt_buffer_release(&alone);
    rt_buffer_release(&pooled);
    return size;
}

static void every_format_comes_back_bit_for_bit_on_any_threads(void **state)
{
    (void)state;
    struct rt_error err;
    struct rt_pool *pool = rt_pool_new(3, &err);
    for (enum rt_texel_format format = 0; format <= RT_TEXELS_RGBA_FLOAT; format++) {
        size_after_round_trip(image_of(1, 1, format, 0.5), pool);
        size_after_round_trip(image_of(PACKED_BAND_TEXELS + 1, 1, format, 0.01), pool);
        assert_true(size_after_round_trip(image_of(511, 300, format, 0), pool) < 511 * 300 * 4 / 10);
    }
    /* Several rounds of bands. Noise of two levels in 256 costs under 3 bits a sample. */
    assert_true(size_after_round_trip(image_of(1100, 1000, RT_TEXELS_RGBA8, 2.0 / 256), pool) < 1100 * 1000 * 3 / 2);
    rt_pool_free(pool);
}

static void pure_noise_is_stored_as_it_is(void **state)
{
    (void)state;
    assert_int_equal(size_after_round_trip(image_of(512, 512, RT_TEXELS_RGBA8, 1), NULL),
                     HEADER_BYTES + 2 * sizeof(uint32_t) + 512UL * 512 * 4);
}

/* Masters keep these bytes, so the predictor cannot change. */
static void planes_hold_the_residuals_that_the_format_gives(void **state)
{
    (void)state;
    enum { COUNT = 256, BAND_OFFSET = HEADER_BYTES + sizeof(uint32_t) };
    uint16_t texels[COUNT][4] = {{0x1234, 0x0200, 0x01ff, 0xffff}};
    struct rt_buffer stored = {0};
    packed_image_encode(&(struct rt_image){.width = COUNT, .height = 1, .format = RT_TEXELS_RGBA16, .texels = texels},
                        NULL, &stored);
    uint8_t planes[8][COUNT];
    assert_int_equal(ZSTD_decompress(planes, sizeof planes, stored.data + BAND_OFFSET, stored.size - BAND_OFFSET),
                     sizeof planes);
    static const uint8_t RESIDUALS[3][8] = {{0xb4, 0x10, 0x80, 0x02, 0x7f, 0, 0x7f, 0},
                                            {0x4c, 0xf0, 0x80, 0xfe, 0x81, 0, 0x81, 0},
                                            {0x80, 0, 0x80, 0, 0x80, 0, 0x80, 0}};
    for (size_t at = 0; at < sizeof RESIDUALS; at++) {
        assert_int_equal(planes[at % 8][at / 8], RESIDUALS[at / 8][at % 8]);
    }
    rt_buffer_release(&stored);
}

static void assert_refused(const struct rt_buffer *stored, size_t size, const char *cause)
{
    struct rt_error err;
    assert_null(packed_image_take(&(struct rt_bytes){stored->data, size}, NULL, &err));
    assert_non_null(strstr(err.message, cause));
}

static void wrong_sizes_and_values_are_refused(void **state)
{
    (void)state;
    struct rt_image *image = image_of(64, 64, RT_TEXELS_RGB_FLOAT, 0);
    ((float *)image->texels)[77] = NAN;
    struct rt_buffer stored = {0};
    packed_image_encode(image, NULL, &stored);
    assert_refused(&stored, stored.size, "not finite");
    for (size_t size = HEADER_BYTES; size < stored.size; size++) {
        assert_refused(&stored, size, "cut short");
    }
    const struct {
        struct rt_image_header header;
        const char *cause;
    } lies[] = {{{64, 63, image->format | PACKED_IMAGE}, "not of the size"},
                {{64, 65, image->format | PACKED_IMAGE}, "not of the size"},
                {{16384, 16384, image->format | PACKED_IMAGE}, "cut short"},
                {{UINT32_MAX, UINT32_MAX, image->format | PACKED_IMAGE}, "may have"},
                {{0, 64, image->format | PACKED_IMAGE}, "may have"},
                {{64, 64, 9 | PACKED_IMAGE}, "texel format"}};
    for (size_t index = 0; index < RT_COUNT_OF(lies); index++) {
        memcpy(stored.data, &lies[index].header, HEADER_BYTES);
        assert_refused(&stored, stored.size, lies[index].cause);
    }
    memcpy(stored.data, &(struct rt_image_header){64, 64, image->format | PACKED_IMAGE}, HEADER_BYTES);
    memcpy(stored.data + HEADER_BYTES, &(uint32_t){stored.size - HEADER_BYTES - sizeof(uint32_t) - 1}, 4);
    assert_refused(&stored, stored.size, "damaged");
    rt_buffer_release(&stored);
    rt_image_drop(image);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_format_comes_back_bit_for_bit_on_any_threads),
        cmocka_unit_test(pure_noise_is_stored_as_it_is),
        cmocka_unit_test(planes_hold_the_residuals_that_the_format_gives),
        cmocka_unit_test(wrong_sizes_and_values_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
