/* The image formats that we parse ourselves. The others' libraries are fuzzed by their makers. */
#include "common/codecs/decode.h"
#include "common/scene/validate.h"
#include "tests/fuzz/fuzz.h"

#include <assert.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size < 2 || (memcmp(data, "#?", 2) != 0 && (data[0] != 'P' || !memchr("1234567fF", data[1], 9)))) {
        return 0;
    }
    struct rt_error err = {0};
    struct rt_image *image = rt_image_decode(data, size, &err);
    assert(image ? rt_image_validate(image, &err) : err.code && err.message[0]);
    rt_image_drop(image);
    return 0;
}
