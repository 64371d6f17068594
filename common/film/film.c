#include "common/codecs/encode.h"
#include "common/film/layers.h"
#include "common/film/pixels.h"
#include "common/film/state.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

uint32_t film_float_channels(const struct rt_camera *camera, bool denoised)
{
    uint32_t channels = 0;
    for (uint32_t index = 0; index < camera->output_count; index++) {
        const struct rt_output *output = &camera->outputs[index];
        if (output->denoised == denoised &&
            (rt_format_has_floats(output->format) || rt_output_measures_frame(output))) {
            channels |= 1U << output->channel;
        }
        channels |= output->multilayer && !denoised ? 1U << RT_CHANNEL_COLOR | RT_LAYER_CHANNELS : 0;
    }
    return channels ? channels | (rt_camera_channels(camera) & 1U << RT_CHANNEL_ALPHA) : 0;
}

bool film_prints_at_once(const struct rt_output *output, const struct rt_camera *camera)
{
    return !(film_float_channels(camera, output->denoised) >> output->channel & 1);
}

bool rt_film_has_layers(const struct rt_camera *camera)
{
    return rt_camera_channels(camera) & 1U << RT_CHANNEL_OBJECT_MATTE;
}

static void *alloc_black(size_t bytes)
{
    return memset(rt_alloc_picture(bytes), 0, bytes);
}

static size_t band_pixel_count(const struct rt_film *film)
{
    return (size_t)film->camera.region.width * film->source.band_height;
}

static void blacken_band(struct rt_film *film)
{
    memset(film->floats.values, 0, rt_tile_value_count(film->floats.rect, film->floats.channels) * sizeof(float));
    memset(film->denoised.values, 0, rt_tile_value_count(film->floats.rect, film->denoised.channels) * sizeof(float));
    for (const struct print *print = film->prints; print < film->prints + film->camera.output_count; print++) {
        if (print->bytes) {
            memset(print->bytes, 0, band_pixel_count(film) * print->pixel_bytes);
        }
    }
}

static void move_band(void *context, uint32_t row)
{
    struct rt_film *film = context;
    struct rt_rect band = film->camera.region;
    uint32_t top = row - row % film->source.band_height;
    band.y += top;
    band.height = RT_MIN(film->source.band_height, band.height - top);
    film->floats.rect = film->denoised.rect = band;
    if (!film->source.has_all_tiles) {
        blacken_band(film);
    }
    if (!film->source.fill(film->source.context, film, top, band.height)) {
        film->is_damaged = true;
    }
}

struct rt_banded film_floats(struct rt_film *film, bool denoised)
{
    return (struct rt_banded){film->camera.region, denoised ? &film->denoised : &film->floats,
                              film->source.fill ? move_band : NULL, film};
}

struct print print_make(struct rt_film *film, const struct rt_output *output, struct rt_pool *pool)
{
    size_t pixel_bytes = (size_t)rt_output_component_count(output) * rt_output_component_bytes(output);
    struct rt_banded frame = film_floats(film, output->denoised);
    return (struct print){rt_tone_new(output, &frame, pool), alloc_black(band_pixel_count(film) * pixel_bytes),
                          pixel_bytes};
}

void print_release(struct print *print)
{
    free(print->tone);
    free(print->bytes);
}

static struct rt_tile floats_make(const struct rt_film *film, bool denoised)
{
    uint32_t kept = film_float_channels(&film->camera, denoised);
    size_t value_count = band_pixel_count(film) * rt_first_plane(kept, RT_CHANNEL_COUNT);
    struct rt_tile band = {film->camera.region, kept, alloc_black(value_count * sizeof(float))};
    band.rect.height = film->source.fill ? 0 : band.rect.height;
    return band;
}

struct rt_film *rt_film_new_banded(const struct rt_camera *camera, struct rt_film_source source)
{
    struct rt_film *film = rt_alloc(1, sizeof *film);
    film->camera = *camera;
    film->source = source;
    film->floats = floats_make(film, false);
    film->denoised = floats_make(film, true);
    for (uint32_t index = 0; index < camera->output_count; index++) {
        if (film_prints_at_once(&camera->outputs[index], camera)) {
            film->prints[index] = print_make(film, &camera->outputs[index], NULL);
        }
    }
    return film;
}

struct rt_film *rt_film_new(const struct rt_camera *camera)
{
    return rt_film_new_banded(camera, (struct rt_film_source){.band_height = camera->region.height});
}

void rt_film_free(struct rt_film *film)
{
    if (!film) {
        return;
    }
    for (uint32_t index = 0; index < film->camera.output_count; index++) {
        print_release(&film->prints[index]);
    }
    rt_manifests_release(&film->manifests);
    free(film->floats.values);
    free(film->denoised.values);
    free(film);
}

void rt_film_take_manifests(struct rt_film *film, struct rt_manifests manifests)
{
    rt_manifests_release(&film->manifests);
    film->manifests = manifests;
}

/* The rows that a tile has in the band. */
struct overlap {
    uint32_t left, band_row, tile_row, row_count;
};

static void keep_floats(struct rt_tile *band, const struct rt_tile *tile, enum rt_channel channel, struct overlap at)
{
    for (uint32_t plane = 0; plane < rt_channel_plane_count(channel); plane++) {
        const float *from = rt_tile_row(tile, channel, at.tile_row) + plane * rt_pixel_count(tile->rect);
        float *to = rt_tile_row(band, channel, at.band_row) + plane * rt_pixel_count(band->rect) + at.left;
        for (uint32_t row = 0; row < at.row_count; row++, from += tile->rect.width, to += band->rect.width) {
            for (uint32_t x = 0; x < tile->rect.width; x++) {
                to[x] = rt_finite(from[x]);
            }
        }
    }
}

/* For the outputs that are denoised, or for the others. */
static void add_to_outputs(struct rt_film *film, const struct rt_tile *tile, bool denoised)
{
    struct rt_tile *floats = denoised ? &film->denoised : &film->floats;
    struct rt_rect band = floats->rect;
    uint32_t top = RT_MAX(tile->rect.y, band.y), end = RT_MIN(tile->rect.y + tile->rect.height, band.y + band.height);
    struct overlap at = {tile->rect.x - band.x, top - band.y, top - tile->rect.y, end - top};
    assert(at.left < band.width && tile->rect.width <= band.width - at.left && top < end);
    for (enum rt_channel channel = 0; channel < RT_CHANNEL_COUNT; channel++) {
        if (floats->channels >> channel & 1) {
            keep_floats(floats, tile, channel, at);
        }
    }
    for (uint32_t index = 0; index < film->camera.output_count; index++) {
        const struct print *print = &film->prints[index];
        bool is_fed = print->tone && film->camera.outputs[index].denoised == denoised &&
                      (!film->sole_print || print == film->sole_print);
        for (uint32_t row = 0; is_fed && row < at.row_count; row++) {
            rt_tone_row(print->tone, tile, at.tile_row + row, print_pixel(film, print, at.left, at.band_row + row));
        }
    }
}

void rt_film_add(struct rt_film *film, const struct rt_tile *tile)
{
    assert(tile->channels == rt_camera_channels(&film->camera));
    add_to_outputs(film, tile, false);
    add_to_outputs(film, tile, true);
    film->added_pixel_count += rt_pixel_count(tile->rect);
}

void rt_film_add_denoised(struct rt_film *film, const struct rt_tile *tile)
{
    assert(tile->channels == rt_camera_denoised_channels(&film->camera));
    add_to_outputs(film, tile, true);
    film->denoised_pixel_count += rt_pixel_count(tile->rect);
}
