#include "common/base/memory.h"
#include "tests/unit/common/film/frames.h"

#include <stdlib.h>

enum { TILE_SIDE = 8, PIECE_SIDE = 21 };

struct spool {
    const struct rt_camera *camera;
    const float *planes;
    uint32_t missing_tile, damaged_row;
    uint32_t filled_row_count;
};

static void add_touching(const struct spool *spool, struct rt_film *film, uint32_t top, uint32_t height, bool denoised)
{
    struct rt_rect region = spool->camera->region;
    uint32_t side = denoised ? PIECE_SIDE : TILE_SIDE;
    for (uint32_t index = 0; index < rt_tile_count(region, side); index++) {
        struct rt_rect rect = rt_tile_rect(region, side, index);
        if (index == spool->missing_tile || rect.y >= region.y + top + height ||
            rect.y + rect.height <= region.y + top) {
            continue;
        }
        struct rt_tile tile = cut_tile(spool->camera, spool->planes, rect);
        if (denoised) {
            tile.channels = rt_camera_denoised_channels(spool->camera);
            tile.values[0] += 9;
        }
        (denoised ? rt_film_add_denoised : rt_film_add)(film, &tile);
        free(tile.values);
    }
}

static bool fill(void *context, struct rt_film *film, uint32_t top, uint32_t height)
{
    struct spool *spool = context;
    spool->filled_row_count += height;
    add_touching(spool, film, top, height, false);
    if (rt_camera_denoised_channels(spool->camera) && spool->missing_tile == UINT32_MAX) {
        add_touching(spool, film, top, height, true);
    }
    return spool->damaged_row - top >= height;
}

static struct rt_film *banded_film(struct spool *spool, uint32_t band_height)
{
    bool is_whole = spool->missing_tile == UINT32_MAX;
    return rt_film_new_banded(spool->camera, (struct rt_film_source){band_height, is_whole, is_whole, fill, spool});
}

static void assert_same_as_whole(const struct rt_camera *camera, uint32_t missing_tile, struct rt_pool *pool)
{
    float *planes = random_planes(camera, 300);
    struct spool spool = {camera, planes, missing_tile, UINT32_MAX, 0};
    struct rt_film *films[] = {rt_film_new(camera), banded_film(&spool, 2 * TILE_SIDE)};
    fill(&spool, films[0], 0, camera->region.height);
    for (uint32_t index = 0; index < camera->output_count; index++) {
        struct rt_buffer whole = {0}, banded = {0};
        struct rt_error err;
        assert_true(rt_film_encode(films[0], index, NULL, &whole, &err));
        assert_true(rt_film_encode(films[1], index, pool, &banded, &err));
        assert_int_equal(banded.size, whole.size);
        assert_memory_equal(banded.data, whole.data, whole.size);
        rt_buffer_release(&whole);
        rt_buffer_release(&banded);
    }
    rt_film_free(films[0]);
    rt_film_free(films[1]);
    free(planes);
}

static void bands_give_the_bytes_of_a_whole_film(void **state)
{
    (void)state;
    struct rt_error err;
    struct rt_pool *pool = rt_pool_new(2, &err);
    for (uint32_t choice = 0; choice < 8 * (RT_FORMAT_PFM + 1); choice++) {
        struct rt_camera camera = camera_of(90, 90, choice & 1 ? RT_TONE_PHOTOGRAPHIC : RT_TONE_BYTES);
        camera.region = (struct rt_rect){3, 5, 37, 53};
        camera.output_count = 3;
        camera.outputs[1].channel = RT_CHANNEL_DEPTH;
        camera.outputs[2].channel = RT_CHANNEL_NORMAL;
        struct rt_output *output = &camera.outputs[0];
        output->format = choice / 8;
        output->denoised = choice >> 1 & 1;
        output->transparent = choice & 4 && (output->format <= RT_FORMAT_BMP || output->format == RT_FORMAT_EXR);
        output->multilayer = choice & 1 && output->format == RT_FORMAT_EXR;
        output->bit_depth = choice & 4 && output->format == RT_FORMAT_PNG ? 16 : 0;
        output->fingerprint[0] = 1;
        assert_same_as_whole(&camera, UINT32_MAX, pool);
        assert_same_as_whole(&camera, 12, NULL);
    }
    rt_pool_free(pool);
}

static void a_file_reads_each_row_once_and_fails_if_one_is_damaged(void **state)
{
    (void)state;
    struct rt_camera camera = camera_of(20, 50, RT_TONE_BYTES);
    float *planes = random_planes(&camera, 300);
    for (uint32_t choice = 0; choice < 2 * (RT_FORMAT_PFM + 1); choice++) {
        camera.outputs[0].format = choice / 2;
        struct spool spool = {&camera, planes, UINT32_MAX, choice % 2 ? 30 : UINT32_MAX, 0};
        struct rt_film *film = banded_film(&spool, TILE_SIDE);
        struct rt_buffer file = {0};
        struct rt_error err;
        assert_int_equal(rt_film_encode(film, 0, NULL, &file, &err), choice % 2 == 0);
        assert_int_equal(spool.filled_row_count, camera.height);
        rt_buffer_release(&file);
        rt_film_free(film);
    }
    free(planes);
}

static void the_largest_frame_needs_a_few_rows_of_tiles(void **state)
{
    (void)state;
    struct rt_camera camera = camera_of(16384, 16384, RT_TONE_ACES);
    size_t tile_row_bytes = sizeof(float[16384][128][3]);
    for (enum rt_file_format format = RT_FORMAT_PNG; format <= RT_FORMAT_PFM; format++) {
        camera.outputs[0].format = format;
        assert_true(rt_film_banded_bytes(&camera, rt_film_band_height(&camera, 128)) < 3 * tile_row_bytes);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bands_give_the_bytes_of_a_whole_film),
        cmocka_unit_test(a_file_reads_each_row_once_and_fails_if_one_is_damaged),
        cmocka_unit_test(the_largest_frame_needs_a_few_rows_of_tiles),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
