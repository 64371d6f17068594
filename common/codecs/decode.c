#include "common/codecs/decode.h"

#include "common/base/file.h"
#include "common/base/memory.h"
#include "common/codecs/decoding.h"

#include <float.h>
#include <stdlib.h>
#include <string.h>

#define IMAGE_FILE_BYTES_MAX ((size_t)2000 * 1000 * 1000)

static bool holds_at(const struct rt_decoding *decoding, size_t offset, const char *mark, size_t size)
{
    return decoding->size >= offset + size && memcmp(decoding->data + offset, mark, size) == 0;
}

static bool decode_by_content(struct rt_decoding *decoding)
{
    static const struct {
        size_t offset;
        const char *mark;
        size_t size;
        const char *module_name;
    } MODULES[] = {
        {0, "\x89PNG", 4, "png"}, {0, "\xff\xd8", 2, "jpeg"}, {8, "WEBP", 4, "webp"},  {0, "v/1\x01", 4, "exr"},
        {0, "II*\0", 4, "tiff"},  {0, "MM\0*", 4, "tiff"},    {0, "II+\0", 4, "tiff"}, {0, "MM\0+", 4, "tiff"},
    };
    for (size_t index = 0; index < RT_COUNT_OF(MODULES); index++) {
        if (holds_at(decoding, MODULES[index].offset, MODULES[index].mark, MODULES[index].size)) {
            return rt_decode_in_module(decoding, MODULES[index].module_name);
        }
    }
    if (holds_at(decoding, 0, "#?", 2)) {
        return rt_decode_radiance(decoding);
    }
    return rt_is_netpbm(decoding->data, decoding->size) ? rt_decode_netpbm(decoding) : rt_decode_with_stb(decoding);
}

static size_t pixel_count(const struct rt_decoding *decoding)
{
    return (size_t)decoding->width * decoding->height;
}

static bool lay_on_canvas(struct rt_decoding *decoding)
{
    struct rt_decoding part = *decoding;
    if (!decoding->allocate(decoding, part.canvas_width, part.canvas_height, RT_RGBA_FLOATS, 0)) {
        return false;
    }
    const float empty[4] = {0, 0, 0, part.has_alpha ? 0 : 1};
    float(*to)[4] = decoding->texels, (*from)[4] = part.texels;
    for (int64_t y = -part.top; y < decoding->height - part.top; y++) {
        for (int64_t x = -part.left; x < decoding->width - part.left; x++) {
            bool is_stored = x >= 0 && x < part.width && y >= 0 && y < part.height;
            memcpy(*to++, is_stored ? from[y * part.width + x] : empty, sizeof empty);
        }
    }
    free(part.texels);
    return true;
}

/* Captured skies hold the odd NaN or negative texel, and an infinite sun where half floats ran out. */
static float usable_radiance(float value)
{
    enum { HALF_FLOAT_MAX = 65504 };
    return value > FLT_MAX ? HALF_FLOAT_MAX : value > 0 ? value : 0;
}

static void convert_primaries(float *color, const double (*matrix)[3])
{
    double stored[3];
    for (int part = 0; part < 3; part++) {
        stored[part] = isfinite(color[part]) ? color[part] : usable_radiance(color[part]);
    }
    for (int part = 0; part < 3; part++) {
        color[part] = (float)(matrix[part][0] * stored[0] + matrix[part][1] * stored[1] + matrix[part][2] * stored[2]);
    }
}

/* Returns whether any texel is less than opaque. */
static bool settle_floats(const struct rt_decoding *decoding)
{
    size_t stride = decoding->layout == RT_RGB_FLOATS ? 3 : 4;
    bool has_alpha = false;
    for (float *texel = decoding->texels, *end = texel + stride * pixel_count(decoding); texel < end; texel += stride) {
        if (decoding->has_primaries) {
            convert_primaries(texel, decoding->srgb_from_stored);
        }
        float alpha = 1;
        if (stride == 4) {
            alpha = texel[3] = texel[3] < 1 ? RT_MAX(texel[3], 0) : 1;
            has_alpha |= alpha < 1;
        }
        bool divides = decoding->is_premultiplied && alpha > 0 && alpha < 1;
        for (int part = 0; part < 3; part++) {
            texel[part] = usable_radiance(divides ? texel[part] / alpha : texel[part]);
        }
    }
    return has_alpha;
}

static void drop_alpha(struct rt_decoding *decoding)
{
    float *values = decoding->texels;
    for (size_t pixel = 0; pixel < pixel_count(decoding); pixel++) {
        memmove(values + 3 * pixel, values + 4 * pixel, 3 * sizeof(float));
    }
    decoding->texels = rt_realloc(values, pixel_count(decoding), 3 * sizeof(float));
    decoding->layout = RT_RGB_FLOATS;
}

static uint32_t straight(uint32_t value, uint32_t alpha, uint32_t white)
{
    return alpha ? RT_MIN((value * white + alpha / 2) / alpha, white) : value;
}

static void straighten_integers(const struct rt_decoding *decoding)
{
    uint8_t(*bytes)[4] = decoding->texels;
    uint16_t(*shorts)[4] = decoding->texels;
    for (size_t pixel = 0; pixel < pixel_count(decoding); pixel++) {
        for (int part = 0; part < 3; part++) {
            if (decoding->layout == RT_RGBA_BYTES) {
                bytes[pixel][part] = (uint8_t)straight(bytes[pixel][part], bytes[pixel][3], UINT8_MAX);
            } else {
                shorts[pixel][part] = (uint16_t)straight(shorts[pixel][part], shorts[pixel][3], UINT16_MAX);
            }
        }
    }
}

struct rt_image *rt_image_decode(const void *data, size_t size, struct rt_error *err)
{
    static const enum rt_texel_format FORMATS[] = {[RT_RGBA_BYTES] = RT_TEXELS_RGBA8,
                                                   [RT_RGBA_SHORTS] = RT_TEXELS_RGBA16,
                                                   [RT_RGB_FLOATS] = RT_TEXELS_RGB_FLOAT,
                                                   [RT_RGBA_FLOATS] = RT_TEXELS_RGBA_FLOAT};
    if (size > IMAGE_FILE_BYTES_MAX) {
        rt_fail(err, RT_LIMIT, "%zu bytes is over the image size limit of %zu", size, IMAGE_FILE_BYTES_MAX);
        return NULL;
    }
    struct rt_decoding decoding = rt_decoding_of(data, size, RT_TEXTURE_PIXELS_MAX, err);
    if (!decode_by_content(&decoding) || (decoding.canvas_width && !lay_on_canvas(&decoding))) {
        free(decoding.texels);
        return NULL;
    }
    if (decoding.layout == RT_RGBA_BYTES || decoding.layout == RT_RGBA_SHORTS) {
        if (decoding.is_premultiplied) {
            straighten_integers(&decoding);
        }
    } else if (!settle_floats(&decoding) && decoding.layout == RT_RGBA_FLOATS) {
        drop_alpha(&decoding);
    }
    struct rt_image *image = rt_image_new();
    image->width = decoding.width;
    image->height = decoding.height;
    image->format = FORMATS[decoding.layout];
    image->texels = decoding.texels;
    return image;
}

struct rt_image *rt_image_load(const char *path, struct rt_error *err)
{
    struct rt_buffer file = {0};
    struct rt_image *image = NULL;
    if (rt_read_file(&file, path, IMAGE_FILE_BYTES_MAX, err)) {
        image = rt_image_decode(file.data, file.size, err);
        if (!image) {
            rt_wrap(err, "%s", path);
        }
    }
    rt_buffer_release(&file);
    return image;
}
