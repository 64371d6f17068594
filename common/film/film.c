#include "common/film/film.h"

#include "common/base/new_file.h"
#include "common/codecs/encode.h"
#include "common/film/float_file.h"
#include "common/film/layers.h"
#include "common/film/measure.h"
#include "common/film/pixels.h"

#include <assert.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

/* An encoder holds 16 rows of an EXR or a strip of a PNG, in up to four copies. */
enum { ENCODED_ROWS_MAX = 16, ENCODED_PIXELS_MAX = 1 << 18, ENCODED_PIXEL_BYTES = 64 };

/* A picture of whole numbers, and the way to it. */
struct print {
    struct rt_tone *tone;
    struct rt_picture picture;
    size_t pixel_bytes;
};

/* Floats are kept only for the channels that a float file or a measurement of the frame needs. Every other output has
 * a print, which tiles go straight into: a quarter of the memory, written while the tile is still in the cache. */
struct rt_film {
    struct rt_camera camera;
    struct rt_tile floats, denoised; /* the second is for denoised outputs, and has the noisy colour at first */
    struct print prints[RT_OUTPUTS_MAX];
    struct rt_manifests manifests;
    atomic_size_t added_pixel_count, denoised_pixel_count;
};

static uint32_t float_channels(const struct rt_camera *camera, bool denoised)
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

static bool is_printed_at_once(const struct rt_output *output, const struct rt_camera *camera)
{
    return !(float_channels(camera, output->denoised) >> output->channel & 1);
}

static const struct rt_tile *floats_of(const struct rt_film *film, const struct rt_output *output)
{
    return output->denoised ? &film->denoised : &film->floats;
}

bool rt_film_has_layers(const struct rt_camera *camera)
{
    return rt_camera_channels(camera) & 1U << RT_CHANNEL_OBJECT_MATTE;
}

/* The manifests are held by the film, by its maker and twice by the encoder. */
static size_t layers_encoding_bytes(struct rt_rect region)
{
    size_t row_count = RT_MIN(region.height, ENCODED_ROWS_MAX);
    return 4 * (row_count * region.width * RT_LAYER_PLANES_MAX * sizeof(float) + RT_MANIFESTS_BYTES_MAX);
}

size_t rt_film_bytes(const struct rt_camera *camera)
{
    uint32_t plane_count = rt_first_plane(float_channels(camera, false), RT_CHANNEL_COUNT) +
                           rt_first_plane(float_channels(camera, true), RT_CHANNEL_COUNT);
    size_t held = plane_count * sizeof(float), printed_late = 0;
    for (uint32_t index = 0; index < camera->output_count; index++) {
        const struct rt_output *output = &camera->outputs[index];
        size_t print_bytes = rt_format_has_floats(output->format)
                                 ? 0
                                 : rt_output_component_count(output) * rt_output_component_bytes(output);
        held += is_printed_at_once(output, camera) ? print_bytes : 0;
        printed_late = RT_MAX(printed_late, is_printed_at_once(output, camera) ? 0 : print_bytes);
    }
    size_t count = rt_pixel_count(camera->region);
    size_t encoding =
        RT_MIN(count, (size_t)camera->region.width * ENCODED_ROWS_MAX + ENCODED_PIXELS_MAX) * ENCODED_PIXEL_BYTES;
    encoding += rt_film_has_layers(camera) ? layers_encoding_bytes(camera->region) : 0;
    return sizeof(struct rt_film) + count * (held + printed_late) + encoding;
}

size_t rt_film_file_bytes(const struct rt_camera *camera, uint32_t output_index)
{
    enum { HEADER_BYTES_MAX = 4096, ROW_EXTRA_BYTES_MAX = 16 };
    const struct rt_output *output = &camera->outputs[output_index];
    size_t pixel_bytes = rt_output_component_count(output) *
                         (rt_format_has_floats(output->format) ? sizeof(float) : rt_output_component_bytes(output));
    size_t row_bytes = camera->region.width * (output->multilayer ? RT_LAYER_PLANES_MAX * sizeof(float) : pixel_bytes);
    return HEADER_BYTES_MAX + (output->multilayer ? RT_MANIFESTS_BYTES_MAX : 0) +
           camera->region.height * (row_bytes + row_bytes / 256 + ROW_EXTRA_BYTES_MAX);
}

static void *alloc_black(size_t bytes)
{
    return memset(rt_alloc_picture(bytes), 0, bytes);
}

static struct print print_make(const struct rt_film *film, const struct rt_output *output, struct rt_pool *pool)
{
    struct rt_rect region = film->camera.region;
    uint32_t component_count = rt_output_component_count(output);
    size_t pixel_bytes = (size_t)component_count * rt_output_component_bytes(output);
    uint8_t *bytes = alloc_black(rt_pixel_count(region) * pixel_bytes);
    return (struct print){rt_tone_new(output, floats_of(film, output), pool),
                          {region.width, region.height, component_count, bytes},
                          pixel_bytes};
}

static void print_release(struct print *print)
{
    free(print->tone);
    free(print->picture.bytes);
}

static uint8_t *print_pixel(const struct print *print, uint32_t x, size_t y)
{
    return print->picture.bytes + (y * print->picture.width + x) * print->pixel_bytes;
}

static struct rt_tile floats_make(const struct rt_camera *camera, bool denoised)
{
    uint32_t kept = float_channels(camera, denoised);
    return (struct rt_tile){camera->region, kept,
                            alloc_black(rt_tile_value_count(camera->region, kept) * sizeof(float))};
}

struct rt_film *rt_film_new(const struct rt_camera *camera)
{
    struct rt_film *film = rt_alloc(1, sizeof *film);
    film->camera = *camera;
    film->floats = floats_make(camera, false);
    film->denoised = floats_make(camera, true);
    for (uint32_t index = 0; index < camera->output_count; index++) {
        if (is_printed_at_once(&camera->outputs[index], camera)) {
            film->prints[index] = print_make(film, &camera->outputs[index], NULL);
        }
    }
    return film;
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

static void keep_floats(struct rt_tile *frame, const struct rt_tile *tile, enum rt_channel channel)
{
    uint32_t left = tile->rect.x - frame->rect.x, top = tile->rect.y - frame->rect.y;
    for (uint32_t plane = 0; plane < rt_channel_plane_count(channel); plane++) {
        const float *from = rt_tile_row(tile, channel, 0) + plane * rt_pixel_count(tile->rect);
        float *to = rt_tile_row(frame, channel, top) + plane * rt_pixel_count(frame->rect) + left;
        for (uint32_t row = 0; row < tile->rect.height; row++, from += tile->rect.width, to += frame->rect.width) {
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
    struct rt_rect region = film->camera.region;
    uint32_t left = tile->rect.x - region.x, top = tile->rect.y - region.y;
    assert(left < region.width && tile->rect.width <= region.width - left);
    assert(top < region.height && tile->rect.height <= region.height - top);
    for (enum rt_channel channel = 0; channel < RT_CHANNEL_COUNT; channel++) {
        if (floats->channels >> channel & 1) {
            keep_floats(floats, tile, channel);
        }
    }
    for (uint32_t index = 0; index < film->camera.output_count; index++) {
        const struct print *print = &film->prints[index];
        bool is_fed = print->tone && film->camera.outputs[index].denoised == denoised;
        for (uint32_t row = 0; is_fed && row < tile->rect.height; row++) {
            rt_tone_row(print->tone, tile, row, print_pixel(print, left, top + row));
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

void rt_film_measure(const struct rt_film *film, struct rt_pool *pool, struct rt_tonemap *tonemap)
{
    const struct rt_tile *floats = film->denoised.channels ? &film->denoised : &film->floats;
    assert(floats->channels >> RT_CHANNEL_COLOR & 1);
    struct rt_brightness brightness = rt_measure_brightness(floats, tonemap->burn_percent, pool);
    tonemap->fixed_log_average = brightness.log_average;
    tonemap->fixed_white = brightness.white;
}

struct printing {
    const struct rt_tile *frame;
    struct print print;
};

static void print_row(void *context, size_t row, unsigned thread_index)
{
    (void)thread_index;
    struct printing *printing = context;
    rt_tone_row(printing->print.tone, printing->frame, row, print_pixel(&printing->print, 0, row));
}

/* NULL for an output with no fingerprint. */
static const struct rt_stamp *stamp_of(const struct rt_film *film, const struct rt_output *output, struct rt_stamp *own)
{
    size_t count = rt_pixel_count(film->camera.region);
    if (film->added_pixel_count < count || (output->denoised && film->denoised_pixel_count < count)) {
        return &RT_STAMP_UNFINISHED;
    }
    memcpy(own->bytes, output->fingerprint, sizeof own->bytes);
    return memcmp(own, &(struct rt_stamp){0}, sizeof *own) != 0 ? own : NULL;
}

static bool encode(const struct rt_film *film, uint32_t output_index, struct rt_pool *pool, struct rt_sink *sink,
                   struct rt_error *err)
{
    assert(output_index < film->camera.output_count);
    const struct rt_output *output = &film->camera.outputs[output_index];
    struct rt_stamp own;
    const struct rt_stamp *stamp = stamp_of(film, output, &own);
    if (output->multilayer) {
        struct rt_layers_source layers = {&film->camera, output, &film->floats, floats_of(film, output),
                                          &film->manifests};
        return rt_write_layers(&layers, stamp, sink, err);
    }
    if (rt_format_has_floats(output->format)) {
        return rt_write_float_file(floats_of(film, output), output, stamp, sink, err);
    }
    struct printing printing = {floats_of(film, output), film->prints[output_index]};
    bool is_printed_late = !printing.print.tone;
    if (is_printed_late) {
        printing.print = print_make(film, output, pool);
        rt_pool_for(pool, film->floats.rect.height, print_row, &printing);
    }
    rt_write_picture(&printing.print.picture, output, stamp, pool, sink);
    if (is_printed_late) {
        print_release(&printing.print);
    }
    return true;
}

bool rt_film_encode(const struct rt_film *film, uint32_t output_index, struct rt_pool *pool, struct rt_buffer *out,
                    struct rt_error *err)
{
    struct rt_sink sink = rt_buffer_sink(out);
    return encode(film, output_index, pool, &sink, err);
}

bool rt_film_write(const struct rt_film *film, uint32_t output_index, const char *path,
                   const struct rt_film_writing *writing, struct rt_error *err)
{
    struct rt_new_file *file = rt_new_file_open(path, err);
    if (file && !encode(film, output_index, writing->pool, rt_new_file_sink(file), err)) {
        rt_new_file_free(file);
        return rt_wrap(err, "%s", film->camera.outputs[output_index].name);
    }
    bool ok = file && (!writing->on_bytes || rt_new_file_read_back(file, writing->on_bytes, writing->context, err)) &&
              rt_new_file_commit(file, writing->durability, err);
    rt_new_file_free(file);
    if (!ok) {
        err->code = RT_IO;
    }
    return ok;
}
