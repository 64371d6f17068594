/* The image formats that we parse ourselves, and TIFF, whose samples we lay out. */
#include "common/codecs/decode.h"
#include "common/codecs/decoding.h"
#include "common/scene/validate.h"
#include "tests/fuzz/fuzz.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

/* A tiny TIFF file may rightly claim gigabytes. */
enum { TIFF_PIXELS_MAX = 1 << 14 };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct rt_error err = {0};
    if (rt_is_netpbm(data, size) || (size >= 2 && memcmp(data, "#?", 2) == 0)) {
        struct rt_image *image = rt_image_decode(data, size, &err);
        assert(image ? rt_image_validate(image, &err) : err.code && err.message[0]);
        rt_image_drop(image);
    } else {
        struct rt_decoding decoding = rt_decoding_of(data, size, TIFF_PIXELS_MAX, &err);
        bool ok = rt_decode_in_module(&decoding, "tiff");
        assert(ok ? decoding.texels != NULL : err.code == RT_INVALID || err.code == RT_LIMIT);
        free(decoding.texels);
    }
    return 0;
}
