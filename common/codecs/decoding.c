#include "common/codecs/decoding.h"

#include "common/base/memory.h"
#include "common/base/module.h"

/* A claim of fewer pixels costs too little to be worth doubting. */
enum { DOUBTED_PIXELS_MIN = 1 << 22 };

static bool allocate(struct rt_decoding *decoding, uint64_t width, uint64_t height, enum rt_texel_layout layout,
                     uint64_t pixels_per_byte_max)
{
    static const size_t TEXEL_BYTES[] = {
        [RT_RGBA_BYTES] = 4, [RT_RGBA_SHORTS] = 8, [RT_RGB_FLOATS] = 12, [RT_RGBA_FLOATS] = 16};
    if (!width || !height) {
        return rt_fail(decoding->err, RT_INVALID, "the image has no pixels");
    }
    if (width > decoding->pixels_max / height) {
        return rt_fail(decoding->err, RT_LIMIT, "%llux%llu is over the limit of %llu texture pixels",
                       (unsigned long long)width, (unsigned long long)height, (unsigned long long)decoding->pixels_max);
    }
    if (pixels_per_byte_max && width * height > RT_MAX(DOUBTED_PIXELS_MIN, decoding->size * pixels_per_byte_max)) {
        return rt_fail(decoding->err, RT_INVALID, RT_IMAGE_CUT_OFF ": %zu bytes cannot hold %llux%llu pixels",
                       decoding->size, (unsigned long long)width, (unsigned long long)height);
    }
    decoding->width = (uint32_t)width;
    decoding->height = (uint32_t)height;
    decoding->layout = layout;
    decoding->texels = rt_alloc_bulk(width * height, TEXEL_BYTES[layout]);
    return true;
}

struct rt_decoding rt_decoding_of(const void *data, size_t size, uint64_t pixels_max, struct rt_error *err)
{
    return (struct rt_decoding){.data = data, .size = size, .pixels_max = pixels_max, .err = err, .allocate = allocate};
}

bool rt_decode_in_module(struct rt_decoding *decoding, const char *module_name)
{
    const struct rt_decoder_module *module = rt_module_load(module_name, decoding->err);
    return module && module->decode(decoding);
}
