#include "tests/unit/common/film/frames.h"

#include "common/base/memory.h"

#include <stb/stb_image.h>
#include <stdlib.h>

struct rt_camera camera_of(uint32_t width, uint32_t height, enum rt_tone_operator kind)
{
    struct rt_camera camera = {.width = width, .height = height, .region = {0, 0, width, height}, .output_count = 1};
    camera.outputs[0].tonemap =
        (struct rt_tonemap){.kind = kind, .key = 0.18F, .burn_percent = 1, .saturation = 1, .gamma = 2.2F};
    return camera;
}

float *random_planes(const struct rt_camera *camera, float top)
{
    size_t count = rt_tile_value_count(camera->region, rt_camera_channels(camera));
    float *planes = rt_alloc(count, sizeof *planes);
    unsigned short seed[3] = {1, 2, 3};
    for (size_t index = 0; index < count; index++) {
        planes[index] = (float)(erand48(seed) * erand48(seed)) * top;
    }
    return planes;
}

struct rt_tile cut_tile(const struct rt_camera *camera, const float *planes, struct rt_rect rect)
{
    struct rt_rect region = camera->region;
    struct rt_tile tile = {rect, rt_camera_channels(camera), NULL};
    tile.values = rt_alloc(rt_tile_value_count(rect, tile.channels), sizeof(float));
    for (size_t plane = 0; plane < rt_first_plane(tile.channels, RT_CHANNEL_COUNT); plane++) {
        for (size_t row = 0; row < rect.height; row++) {
            size_t from = (plane * region.height + rect.y - region.y + row) * region.width + rect.x - region.x;
            memcpy(tile.values + (plane * rect.height + row) * rect.width, planes + from, rect.width * sizeof(float));
        }
    }
    return tile;
}

struct rt_film *film_of(const struct rt_camera *camera, const float *planes, uint32_t tile_side)
{
    struct rt_film *film = rt_film_new(camera);
    for (uint32_t index = rt_tile_count(camera->region, tile_side); index-- > 0;) {
        struct rt_tile tile = cut_tile(camera, planes, rt_tile_rect(camera->region, tile_side, index));
        rt_film_add(film, &tile);
        free(tile.values);
    }
    return film;
}

struct rt_buffer file_of(const struct rt_camera *camera, const float *planes, uint32_t output_index)
{
    struct rt_film *film = film_of(camera, planes, 32);
    struct rt_buffer file = {0};
    struct rt_error err;
    assert_true(rt_film_encode(film, output_index, NULL, &file, &err));
    rt_film_free(film);
    return file;
}

struct decoded decode(struct rt_buffer file)
{
    struct decoded picture = {0};
    picture.bytes =
        stbi_load_from_memory(file.data, (int)file.size, &picture.width, &picture.height, &picture.component_count, 0);
    rt_buffer_release(&file);
    assert_non_null(picture.bytes);
    return picture;
}

void assert_picture(const struct rt_camera *camera, const float *planes, const uint8_t *expected, size_t size)
{
    struct decoded picture = decode(file_of(camera, planes, 0));
    assert_int_equal(picture.width, camera->region.width);
    assert_int_equal(picture.width * picture.height * picture.component_count, size);
    assert_memory_equal(picture.bytes, expected, size);
    free(picture.bytes);
}
