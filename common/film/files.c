/* From a film to its files. */
#include "common/base/new_file.h"
#include "common/codecs/encode.h"
#include "common/film/float_file.h"
#include "common/film/layers.h"
#include "common/film/measure.h"
#include "common/film/pixels.h"
#include "common/film/state.h"

#include <assert.h>
#include <string.h>

void rt_film_measure(struct rt_film *film, struct rt_pool *pool, struct rt_tonemap *tonemap)
{
    struct rt_banded floats = film_floats(film, film->denoised.channels != 0);
    assert(floats.band->channels >> RT_CHANNEL_COLOR & 1);
    struct rt_brightness brightness = rt_measure_brightness(&floats, tonemap->burn_percent, pool);
    tonemap->fixed_log_average = brightness.log_average;
    tonemap->fixed_white = brightness.white;
}

struct printing {
    const struct rt_film *film;
    struct rt_banded frame;
    struct print print;
    struct rt_pool *pool;
    bool is_late;       /* the print is made from the floats, once they have been measured */
    uint32_t printed_y; /* of the band that it shows */
};

static void print_row(void *context, size_t row, unsigned thread_index)
{
    (void)thread_index;
    const struct printing *printing = context;
    rt_tone_row(printing->print.tone, printing->frame.band, row, print_pixel(printing->film, &printing->print, 0, row));
}

static const uint8_t *printed_rows_at(void *context, uint32_t y, uint32_t *count)
{
    struct printing *printing = context;
    uint32_t row = rt_banded_reach(&printing->frame, y);
    struct rt_rect band = printing->frame.band->rect;
    if (printing->is_late && printing->printed_y != band.y) {
        rt_pool_for(printing->pool, band.height, print_row, printing);
        printing->printed_y = band.y;
    }
    *count = band.height - row;
    return print_pixel(printing->film, &printing->print, 0, row);
}

static void write_print(struct rt_film *film, uint32_t output_index, const struct rt_stamp *stamp, struct rt_pool *pool,
                        struct rt_sink *sink)
{
    const struct rt_output *output = &film->camera.outputs[output_index];
    bool is_late = !film->prints[output_index].tone;
    struct print print = is_late ? print_make(film, output, pool) : film->prints[output_index];
    struct printing printing = {film, film_floats(film, output->denoised), print, pool, is_late, UINT32_MAX};
    struct rt_picture_rows rows = {film->camera.region.width, film->camera.region.height,
                                   rt_output_component_count(output), printed_rows_at, &printing};
    rt_write_picture(&rows, output, stamp, pool, sink);
    if (is_late) {
        print_release(&printing.print);
    }
}

/* NULL for an output with no fingerprint. */
static const struct rt_stamp *stamp_of(const struct rt_film *film, const struct rt_output *output, struct rt_stamp *own)
{
    size_t count = rt_pixel_count(film->camera.region);
    const struct rt_film_source *source = &film->source;
    bool has_all_tiles = source->fill ? source->has_all_tiles : film->added_pixel_count >= count;
    bool has_all_denoised = source->fill ? source->has_all_denoised : film->denoised_pixel_count >= count;
    if (!has_all_tiles || (output->denoised && !has_all_denoised)) {
        return &RT_STAMP_UNFINISHED;
    }
    memcpy(own->bytes, output->fingerprint, sizeof own->bytes);
    return memcmp(own, &(struct rt_stamp){0}, sizeof *own) != 0 ? own : NULL;
}

static bool encode(struct rt_film *film, uint32_t output_index, struct rt_pool *pool, struct rt_sink *sink,
                   struct rt_error *err)
{
    assert(output_index < film->camera.output_count);
    const struct rt_output *output = &film->camera.outputs[output_index];
    if (film->source.band_height < film->camera.region.height) { /* each file has a pass of its own */
        film->sole_print = &film->prints[output_index];
        film->floats.rect.height = film->denoised.rect.height = 0;
    }
    struct rt_stamp own;
    const struct rt_stamp *stamp = stamp_of(film, output, &own);
    struct rt_banded traced = film_floats(film, false), shown = film_floats(film, output->denoised);
    bool ok = true;
    if (output->multilayer) {
        struct rt_layers_source layers = {&film->camera, output, &traced, &shown, &film->manifests};
        ok = rt_write_layers(&layers, stamp, sink, err);
    } else if (rt_format_has_floats(output->format)) {
        ok = rt_write_float_file(&shown, output, stamp, sink, err);
    } else {
        write_print(film, output_index, stamp, pool, sink);
    }
    return ok && (!film->is_damaged || rt_fail(err, RT_PROTOCOL, "one of its tiles is damaged"));
}

bool rt_film_encode(struct rt_film *film, uint32_t output_index, struct rt_pool *pool, struct rt_buffer *out,
                    struct rt_error *err)
{
    struct rt_sink sink = rt_buffer_sink(out);
    return encode(film, output_index, pool, &sink, err);
}

bool rt_film_write(struct rt_film *film, uint32_t output_index, const char *path, const struct rt_film_writing *writing,
                   struct rt_error *err)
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
