#include "tests/unit/common/film/frames.h"

#include <float.h>
#include <stdlib.h>

static void bytes_are_clamped_and_truncated(void **state)
{
    (void)state;
    struct rt_camera camera = camera_of(5, 1, RT_TONE_BYTES);
    float planes[] = {0.99F, 127.9F, 255, 1e30F, 254.9F, -1, NAN, INFINITY, -INFINITY, NAN, 1, 2, 3, 4, 300};
    assert_bytes(&camera, planes, 0, 0, 1, 127, 0, 2, 255, 255, 3, 255, 0, 4, 254, 0, 255);
}

static void exposure_is_in_stops(void **state)
{
    (void)state;
    struct rt_camera camera = camera_of(1, 1, RT_TONE_BYTES);
    float planes[] = {100, 10, 200};
    camera.outputs[0].tonemap.exposure = 1;
    assert_bytes(&camera, planes, 200, 20, 255);
    camera.outputs[0].tonemap.exposure = -0.5F;
    assert_bytes(&camera, planes, 70, 7, 141);
}

static void linear_takes_a_gamma_or_srgb(void **state)
{
    (void)state;
    struct rt_camera camera = camera_of(2, 1, RT_TONE_LINEAR);
    float planes[] = {0.5F, 0.002F, 0.18F, 0, 1, 7};
    assert_bytes(&camera, planes, 186, 116, 255, 15, 0, 255);
    camera.outputs[0].tonemap.gamma = 0;
    assert_bytes(&camera, planes, 187, 117, 255, 6, 0, 255);
    camera.outputs[0].tonemap.gamma = 1;
    assert_bytes(&camera, planes, 127, 45, 255, 0, 0, 255);
}

static int compare_doubles(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double plain_curve(const struct rt_tonemap *map, double x)
{
    return map->kind == RT_TONE_ACES ? x * (2.51 * x + 0.03) / (x * (2.43 * x + 0.59) + 0.14)
                                     : (x * (0.22 * x + 0.03) + 0.002) / (x * (0.22 * x + 0.3) + 0.06) - 1.0 / 30;
}

enum { WIDTH = 50, HEIGHT = 40, COUNT = WIDTH * HEIGHT };

/* The operators as their papers give them, with a sort and the C library's functions. */
static void assert_matches_formula(const struct rt_camera *camera)
{
    const struct rt_tonemap *map = &camera->outputs[0].tonemap;
    float *planes = random_planes(camera, 900);
    double luminances[COUNT], sorted[COUNT], logarithms = 0;
    for (int at = 0; at < COUNT; at++) {
        sorted[at] = luminances[at] =
            0.2126 * planes[at] + 0.7152 * planes[COUNT + at] + 0.0722 * planes[2 * COUNT + at];
        logarithms += log(luminances[at] + 1e-6);
    }
    qsort(sorted, COUNT, sizeof sorted[0], compare_doubles);
    double scale = map->key / exp(logarithms / COUNT);
    double white = scale * sorted[(int)fmin(COUNT - 1, COUNT * (100.0 - map->burn_percent) / 100)];
    struct decoded picture = decode(file_of(camera, planes, 0));
    for (int at = 0; at < COUNT; at++) {
        double x = luminances[at] * scale, mapped = plain_curve(map, x) / plain_curve(map, white);
        if (map->kind == RT_TONE_PHOTOGRAPHIC) {
            mapped = x * (1 + (map->burn_percent > 0 ? x / (white * white) : 0)) / (1 + x);
        }
        for (int part = 0; part < 3; part++) {
            double value = fmin(mapped * pow(planes[part * COUNT + at] / luminances[at], map->saturation), 1);
            assert_near(picture.bytes[3 * at + part] + 0.5, 255 * pow(value, 1.0 / map->gamma), 0.501);
        }
    }
    free(picture.bytes);
    free(planes);
}

static void operators_match_their_formulas(void **state)
{
    (void)state;
    for (enum rt_tone_operator kind = RT_TONE_PHOTOGRAPHIC; kind <= RT_TONE_ACES; kind++) {
        struct rt_camera camera = camera_of(WIDTH, HEIGHT, kind);
        assert_matches_formula(&camera);
        camera.outputs[0].tonemap.burn_percent = 0;
        assert_matches_formula(&camera);
        camera.outputs[0].tonemap =
            (struct rt_tonemap){.kind = kind, .key = 0.5F, .burn_percent = 20, .saturation = 0.6F, .gamma = 1.4F};
        assert_matches_formula(&camera);
    }
}

static void one_bad_sample_spoils_no_other_pixel(void **state)
{
    (void)state;
    const float bad_values[] = {NAN, INFINITY, -INFINITY, FLT_MAX, -5};
    for (enum rt_tone_operator kind = RT_TONE_PHOTOGRAPHIC; kind <= RT_TONE_ACES; kind++) {
        struct rt_camera camera = camera_of(160, 160, kind);
        float *planes = random_planes(&camera, 10);
        struct decoded clean = decode(file_of(&camera, planes, 0));
        for (size_t bad = 0; bad < sizeof bad_values / sizeof bad_values[0]; bad++) {
            planes[0] = planes[160 * 160] = planes[2 * 160 * 160] = bad_values[bad];
            struct decoded picture = decode(file_of(&camera, planes, 0));
            assert_int_equal(picture.bytes[0], bad_values[bad] > 0 ? 255 : 0);
            for (int index = 3; index < 3 * 160 * 160; index++) {
                assert_near(picture.bytes[index], clean.bytes[index], 1);
            }
            free(picture.bytes);
        }
        free(clean.bytes);
        free(planes);
    }
}

static void a_frame_whose_white_is_black_still_maps(void **state)
{
    (void)state;
    struct rt_camera camera = camera_of(3, 1, RT_TONE_ACES);
    camera.outputs[0].tonemap.burn_percent = 50;
    assert_bytes(&camera, ((float[9]){0}), 0, 0, 0, 0, 0, 0, 0, 0, 0);
    assert_bytes(&camera, ((float[]){0, 0, 9, 0, 0, 9, 0, 0, 9}), 0, 0, 0, 0, 0, 0, 255, 255, 255);
}

static void measuring_gives_the_log_average_and_white(void **state)
{
    (void)state;
    struct rt_camera camera = camera_of(2, 2, RT_TONE_PHOTOGRAPHIC);
    struct rt_film *film = film_of(&camera, (float[]){1, 64, 4, 16, 1, 64, 4, 16, 1, 64, 4, 16}, 1);
    struct rt_tonemap map = {.burn_percent = 50};
    rt_film_measure(film, NULL, &map);
    assert_near(map.fixed_log_average, 8, 1e-5);
    assert_near(map.fixed_white, 16, 1e-5);
    rt_film_free(film);
}

static void fixed_measures_give_the_same_file_without_the_frame(void **state)
{
    (void)state;
    struct rt_camera camera = camera_of(WIDTH, HEIGHT, RT_TONE_FILMIC);
    float *planes = random_planes(&camera, 30);
    struct decoded measured = decode(file_of(&camera, planes, 0));
    assert_true(rt_output_measures_frame(&camera.outputs[0]));
    struct rt_film *film = film_of(&camera, planes, 16);
    rt_film_measure(film, NULL, &camera.outputs[0].tonemap);
    assert_false(rt_output_measures_frame(&camera.outputs[0]));
    assert_picture(&camera, planes, measured.bytes, 3 * COUNT);
    rt_film_free(film);
    free(measured.bytes);
    free(planes);
}

static void transparent_colour_is_straight(void **state)
{
    (void)state;
    struct rt_camera camera = camera_of(3, 1, RT_TONE_BYTES);
    camera.outputs[0].transparent = true;
    float planes[] = {200, 50, 0, 100, 25, 0, 40, 10, 0, 1, 0.25F, 0};
    assert_bytes(&camera, planes, 200, 100, 40, 255, 200, 100, 40, 64, 0, 0, 0, 0);
}

static void an_empty_background_is_not_measured(void **state)
{
    (void)state;
    struct rt_camera camera = camera_of(2, 1, RT_TONE_PHOTOGRAPHIC);
    camera.outputs[0].transparent = true;
    camera.outputs[0].tonemap.burn_percent = 0;
    /* 255 * (0.18 / 1.18)^(1 / 2.2) */
    assert_bytes(&camera, ((float[]){3, 0, 3, 0, 3, 0, 0.5F, 0}), 108, 108, 108, 128, 0, 0, 0, 0);
}

static void passes_have_their_own_bytes(void **state)
{
    (void)state;
    struct rt_camera camera = camera_of(4, 1, RT_TONE_PHOTOGRAPHIC);
    camera.outputs[0].channel = RT_CHANNEL_DEPTH;
    assert_bytes(&camera, ((float[]){1, 2, 1e30F, 0}), 255, 255, 255, 144, 144, 144, 32, 32, 32, 0, 0, 0);
    camera.outputs[0].channel = RT_CHANNEL_ID;
    assert_bytes(&camera, ((float[]){0, 1, 2, 1}), 0, 0, 0, 0x9e, 0x37, 0x79, 0x3c, 0x6e, 0xf2, 0x9e, 0x37, 0x79);
    camera = camera_of(1, 1, RT_TONE_BYTES);
    camera.outputs[0].channel = RT_CHANNEL_NORMAL;
    assert_bytes(&camera, ((float[]){-1, 0, 1}), 0, 128, 255);
    camera.outputs[0].channel = RT_CHANNEL_ALBEDO;
    assert_bytes(&camera, ((float[]){0, 0.5F, 1}), 0, 187, 255);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bytes_are_clamped_and_truncated),
        cmocka_unit_test(exposure_is_in_stops),
        cmocka_unit_test(linear_takes_a_gamma_or_srgb),
        cmocka_unit_test(operators_match_their_formulas),
        cmocka_unit_test(one_bad_sample_spoils_no_other_pixel),
        cmocka_unit_test(a_frame_whose_white_is_black_still_maps),
        cmocka_unit_test(measuring_gives_the_log_average_and_white),
        cmocka_unit_test(fixed_measures_give_the_same_file_without_the_frame),
        cmocka_unit_test(transparent_colour_is_straight),
        cmocka_unit_test(an_empty_background_is_not_measured),
        cmocka_unit_test(passes_have_their_own_bytes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
