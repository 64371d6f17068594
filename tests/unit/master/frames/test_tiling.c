#include "tests/unit/unit.h"

#include "common/base/memory.h"
#include "master/frames/tiling.h"

#include <stdlib.h>

static struct rt_camera camera_of(uint32_t width, uint32_t height, uint32_t sample_count)
{
    return (struct rt_camera){
        .width = width, .height = height, .region = {0, 0, width, height}, .sampling.count = sample_count};
}

static uint32_t side_for(uint32_t width, uint32_t height, uint32_t sample_count)
{
    struct rt_camera camera = camera_of(width, height, sample_count);
    return tiling_choose_side(&camera, 0);
}

static void tiles_shrink_as_the_work_grows(void **state)
{
    (void)state;
    assert_int_equal(side_for(1920, 1080, 1), 128);
    assert_int_equal(side_for(1920, 1080, 256), 32);
    assert_int_equal(side_for(1920, 1080, RT_SAMPLES_MAX), 2);
    assert_int_equal(side_for(1920, 1080, 4096), 16);
    assert_int_equal(side_for(1, 1, 1), 16);
    assert_int_equal(side_for(16384, 16384, RT_SAMPLES_MAX), 32);
}

static void later_frames_of_a_heavy_job_have_fewer_tiles(void **state)
{
    (void)state;
    struct rt_camera heavy = camera_of(1920, 1080, 32768), light = camera_of(1920, 1080, 256);
    assert_int_equal(tiling_choose_side(&heavy, 0), 4);
    assert_int_equal(tiling_choose_side(&heavy, 1), 8);
    assert_int_equal(tiling_choose_side(&heavy, 10), 16);
    assert_int_equal(tiling_choose_side(&heavy, 99999), 16);
    assert_int_equal(tiling_choose_side(&light, 99999), tiling_choose_side(&light, 0));
}

static void short_frames_have_no_coarse_pass(void **state)
{
    (void)state;
    struct rt_camera coarse, camera = camera_of(1920, 1080, 4);
    assert_false(tiling_coarse_camera(&camera, &coarse));
    camera.sampling.count = 16;
    assert_true(tiling_coarse_camera(&camera, &coarse));
    assert_int_equal(coarse.region.width, 320);
    assert_int_equal(coarse.region.height, 180);
    assert_int_equal(coarse.sampling.count, 1);
}

static uint32_t from_one_to(unsigned short random[3], uint32_t bound)
{
    return (uint32_t)pow(bound + 1, erand48(random));
}

static void the_coarse_region_lies_in_its_frame_and_covers_the_real_one(void **state)
{
    (void)state;
    unsigned short random[3] = {7};
    for (int round = 0; round < 10000; round++) {
        struct rt_camera coarse, camera = camera_of(from_one_to(random, RT_IMAGE_SIDE_MAX), 4096, RT_SAMPLES_MAX);
        camera.region.width = from_one_to(random, camera.width);
        camera.region.height = from_one_to(random, camera.height);
        camera.region.x = (uint32_t)(erand48(random) * (camera.width - camera.region.width + 1));
        tiling_coarse_camera(&camera, &coarse);
        uint64_t end = coarse.region.x + coarse.region.width, last = camera.region.x + camera.region.width - 1;
        assert_in_range(coarse.region.width, 1, 330);
        assert_in_range(coarse.region.height, 1, RT_MIN(330, coarse.height));
        assert_true(end <= coarse.width);
        assert_true((uint64_t)coarse.region.x * camera.width <= (uint64_t)camera.region.x * coarse.width);
        assert_true(end * camera.width > last * coarse.width);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tiles_shrink_as_the_work_grows),
        cmocka_unit_test(later_frames_of_a_heavy_job_have_fewer_tiles),
        cmocka_unit_test(short_frames_have_no_coarse_pass),
        cmocka_unit_test(the_coarse_region_lies_in_its_frame_and_covers_the_real_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
