#include "common/codecs/exr.h"

#include "common/base/memory.h"
#include "common/codecs/exr_internal.h"

#include <assert.h>
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <tinyexr.h>

enum { COMPRESSION_RATIO_MAX = 1100 }; /* deflate reaches 1032, and the other methods less */

#define FOR_EACH_FUNCTION(apply)                                                                                       \
    apply(ParseEXRVersionFromMemory) apply(ParseEXRHeaderFromMemory) apply(LoadEXRImageFromMemory) apply(FreeEXRImage) \
        apply(SaveEXRImageToMemory) apply(FreeEXRErrorMessage)

#define DECLARE(name) __typeof__(name) *(name);
static struct {
    FOR_EACH_FUNCTION(DECLARE)
    struct rt_error failure;
} tinyexr;

static void *find(void *library, const char *name)
{
    void *function = library ? dlsym(library, name) : NULL;
    if (!function && !tinyexr.failure.code) {
        rt_fail(&tinyexr.failure, RT_NOT_FOUND, "EXR files need the tinyexr library: %s", dlerror());
    }
    return function;
}

static void open_library(void)
{
    void *library = dlopen(TINYEXR_SONAME, RTLD_LAZY);
#define FIND(name) tinyexr.name = (__typeof__(name) *)find(library, #name);
    FOR_EACH_FUNCTION(FIND)
}

static bool load_library(struct rt_error *err)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, open_library);
    return !tinyexr.failure.code || rt_fail(err, tinyexr.failure.code, "%s", tinyexr.failure.message);
}

/* Takes tinyexr's message, which may be NULL. */
static bool fail_with(struct rt_error *err, const char *what, const char *message)
{
    const char *cause = message ? message : "damaged or cut off";
    rt_fail(err, RT_INVALID, "%s: %.*s", what, (int)strcspn(cause, "\n"), cause);
    tinyexr.FreeEXRErrorMessage(message);
    return false;
}

bool rt_exr_matches(const void *data, size_t size)
{
    return size >= 4 && memcmp(data, "\x76\x2f\x31\x01", 4) == 0;
}

/* tinyexr allocates whatever the header claims, for every channel. */
static bool check_claims(const EXRHeader *header, size_t file_size, size_t pixels_max, struct rt_error *err)
{
    double width = (double)header->data_window.max_x - header->data_window.min_x + 1;
    double height = (double)header->data_window.max_y - header->data_window.min_y + 1;
    if (width < 1 || height < 1) {
        return rt_fail(err, RT_INVALID, "the EXR picture has no pixels");
    }
    double tile_pixels = header->tiled ? (double)header->tile_size_x * header->tile_size_y : 0;
    double value_count = RT_MAX(width * height, tile_pixels) * header->num_channels;
    if (width * height > (double)pixels_max || value_count > 4.0 * (double)pixels_max) {
        return rt_fail(err, RT_LIMIT,
                       "the EXR picture of %.0fx%.0f pixels in %d channels is over the limit of %zu pixels", width,
                       height, header->num_channels, pixels_max);
    }
    if (width * height * header->num_channels * sizeof(uint16_t) > (double)file_size * COMPRESSION_RATIO_MAX) {
        return rt_fail(err, RT_INVALID, "the EXR file is cut off: %zu bytes cannot hold %.0fx%.0f pixels", file_size,
                       width, height);
    }
    return true;
}

static bool read_header(EXRHeader *header, const void *data, size_t size, struct rt_error *err)
{
    EXRVersion version;
    if (tinyexr.ParseEXRVersionFromMemory(&version, data, size) != TINYEXR_SUCCESS) {
        return rt_fail(err, RT_INVALID, "not an EXR file");
    }
    if (version.multipart || version.non_image) {
        return rt_fail(err, RT_INVALID, "deep and multi-part EXR files are not supported; save it as one flat picture");
    }
    const char *message = NULL;
    return tinyexr.ParseEXRHeaderFromMemory(header, &version, data, size, &message) == TINYEXR_SUCCESS ||
           fail_with(err, "cannot read the EXR header (ZIP, PIZ and RLE compression are supported)", message);
}

/* -1 if the file has no such channel of floats. */
static int find_channel(const EXRHeader *header, const char *name)
{
    for (int index = 0; index < header->num_channels; index++) {
        if (strcmp(header->channels[index].name, name) == 0 && header->pixel_types[index] != TINYEXR_PIXELTYPE_UINT) {
            return index;
        }
    }
    return -1;
}

/* Finds the channels for red, green, blue and alpha, and asks for halves as floats. */
static bool choose_channels(EXRHeader *header, int sources[4], struct rt_error *err)
{
    for (int index = 0; index < header->num_channels; index++) {
        if (header->pixel_types[index] == TINYEXR_PIXELTYPE_HALF) {
            header->requested_pixel_types[index] = TINYEXR_PIXELTYPE_FLOAT;
        }
    }
    int grey = find_channel(header, header->num_channels == 1 ? header->channels[0].name : "Y");
    sources[3] = find_channel(header, "A");
    for (int part = 0; part < 3; part++) {
        int own = find_channel(header, (const char[]){"RGB"[part], 0});
        sources[part] = own >= 0 ? own : grey;
        if (sources[part] < 0) {
            return rt_fail(err, RT_INVALID, "the EXR picture has no channel %c of floats", "RGB"[part]);
        }
    }
    return true;
}

/* A tile's place comes from the file unchecked, so what falls outside the picture is dropped. */
static void interleave(struct rt_exr_pixels *out, const EXRTile *tile, int side_x, int side_y, const int sources[4])
{
    int64_t left = (int64_t)tile->offset_x * side_x, top = (int64_t)tile->offset_y * side_y;
    for (int64_t y = RT_MAX(top, 0); y < RT_MIN(top + tile->height, out->height); y++) {
        for (int64_t x = RT_MAX(left, 0); x < RT_MIN(left + tile->width, out->width); x++) {
            float *pixel = out->rgba + 4 * (y * out->width + x);
            for (int part = 0; part < 4; part++) {
                pixel[part] =
                    sources[part] < 0 ? 1 : ((float *)tile->images[sources[part]])[(y - top) * side_x + x - left];
            }
        }
    }
}

/* Not LoadEXRFromMemory, which reads integer channels as floats and trusts the places of tiles. */
static bool read_pixels(struct rt_exr_pixels *out, EXRHeader *header, const void *data, size_t size,
                        struct rt_error *err)
{
    int sources[4] = {0};
    if (!choose_channels(header, sources, err)) {
        return false;
    }
    EXRImage image = {0};
    const char *message = NULL;
    if (tinyexr.LoadEXRImageFromMemory(&image, header, data, size, &message) != TINYEXR_SUCCESS) {
        return fail_with(err, "cannot read the EXR pixels", message);
    }
    *out = (struct rt_exr_pixels){image.width, image.height,
                                  rt_alloc((size_t)image.width * image.height, 4 * sizeof(float))};
    if (image.images) {
        EXRTile whole = {.width = image.width, .height = image.height, .images = image.images};
        interleave(out, &whole, image.width, image.height, sources);
    }
    for (int index = 0; index < image.num_tiles; index++) {
        interleave(out, &image.tiles[index], header->tile_size_x, header->tile_size_y, sources);
    }
    tinyexr.FreeEXRImage(&image);
    return true;
}

bool exr_decode_here(struct rt_exr_pixels *out, const void *data, size_t size, size_t pixels_max, struct rt_error *err)
{
    EXRHeader header = {0};
    return load_library(err) && read_header(&header, data, size, err) && check_claims(&header, size, pixels_max, err) &&
           read_pixels(out, &header, data, size, err);
}

bool rt_exr_encode(const struct rt_exr_plane *planes, uint32_t plane_count, uint32_t width, uint32_t height,
                   struct rt_buffer *out, struct rt_error *err)
{
    assert(plane_count <= RT_EXR_PLANES_MAX);
    if (!load_library(err)) {
        return false;
    }
    EXRChannelInfo channels[RT_EXR_PLANES_MAX] = {0};
    int types[RT_EXR_PLANES_MAX];
    unsigned char *images[RT_EXR_PLANES_MAX];
    for (uint32_t index = 0; index < plane_count; index++) {
        snprintf(channels[index].name, sizeof channels[index].name, "%s", planes[index].name);
        types[index] = TINYEXR_PIXELTYPE_FLOAT;
        images[index] = (unsigned char *)planes[index].values;
    }
    EXRHeader header = {
        .channels = channels,
        .num_channels = (int)plane_count,
        .pixel_types = types,
        .requested_pixel_types = types,
        .compression_type = TINYEXR_COMPRESSIONTYPE_ZIP,
    };
    EXRImage image = {.images = images, .width = (int)width, .height = (int)height, .num_channels = (int)plane_count};
    unsigned char *file = NULL;
    const char *message = NULL;
    size_t size = tinyexr.SaveEXRImageToMemory(&image, &header, &file, &message);
    if (!size) {
        return fail_with(err, "cannot encode the EXR file", message);
    }
    rt_buffer_append(out, file, size);
    free(file);
    return true;
}
