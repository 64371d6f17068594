/* Films of known pixels, and their files read back. */
#pragma once

#include "common/film/film.h"
#include "tests/unit/unit.h"

struct decoded {
    int width, height, component_count;
    uint8_t *bytes; /* the caller frees it */
};

/* One PNG of colour, with the course's default settings for the operator. */
struct rt_camera camera_of(uint32_t width, uint32_t height, enum rt_tone_operator kind);
/* The planes of the camera's whole region, filled with seeded values from 0 to top. The caller frees them. */
float *random_planes(const struct rt_camera *camera, float top);
/* A copy of part of the planes. The caller frees its values. */
struct rt_tile cut_tile(const struct rt_camera *camera, const float *planes, struct rt_rect rect);
/* Adds the planes as tiles of this side, the last first. */
struct rt_film *film_of(const struct rt_camera *camera, const float *planes, uint32_t tile_side);
struct rt_buffer file_of(const struct rt_camera *camera, const float *planes, uint32_t output_index);
/* Takes the file. */
struct decoded decode(struct rt_buffer file);
/* The first output, read back, has exactly these bytes. */
void assert_picture(const struct rt_camera *camera, const float *planes, const uint8_t *expected, size_t size);

#define assert_bytes(camera, planes, ...)                                                                              \
    assert_picture(camera, planes, (const uint8_t[]){__VA_ARGS__}, sizeof(const uint8_t[]){__VA_ARGS__})
