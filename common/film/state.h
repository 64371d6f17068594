/* common/film/state.h: what a film holds, for the files of this folder that fill it, size it and write it. */
#pragma once

#include "common/film/film.h"

#include <stdatomic.h>

/* The band as whole numbers, and the way to them. */
struct print {
    struct rt_tone *tone;
    uint8_t *bytes;
    size_t pixel_bytes;
};

/* Floats are kept only for the channels that a float file or a measurement of the frame needs. Every other output has
 * a print, which tiles go straight into: a quarter of the memory, written while the tile is still in the cache. */
struct rt_film {
    struct rt_camera camera;
    struct rt_film_source source; /* with no fill, the band is the whole region */
    /* Both have the band's rectangle. The second is for denoised outputs, and has the noisy colour at first. */
    struct rt_tile floats, denoised;
    struct print prints[RT_OUTPUTS_MAX];
    const struct print *sole_print; /* if set, the others are not fed */
    struct rt_manifests manifests;
    atomic_size_t added_pixel_count, denoised_pixel_count;
    bool is_damaged;
};

uint32_t film_float_channels(const struct rt_camera *camera, bool denoised);
bool film_prints_at_once(const struct rt_output *output, const struct rt_camera *camera);
struct rt_banded film_floats(struct rt_film *film, bool denoised);

struct print print_make(struct rt_film *film, const struct rt_output *output, struct rt_pool *pool);
void print_release(struct print *print);

/* y counts from the band's top. */
static inline uint8_t *print_pixel(const struct rt_film *film, const struct print *print, uint32_t x, size_t y)
{
    return print->bytes + (y * film->camera.region.width + x) * print->pixel_bytes;
}
