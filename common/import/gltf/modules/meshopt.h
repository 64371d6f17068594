/* common/import/gltf/modules/meshopt.h: the table of the module that holds libmeshoptimizer's decoders.
 *
 * They trust their counts and strides, but not their bytes. Each returns 0 if the bytes were sound. */
#pragma once

#include <stddef.h>

enum meshopt_mode { MESHOPT_ATTRIBUTES, MESHOPT_TRIANGLES, MESHOPT_INDICES, MESHOPT_MODE_COUNT };
enum meshopt_filter { MESHOPT_NONE, MESHOPT_OCTAHEDRAL, MESHOPT_QUATERNION, MESHOPT_EXPONENTIAL, MESHOPT_COLOR };

struct meshopt_module {
    int (*decode[MESHOPT_MODE_COUNT])(void *out, size_t count, size_t stride, const unsigned char *bytes, size_t size);
    void (*filter[MESHOPT_COLOR])(void *items, size_t count, size_t stride);
};
