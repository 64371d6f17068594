#include "common/codecs/decode.h"

#include "common/base/file.h"
#include "common/base/map.h"
#include "common/base/memory.h"
#include "common/codecs/exr.h"
#include "common/import/limits.h"
#include "common/scene/limits.h"

#include <endian.h>
#include <float.h>
#include <pthread.h>
#include <stb_image.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static struct rt_image *image_of(void *texels, uint32_t width, uint32_t height, enum rt_texel_format format)
{
    struct rt_image *image = rt_image_new();
    image->width = width;
    image->height = height;
    image->format = format;
    image->texels = texels;
    return image;
}

/* Captured skies hold the odd NaN or negative texel, and an infinite sun where half floats ran out. */
static float usable_radiance(float value)
{
    enum { HALF_FLOAT_MAX = 65504 };
    return value > FLT_MAX ? HALF_FLOAT_MAX : value > 0 ? value : 0;
}

static struct rt_image *decode_exr(const void *data, size_t size, struct rt_error *err)
{
    struct rt_exr_pixels pixels;
    if (!rt_exr_decode(&pixels, data, size, RT_TEXTURE_PIXELS_MAX, err)) {
        return NULL;
    }
    size_t count = (size_t)pixels.width * pixels.height;
    for (size_t pixel = 0; pixel < count; pixel++) {
        for (int channel = 0; channel < 3; channel++) {
            pixels.rgba[3 * pixel + channel] = usable_radiance(pixels.rgba[4 * pixel + channel]);
        }
    }
    return image_of(rt_realloc(pixels.rgba, count, 3 * sizeof(float)), pixels.width, pixels.height,
                    RT_TEXELS_RGB_FLOAT);
}

/* stb takes a cut-off BMP, TGA, PPM or HDR for whole and leaves texels unset, so we watch what it asks for. */
struct feed {
    const char *data;
    size_t size, position;
    const char *lookahead; /* stb's own buffer, which it fills first, and further than it needs */
    bool is_hdr, has_run_out;
};

static int on_read(void *context, char *out, int wanted)
{
    struct feed *feed = context;
    size_t left = feed->size - feed->position, count = RT_MIN((size_t)wanted, left);
    memcpy(out, feed->data + feed->position, count);
    memset(out + count, 0, (size_t)wanted - count);
    feed->position += count;
    if (!feed->lookahead) {
        /* It tells formats apart by this first fill, even where the file is shorter. */
        feed->lookahead = out;
        return wanted;
    }
    feed->has_run_out = feed->has_run_out || (out == feed->lookahead ? count == 0 : count < (size_t)wanted);
    if (feed->is_hdr && feed->has_run_out) {
        /* At the end it would read runs of length 0 for ever. */
        memset(out, 1, (size_t)wanted);
        return wanted;
    }
    return (int)count;
}

static void on_skip(void *context, int count)
{
    struct feed *feed = context;
    feed->position += RT_MIN((size_t)count, feed->size - feed->position);
}

static int on_end_test(void *context)
{
    const struct feed *feed = context;
    return feed->position == feed->size;
}

static bool read_size(const uint8_t *data, int size, int *width, int *height)
{
    /* stb will not even tell the size of a PNG that is too large for it. */
    static const char PNG_START[] = "\x89PNG\r\n\x1a\n\0\0\0\rIHDR";
    uint32_t sides[2];
    if ((size_t)size < sizeof PNG_START + sizeof sides || memcmp(data, PNG_START, sizeof PNG_START - 1) != 0) {
        return stbi_info_from_memory(data, size, width, height, NULL);
    }
    memcpy(sides, data + sizeof PNG_START - 1, sizeof sides);
    *width = (int)be32toh(sides[0]);
    *height = (int)be32toh(sides[1]);
    return true;
}

static struct rt_image *decode_with_stb(const void *data, int size, struct rt_error *err)
{
    int width, height, channel_count;
    if (!read_size(data, size, &width, &height) || width == 0 || height == 0) {
        rt_fail(err, RT_INVALID, "is not a readable PNG, JPEG, BMP, TGA, GIF, PPM, HDR or EXR image");
        return NULL;
    }
    if (llabs((long long)width * height) > RT_TEXTURE_PIXELS_MAX) {
        rt_fail(err, RT_LIMIT, "%dx%d is over the limit of %d texture pixels", width, height, RT_TEXTURE_PIXELS_MAX);
        return NULL;
    }
    bool is_float = stbi_is_hdr_from_memory(data, size);
    static const stbi_io_callbacks CALLBACKS = {on_read, on_skip, on_end_test};
    struct feed feed = {.data = data, .size = (size_t)size, .is_hdr = is_float};
    void *texels = is_float ? (void *)stbi_loadf_from_callbacks(&CALLBACKS, &feed, &width, &height, &channel_count, 3)
                            : (void *)stbi_load_from_callbacks(&CALLBACKS, &feed, &width, &height, &channel_count, 4);
    if (feed.has_run_out) {
        free(texels);
        rt_fail(err, RT_INVALID, "the image is cut off");
        return NULL;
    }
    if (!texels) {
        const char *reason = stbi_failure_reason();
        rt_fail(err, RT_INVALID, "the image is damaged or of an unusual kind (%s)", reason ? reason : "unknown");
        return NULL;
    }
    return image_of(texels, width, height, is_float ? RT_TEXELS_RGB_FLOAT : RT_TEXELS_RGBA8);
}

struct rt_image *rt_image_decode(const void *data, size_t size, struct rt_error *err)
{
    if (size > RT_IMAGE_FILE_BYTES_MAX) {
        rt_fail(err, RT_LIMIT, "%zu bytes is over the image size limit of %zu", size, RT_IMAGE_FILE_BYTES_MAX);
        return NULL;
    }
    return rt_exr_matches(data, size) ? decode_exr(data, size, err) : decode_with_stb(data, (int)size, err);
}

static struct rt_map loaded_files; /* by device and inode */
static pthread_mutex_t loaded_files_mutex = PTHREAD_MUTEX_INITIALIZER;

static bool look_up_loaded(const char *path, bool adds)
{
    struct stat status;
    pthread_mutex_lock(&loaded_files_mutex);
    bool found = (adds || loaded_files.count) && stat(path, &status) == 0;
    if (found) {
        uint64_t key[] = {status.st_dev, status.st_ino};
        if (adds) {
            *rt_map_entry(&loaded_files, key, sizeof key) = 0;
        }
        found = rt_map_find(&loaded_files, key, sizeof key) == 0;
    }
    pthread_mutex_unlock(&loaded_files_mutex);
    return found;
}

bool rt_image_was_loaded(const char *path)
{
    return look_up_loaded(path, false);
}

struct rt_image *rt_image_load(const char *path, struct rt_error *err)
{
    struct rt_buffer file = {0};
    struct rt_image *image = NULL;
    if (rt_read_file(&file, path, RT_IMAGE_FILE_BYTES_MAX, err)) {
        look_up_loaded(path, true);
        image = rt_image_decode(file.data, file.size, err);
        if (!image) {
            rt_wrap(err, "%s", path);
        }
    }
    rt_buffer_release(&file);
    return image;
}
