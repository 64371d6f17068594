/* common/import/gltf/modules/base64.h: the table of the module that holds OpenSSL's decoder of base64. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct base64_module {
    /* `out` has room for length / 4 * 3 + 3 bytes. False if the text is damaged or cut off. */
    bool (*decode)(const char *text, size_t length, uint8_t *out, size_t *size);
};
