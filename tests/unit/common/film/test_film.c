#include "common/base/memory.h"
#include "common/codecs/exr.h"
#include "tests/unit/common/film/frames.h"

#include <stb/stb_image.h>
#include <stdlib.h>

static void add_output(struct rt_camera *camera, enum rt_file_format format, enum rt_channel channel)
{
    struct rt_output *output = &camera->outputs[camera->output_count++];
    *output = camera->outputs[0];
    output->format = format;
    output->channel = channel;
}

static void assert_same_files(const struct rt_camera *camera, struct rt_pool *pool, uint32_t tile_side)
{
    float *planes = random_planes(camera, 300);
    struct rt_film *film = film_of(camera, planes, tile_side);
    for (uint32_t index = 0; index < camera->output_count; index++) {
        struct rt_buffer expected = file_of(camera, planes, index), file = {0};
        struct rt_error err;
        assert_true(rt_film_encode(film, index, pool, &file, &err));
        assert_int_equal(file.size, expected.size);
        assert_memory_equal(file.data, expected.data, file.size);
        rt_buffer_release(&file);
        rt_buffer_release(&expected);
    }
    rt_film_free(film);
    free(planes);
}

static void files_depend_on_neither_tiles_nor_threads(void **state)
{
    (void)state;
    struct rt_error err;
    struct rt_pool *pool = rt_pool_new(3, &err);
    for (enum rt_tone_operator kind = RT_TONE_BYTES; kind <= RT_TONE_PHOTOGRAPHIC; kind++) {
        struct rt_camera camera = camera_of(500, 500, kind);
        camera.region = (struct rt_rect){13, 21, 301, 402};
        camera.outputs[0].tonemap.exposure = -0.3F;
        assert_same_files(&camera, pool, 7);
        camera.region = (struct rt_rect){3, 5, 61, 47};
        add_output(&camera, RT_FORMAT_BMP, RT_CHANNEL_NORMAL);
        add_output(&camera, RT_FORMAT_PPM, RT_CHANNEL_DEPTH);
        add_output(&camera, RT_FORMAT_EXR, RT_CHANNEL_ALBEDO);
        add_output(&camera, RT_FORMAT_HDR, RT_CHANNEL_ID);
        assert_same_files(&camera, pool, 7);
        assert_same_files(&camera, NULL, 200);
    }
    rt_pool_free(pool);
}

static void every_8_bit_format_holds_the_same_pixels(void **state)
{
    (void)state;
    struct rt_camera camera = camera_of(37, 9, RT_TONE_BYTES);
    float *planes = random_planes(&camera, 300);
    struct decoded png = decode(file_of(&camera, planes, 0));
    /* With a float file beside it, the picture is made from the kept floats instead. */
    add_output(&camera, RT_FORMAT_EXR, RT_CHANNEL_COLOR);
    for (enum rt_file_format format = RT_FORMAT_PNG; format <= RT_FORMAT_PPM; format++) {
        camera.outputs[0].format = format;
        struct rt_buffer file = file_of(&camera, planes, 0);
        assert_memory_equal(file.data, ((const char *[]){"\x89P", "BM", "P6"})[format], 2);
        rt_buffer_release(&file);
        assert_picture(&camera, planes, png.bytes, 37 * 9 * 3);
    }
    free(png.bytes);
    free(planes);
}

static void uncovered_pixels_are_black(void **state)
{
    (void)state;
    struct rt_camera camera = camera_of(2, 1, RT_TONE_BYTES);
    struct rt_film *film = rt_film_new(&camera);
    rt_film_add(film, &(struct rt_tile){{1, 0, 1, 1}, 1U << RT_CHANNEL_COLOR, (float[]){7, 8, 9}});
    struct rt_buffer file = {0};
    struct rt_error err;
    assert_true(rt_film_encode(film, 0, NULL, &file, &err));
    struct decoded picture = decode(file);
    assert_memory_equal(picture.bytes, ((uint8_t[]){0, 0, 0, 7, 8, 9}), 6);
    free(picture.bytes);
    rt_film_free(film);
}

static void exr_keeps_linear_values_and_premultiplied_alpha(void **state)
{
    (void)state;
    struct rt_camera camera = camera_of(2, 1, RT_TONE_PHOTOGRAPHIC);
    camera.outputs[0].format = RT_FORMAT_EXR;
    camera.outputs[0].transparent = true;
    camera.outputs[0].tonemap.exposure = 1;
    struct rt_buffer file = file_of(&camera, (float[]){0.1F, 1e6F, -2, NAN, 3, 4, 0.5F, 1}, 0);
    struct rt_exr_pixels pixels;
    struct rt_error err;
    assert_true(rt_exr_decode(&pixels, file.data, file.size, 2, &err));
    assert_int_equal(pixels.width, 2);
    assert_memory_equal(pixels.rgba, ((float[]){0.2F, -4, 6, 0.5F, 2e6F, 0, 8, 1}), 8 * sizeof(float));
    free(pixels.rgba);
    rt_buffer_release(&file);
}

static void bad_exr_files_are_refused(void **state)
{
    (void)state;
    struct rt_camera camera = camera_of(40, 40, RT_TONE_BYTES);
    camera.outputs[0].format = RT_FORMAT_EXR;
    float *planes = random_planes(&camera, 1);
    struct rt_buffer file = file_of(&camera, planes, 0);
    struct rt_exr_pixels pixels;
    struct rt_error err;
    assert_false(rt_exr_decode(&pixels, file.data, file.size, 1599, &err));
    assert_int_equal(err.code, RT_LIMIT);
    assert_contains(err.message, "40x40");
    for (size_t size = 0; size < file.size; size += 1 + size / 8) {
        assert_false(rt_exr_decode(&pixels, file.data, size, 1600, &err));
        assert_int_equal(err.code, RT_INVALID);
    }
    char *window = memmem(file.data, file.size, "dataWindow\0box2i", 17);
    memcpy(window + 17 + sizeof(int32_t), (int32_t[]){0, 0, 15999, 15999}, 4 * sizeof(int32_t));
    assert_false(rt_exr_decode(&pixels, file.data, file.size, RT_IMAGE_PIXELS_MAX, &err));
    assert_contains(err.message, "cannot hold 16000x16000");
    rt_buffer_release(&file);
    free(planes);
}

static void hdr_holds_what_it_can(void **state)
{
    (void)state;
    struct rt_camera camera = camera_of(2, 1, RT_TONE_BYTES);
    camera.outputs[0].format = RT_FORMAT_HDR;
    struct rt_buffer file = file_of(&camera, (float[]){1024, INFINITY, 256, 0, -3, 0}, 0);
    int width, height, count;
    float *rgb = stbi_loadf_from_memory(file.data, (int)file.size, &width, &height, &count, 3);
    assert_memory_equal(rgb, ((float[]){1024, 256, 0}), 3 * sizeof(float));
    assert_near(rgb[3], 1e38, 1e36);
    free(rgb);
    rt_buffer_release(&file);
}

static void pfm_runs_from_the_bottom_row(void **state)
{
    (void)state;
    struct rt_camera camera = camera_of(1, 2, RT_TONE_BYTES);
    camera.outputs[0].format = RT_FORMAT_PFM;
    camera.outputs[0].channel = RT_CHANNEL_NORMAL;
    struct rt_buffer file = file_of(&camera, (float[]){1, -1, 2, -2, 3, -3}, 0);
    assert_int_equal(file.size, 12 + 6 * sizeof(float));
    assert_memory_equal(file.data, "PF\n1 2\n-1.0\n", 12);
    assert_memory_equal(file.data + 12, ((float[]){-1, -2, -3, 1, 2, 3}), 6 * sizeof(float));
    rt_buffer_release(&file);
}

static void a_plain_png_needs_less_memory_than_its_floats(void **state)
{
    (void)state;
    struct rt_camera camera = camera_of(16384, 16384, RT_TONE_BYTES);
    size_t float_bytes = (size_t)RT_IMAGE_PIXELS_MAX * 3 * sizeof(float);
    assert_true(rt_film_bytes(&camera) < float_bytes);
    camera.outputs[0].tonemap.kind = RT_TONE_ACES;
    assert_true(rt_film_bytes(&camera) > float_bytes);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(files_depend_on_neither_tiles_nor_threads),
        cmocka_unit_test(every_8_bit_format_holds_the_same_pixels),
        cmocka_unit_test(uncovered_pixels_are_black),
        cmocka_unit_test(exr_keeps_linear_values_and_premultiplied_alpha),
        cmocka_unit_test(bad_exr_files_are_refused),
        cmocka_unit_test(hdr_holds_what_it_can),
        cmocka_unit_test(pfm_runs_from_the_bottom_row),
        cmocka_unit_test(a_plain_png_needs_less_memory_than_its_floats),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
