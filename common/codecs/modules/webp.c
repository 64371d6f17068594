/* WebP, through libwebp. */
#include "common/codecs/decoder.h"

#include <webp/decode.h>

static bool check(const struct rt_decoding *decoding, VP8StatusCode status)
{
    if (status == VP8_STATUS_NOT_ENOUGH_DATA) {
        return rt_fail(decoding->err, RT_INVALID, RT_IMAGE_CUT_OFF);
    }
    if (status == VP8_STATUS_OUT_OF_MEMORY) {
        return rt_fail(decoding->err, RT_NO_MEMORY, "there is not enough memory for the WebP image");
    }
    return status == VP8_STATUS_OK || rt_fail(decoding->err, RT_INVALID, "the WebP image is damaged");
}

static bool decode(struct rt_decoding *decoding)
{
    WebPDecoderConfig config;
    if (!WebPInitDecoderConfig(&config)) {
        return rt_fail(decoding->err, RT_IO, "libwebp is not the version that rtfarm was built with");
    }
    if (!check(decoding, WebPGetFeatures(decoding->data, decoding->size, &config.input))) {
        return false;
    }
    if (config.input.has_animation) {
        return rt_fail(decoding->err, RT_INVALID, "the WebP image is an animation: save one frame of it");
    }
    if (!decoding->allocate(decoding, config.input.width, config.input.height, RT_RGBA_BYTES, 0)) {
        return false;
    }
    config.output.colorspace = MODE_RGBA;
    config.output.is_external_memory = true;
    config.output.u.RGBA =
        (WebPRGBABuffer){decoding->texels, 4 * config.input.width, 4 * (size_t)decoding->width * decoding->height};
    return check(decoding, WebPDecode(decoding->data, decoding->size, &config));
}

const struct rt_decoder_module rt_module = {decode};
