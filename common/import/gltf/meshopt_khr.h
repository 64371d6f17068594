/* common/import/gltf/meshopt_khr.h: what KHR_meshopt_compression adds to the EXT form, and Debian 12's
 * libmeshoptimizer lacks. It follows that extension's appendices. Strides are multiples of 4, up to 256. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The first byte of such a stream of attributes. */
enum { MESHOPT_VERSION_1 = 0xa1 };

/* False if the stream is damaged. */
bool meshopt_decode_version_1(uint8_t *out, size_t count, size_t stride, const uint8_t *stream, size_t size);
/* From YCoCg and alpha to RGBA, in bytes for a stride of 4 and in shorts for one of 8. */
void meshopt_filter_colors(uint8_t *items, size_t count, size_t stride);
