/* The memory of a film, and the size of its files. */
#include "common/film/layers.h"
#include "common/film/pixels.h"
#include "common/film/state.h"

/* An encoder holds 16 rows of an EXR or a strip of a PNG, in up to four copies. */
enum { ENCODED_ROWS_MAX = 16, ENCODED_PIXELS_MAX = 1 << 18, ENCODED_PIXEL_BYTES = 64 };
/* Bands have their tiles decoded again for each file and each measurement, so such a film stays whole for longer. */
enum { BAND_BYTES = 32 << 20, REREAD_FILM_BYTES = 128 << 20 };

/* The manifests are held by the film, by its maker and twice by the encoder. */
static size_t layers_encoding_bytes(struct rt_rect region)
{
    size_t row_count = RT_MIN(region.height, ENCODED_ROWS_MAX);
    return 4 * (row_count * region.width * RT_LAYER_PLANES_MAX * sizeof(float) + RT_MANIFESTS_BYTES_MAX);
}

static size_t held_row_bytes(const struct rt_camera *camera)
{
    uint32_t plane_count = rt_first_plane(film_float_channels(camera, false), RT_CHANNEL_COUNT) +
                           rt_first_plane(film_float_channels(camera, true), RT_CHANNEL_COUNT);
    size_t held = plane_count * sizeof(float), printed_late = 0;
    for (uint32_t index = 0; index < camera->output_count; index++) {
        const struct rt_output *output = &camera->outputs[index];
        size_t print_bytes = rt_format_has_floats(output->format)
                                 ? 0
                                 : rt_output_component_count(output) * rt_output_component_bytes(output);
        held += film_prints_at_once(output, camera) ? print_bytes : 0;
        printed_late = RT_MAX(printed_late, film_prints_at_once(output, camera) ? 0 : print_bytes);
    }
    return (held + printed_late) * camera->region.width;
}

uint32_t rt_film_band_height(const struct rt_camera *camera, uint32_t tile_side)
{
    size_t row_bytes = RT_MAX(held_row_bytes(camera), 1), height = camera->region.height;
    const struct rt_output *first = &camera->outputs[0];
    bool is_reread = camera->output_count > 1 || rt_output_measures_frame(first);
    if (row_bytes * height <= (is_reread ? REREAD_FILM_BYTES : BAND_BYTES)) {
        return height;
    }
    return RT_MIN(RT_MAX(BAND_BYTES / row_bytes / tile_side, 1) * tile_side, height);
}

size_t rt_film_banded_bytes(const struct rt_camera *camera, uint32_t band_height)
{
    size_t count = rt_pixel_count(camera->region);
    size_t encoding =
        RT_MIN(count, (size_t)camera->region.width * ENCODED_ROWS_MAX + ENCODED_PIXELS_MAX) * ENCODED_PIXEL_BYTES;
    encoding += rt_film_has_layers(camera) ? layers_encoding_bytes(camera->region) : 0;
    return sizeof(struct rt_film) + held_row_bytes(camera) * band_height + encoding;
}

size_t rt_film_bytes(const struct rt_camera *camera)
{
    return rt_film_banded_bytes(camera, camera->region.height);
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
