#include "common/film/preview.h"
#include "tests/unit/common/film/frames.h"

#include <stdlib.h>

enum { COLOR = 1U << RT_CHANNEL_COLOR };

static struct decoded picture_of(const struct rt_preview *preview, uint32_t side_max)
{
    struct rt_buffer file = {0};
    rt_preview_encode(preview, side_max, &file);
    return decode(file);
}

static void assert_shows(const struct rt_preview *preview, uint32_t side_max, const uint8_t *expected, size_t size)
{
    struct decoded picture = picture_of(preview, side_max);
    assert_int_equal(picture.width * picture.height * 4, size);
    assert_memory_equal(picture.bytes, expected, size);
    free(picture.bytes);
}

static void tiles_are_averaged_and_the_rest_is_transparent(void **state)
{
    (void)state;
    struct rt_camera camera = camera_of(4, 1, RT_TONE_BYTES);
    struct rt_preview *preview = rt_preview_new(&camera, 2);
    rt_preview_add(preview, &(struct rt_tile){{2, 0, 2, 1}, COLOR, (float[]){10, 30, 0, 100, 255, 255}});
    assert_shows(preview, 100, (uint8_t[]){0, 0, 0, 0, 20, 50, 255, 255}, 8);
    assert_shows(preview, 1, (uint8_t[]){20, 50, 255, 128}, 4);
    rt_preview_free(preview);
}

static void the_coarse_pass_is_smoothed_and_never_covers_a_tile(void **state)
{
    (void)state;
    struct rt_camera camera = camera_of(8, 1, RT_TONE_BYTES);
    camera.region = (struct rt_rect){2, 0, 4, 1};
    struct rt_preview *preview = rt_preview_new(&camera, 100);
    rt_preview_add(preview, &(struct rt_tile){{2, 0, 1, 1}, COLOR, (float[]){1, 1, 1}});
    rt_preview_add_coarse(preview, &(struct rt_tile){{0, 0, 2, 1}, COLOR, (float[]){0, 128, 50, 50, 128, 0}}, 2, 1);
    rt_preview_add(preview, &(struct rt_tile){{5, 0, 1, 1}, COLOR, (float[]){2, 2, 2}});
    assert_shows(preview, 100, (uint8_t[]){1, 1, 1, 255, 49, 50, 79, 255, 79, 50, 49, 255, 2, 2, 2, 255}, 16);
    rt_preview_free(preview);
}

static void a_full_preview_looks_like_the_tone_mapped_file(void **state)
{
    (void)state;
    struct rt_camera camera = camera_of(45, 31, RT_TONE_PHOTOGRAPHIC);
    camera.outputs[camera.output_count++] = camera.outputs[0];
    camera.outputs[0] = (struct rt_output){.format = RT_FORMAT_EXR};
    float *planes = random_planes(&camera, 5000);
    struct rt_preview *preview = rt_preview_new(&camera, 45);
    for (uint32_t index = 0; index < rt_tile_count(camera.region, 7); index++) {
        struct rt_tile tile = cut_tile(&camera, planes, rt_tile_rect(camera.region, 7, index));
        rt_preview_add(preview, &tile);
        free(tile.values);
    }
    struct decoded file = decode(file_of(&camera, planes, 1)), shown = picture_of(preview, 45);
    for (int index = 0; index < 45 * 31 * 3; index++) {
        int with_alpha = index + index / 3;
        assert_near(shown.bytes[with_alpha], file.bytes[index], 2);
    }
    free(file.bytes);
    free(shown.bytes);
    free(planes);
    rt_preview_free(preview);
}

static void the_largest_frame_has_a_small_preview(void **state)
{
    (void)state;
    struct rt_camera camera = camera_of(16384, 16384, RT_TONE_BYTES);
    struct rt_preview *preview = rt_preview_new(&camera, 512);
    assert_true(rt_preview_bytes(preview) < 513 * 512 * 8);
    rt_preview_free(preview);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tiles_are_averaged_and_the_rest_is_transparent),
        cmocka_unit_test(the_coarse_pass_is_smoothed_and_never_covers_a_tile),
        cmocka_unit_test(a_full_preview_looks_like_the_tone_mapped_file),
        cmocka_unit_test(the_largest_frame_has_a_small_preview),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
