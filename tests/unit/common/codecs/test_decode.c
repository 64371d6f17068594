/* The image formats that we parse ourselves, and the EXR writer's windows and halves. */
#include "common/base/memory.h"
#include "common/codecs/decode.h"
#include "common/codecs/exr.h"
#include "tests/unit/unit.h"

#include <stdlib.h>

#define FILE_OF(text) text, sizeof(text) - 1
#define RADIANCE(variables, size) "#?RADIANCE\n" variables "FORMAT=32-bit_rle_rgbe\n\n" size "\n"

static void assert_texels(const void *data, size_t size, enum rt_texel_format format, const void *texels, size_t bytes)
{
    struct rt_error err;
    struct rt_image *image = rt_image_decode(data, size, &err);
    if (!image) {
        fail_msg("%s", err.message);
        return;
    }
    assert_int_equal(image->format, format);
    assert_int_equal(rt_image_bytes(image), bytes);
    assert_memory_equal(image->texels, texels, bytes);
    rt_image_drop(image);
}

static void assert_fault(const void *data, size_t size, enum rt_code code, const char *part)
{
    struct rt_error err = {0};
    assert_null(rt_image_decode(data, size, &err));
    assert_contains(err.message, part);
    assert_int_equal(err.code, code);
}

static void netpbm_is_scaled_by_its_maxval(void **state)
{
    (void)state;
    assert_texels(FILE_OF("P5 2 1 255\n\nB"), RT_TEXELS_RGBA8, "\n\n\n\377BBB\377", 8);
    assert_texels(FILE_OF("P5\r\n2 1\r\n255\r\nAB"), RT_TEXELS_RGBA8, "AAA\377BBB\377", 8);
    assert_texels(FILE_OF("P6 # by hand\n1 1 15\n\x0f\x01\x00"), RT_TEXELS_RGBA8, "\xff\x11\x00\xff", 4);
    assert_texels(FILE_OF("P6 1 1 65535\n\xff\xfe\x01\x02\0\0"), RT_TEXELS_RGBA16, (uint16_t[]){65534, 258, 0, 65535},
                  8);
    assert_texels(FILE_OF("P2 1 1 1000\n200\n"), RT_TEXELS_RGBA16, (uint16_t[]){13107, 13107, 13107, 65535}, 8);
    assert_texels(FILE_OF("P1 2 1\n10"), RT_TEXELS_RGBA8, "\0\0\0\xff\xff\xff\xff\xff", 8);
    assert_texels(FILE_OF("P4 1 2\n\x80\x7f"), RT_TEXELS_RGBA8, "\0\0\0\xff\xff\xff\xff\xff", 8);
    assert_texels(FILE_OF("Pf 1 2 1.0\n\x3f\x80\0\0\x40\0\0\0"), RT_TEXELS_RGB_FLOAT, (float[]){2, 2, 2, 1, 1, 1}, 24);
    assert_fault(FILE_OF("P6 1 1 65535\nabcde"), RT_INVALID, "cut off");
    assert_fault(FILE_OF("P2 1 1 15 16"), RT_INVALID, "its maxval is 15");
    assert_fault(FILE_OF("P5 1 1 0\n\0"), RT_INVALID, "a maxval of 0");
}

static void radiance_follows_its_header(void **state)
{
    (void)state;
    assert_texels(FILE_OF(RADIANCE("EXPOSURE=4\nEXPOSURE= 0.5\nCOLORCORR=1 1 2\n", "-Y 1 +X 1") "\x80\x40\x20\x83"),
                  RT_TEXELS_RGB_FLOAT, (float[]){2, 1, 0.25F}, 12);
#define TWO_PIXELS "\x80\0\0\x81\0\x80\0\x81"
    assert_texels(FILE_OF(RADIANCE("", "+Y 2 +X 1") TWO_PIXELS), RT_TEXELS_RGB_FLOAT, (float[]){0, 1, 0, 1, 0, 0}, 24);
    assert_texels(FILE_OF(RADIANCE("", "+X 2 -Y 1") TWO_PIXELS), RT_TEXELS_RGB_FLOAT, (float[]){1, 0, 0, 0, 1, 0}, 24);
    float row[8][3] = {{1, 0, 0}, {1, 0, 0}, {1, 0, 0}, {1, 0, 0}, {1, 0, 0}, {1, 0, 0}, {1, 0, 0}, {0.5F, 0, 0}};
    assert_texels(FILE_OF(RADIANCE("", "-Y 1 +X 8") "\2\2\0\x08\x87\x80\1\x40\x88\0\x88\0\x88\x81"),
                  RT_TEXELS_RGB_FLOAT, row, sizeof row);
    assert_texels(FILE_OF(RADIANCE("", "-Y 1 +X 8") "\x80\0\0\x81\1\1\1\6\x40\0\0\x81"), RT_TEXELS_RGB_FLOAT, row,
                  sizeof row);
    assert_fault(FILE_OF(RADIANCE("", "-Y 1 +X 8") "\2\2\0\x08\x89\x80"), RT_INVALID, "does not fit its row");
    assert_fault(FILE_OF(RADIANCE("", "-Y 9 +X 9") "\x80\x40\x20\x83"), RT_INVALID, "cut off");
}

static void a_header_alone_can_refuse_an_image(void **state)
{
    (void)state;
    assert_fault(FILE_OF("P6 20000 20000 255\nabc"), RT_LIMIT, "20000x20000 is over the limit");
    assert_fault(FILE_OF("P6 4294967296 4294967296 255\nabc"), RT_LIMIT, "over the limit");
    assert_fault(FILE_OF(RADIANCE("", "-Y 16384 +X 16384")), RT_INVALID, "cannot hold 16384x16384");
    assert_fault(FILE_OF("\0\0\2\0\0\0\0\0\0\0\0\0\0\x10\0\x10\x18\0"), RT_INVALID, "cannot hold 4096x4096");
}

static void fill_row(void *context, uint32_t channel_index, uint32_t y, float *out)
{
    (void)y;
    *out = ((const float *)context)[channel_index];
}

static void an_exr_window_lies_in_its_picture(void **state)
{
    (void)state;
    const struct rt_exr_channel channels[] = {{"depth.Z", false},
                                              {"view.Combined.R", true},
                                              {"view.Combined.G", false},
                                              {"view.Combined.B", false},
                                              {"view.Combined.A", true}};
    struct rt_exr_source source = {.width = 1,
                                   .height = 1,
                                   .left = 1,
                                   .full_width = 2,
                                   .full_height = 1,
                                   .channels = channels,
                                   .channel_count = RT_COUNT_OF(channels),
                                   .attributes = &(struct rt_exr_attribute){"maker", "a test"},
                                   .attribute_count = 1,
                                   .fill_row = fill_row,
                                   .context = (float[]){9, 1e6F, NAN, -1, 0.5F}};
    struct rt_buffer file = {0};
    rt_buffer_append(&file, "xy", 2);
    struct rt_sink sink = rt_buffer_sink(&file);
    struct rt_error err;
    assert_true(rt_exr_write(&source, &sink, &err));
    assert_non_null(memmem(file.data, file.size, FILE_OF("maker\0string\0\6\0\0\0a test")));
    assert_texels(file.data + 2, file.size - 2, RT_TEXELS_RGBA_FLOAT, (float[]){0, 0, 0, 0, 2 * 65504, 0, 0, 0.5F}, 32);

    source = (struct rt_exr_source){.width = 1,
                                    .height = 1,
                                    .channels = channels,
                                    .channel_count = 1,
                                    .fill_row = fill_row,
                                    .context = (float[]){INFINITY}};
    rt_buffer_release(&file);
    sink = rt_buffer_sink(&file);
    assert_true(rt_exr_write(&source, &sink, &err));
    assert_texels(file.data, file.size, RT_TEXELS_RGB_FLOAT, (float[]){65504, 65504, 65504}, 12);
    assert_fault(file.data, file.size - 1, RT_INVALID, "cut off");
    rt_buffer_release(&file);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(netpbm_is_scaled_by_its_maxval),
        cmocka_unit_test(radiance_follows_its_header),
        cmocka_unit_test(a_header_alone_can_refuse_an_image),
        cmocka_unit_test(an_exr_window_lies_in_its_picture),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
