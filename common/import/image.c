#include "common/import/image.h"

#include "common/base/file.h"
#include "common/base/memory.h"
#include "common/image/exr.h"
#include "common/import/limits.h"
#include "common/scene/limits.h"

#include <float.h>
#include <stb_image.h>
#include <stdlib.h>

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

static struct rt_image *decode_with_stb(const void *data, int size, struct rt_error *err)
{
    int width, height, channel_count;
    if (!stbi_info_from_memory(data, size, &width, &height, &channel_count) || width == 0 || height == 0) {
        rt_fail(err, RT_INVALID, "is not a readable PNG, JPEG, BMP, TGA, GIF, PPM, HDR or EXR image");
        return NULL;
    }
    if (llabs((long long)width * height) > RT_TEXTURE_PIXELS_MAX) {
        rt_fail(err, RT_LIMIT, "%dx%d is over the limit of %d texture pixels", width, height, RT_TEXTURE_PIXELS_MAX);
        return NULL;
    }
    bool is_float = stbi_is_hdr_from_memory(data, size);
    void *texels = is_float ? (void *)stbi_loadf_from_memory(data, size, &width, &height, &channel_count, 3)
                            : (void *)stbi_load_from_memory(data, size, &width, &height, &channel_count, 4);
    if (!texels) {
        const char *reason = stbi_failure_reason();
        rt_fail(err, RT_INVALID, "the image is damaged or cut off (%s)", reason ? reason : "no reason given");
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

struct rt_image *rt_image_load(const char *path, struct rt_error *err)
{
    struct rt_buffer file = {0};
    struct rt_image *image = NULL;
    if (rt_read_file(&file, path, RT_IMAGE_FILE_BYTES_MAX, err)) {
        image = rt_image_decode(file.data, file.size, err);
        if (!image) {
            rt_wrap(err, "%s", path);
        }
    }
    rt_buffer_release(&file);
    return image;
}
