#include "common/base/memory.h"
#include "common/codecs/decoding.h"

#include <stb_image.h>
#include <stdlib.h>
#include <string.h>

/* GIF's longest code stands for 4,096 pixels. */
enum { PIXELS_PER_BYTE_MAX = 4096 };

/* stb takes a cut-off file for whole and leaves texels unset, so we watch what it asks for. */
struct feed {
    const char *data;
    size_t size, position;
    const char *lookahead; /* stb's own buffer, which it fills first, and further than it needs */
    bool has_run_out;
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

static bool is_run_length_bmp(const struct rt_decoding *decoding)
{
    enum { INFO_SIZE_OFFSET = 14, INFO_BYTES_MIN = 40, COMPRESSION_OFFSET = 30, RUNS_OF_8_BITS = 1, RUNS_OF_4_BITS };
    const uint8_t *data = decoding->data;
    return decoding->size > COMPRESSION_OFFSET && memcmp(data, "BM", 2) == 0 &&
           data[INFO_SIZE_OFFSET] >= INFO_BYTES_MIN &&
           (data[COMPRESSION_OFFSET] == RUNS_OF_8_BITS || data[COMPRESSION_OFFSET] == RUNS_OF_4_BITS);
}

bool rt_decode_with_stb(struct rt_decoding *decoding)
{
    static const stbi_io_callbacks CALLBACKS = {on_read, on_skip, on_end_test};
    if (is_run_length_bmp(decoding)) {
        return rt_fail(decoding->err, RT_INVALID, "a BMP with RLE compression cannot be read; save it as a PNG");
    }
    int width, height;
    if (!stbi_info_from_memory(decoding->data, (int)decoding->size, &width, &height, NULL)) {
        return rt_fail(decoding->err, RT_INVALID,
                       "is not a readable PNG, JPEG, WebP, TIFF, BMP, TGA, GIF, PPM, PFM, HDR or EXR image");
    }
    /* A BMP that runs from the top has a negative height. */
    if (!decoding->allocate(decoding, llabs(width), llabs(height), RT_RGBA_BYTES, PIXELS_PER_BYTE_MAX)) {
        return false;
    }
    free(decoding->texels);
    struct feed feed = {.data = (const char *)decoding->data, .size = decoding->size};
    decoding->texels = stbi_load_from_callbacks(&CALLBACKS, &feed, &width, &height, &(int){0}, 4);
    if (feed.has_run_out) {
        return rt_fail(decoding->err, RT_INVALID, RT_IMAGE_CUT_OFF);
    }
    if (!decoding->texels || (uint32_t)width != decoding->width || (uint32_t)height != decoding->height) {
        const char *reason = stbi_failure_reason();
        return rt_fail(decoding->err, RT_INVALID, "the image is damaged or of an unusual kind (%s)",
                       reason ? reason : "unknown");
    }
    return true;
}
