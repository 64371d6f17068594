#include "common/import/gltf/modules/base64.h"

#include "common/base/memory.h"

#include <openssl/evp.h>

enum { PIECE_BYTES = 1 << 20 };

static bool decode(const char *text, size_t length, uint8_t *out, size_t *size)
{
    EVP_ENCODE_CTX *context = EVP_ENCODE_CTX_new();
    if (!context) {
        return false;
    }
    EVP_DecodeInit(context);
    *size = 0;
    int made = 0;
    bool ok = true;
    for (size_t at = 0; ok && at < length; at += PIECE_BYTES) {
        ok = EVP_DecodeUpdate(context, out + *size, &made, (const uint8_t *)text + at,
                              (int)RT_MIN(length - at, PIECE_BYTES)) >= 0;
        *size += made;
    }
    ok = ok && EVP_DecodeFinal(context, out + *size, &made) >= 0;
    *size += made;
    EVP_ENCODE_CTX_free(context);
    return ok;
}

const struct base64_module rt_module = {decode};
