/* common/import/gltf/buffers.h: the bytes behind buffers, views and URIs. Each is read once, at its first use.
 *
 * Bytes last as long as the document. Their data is NULL after a failure. */
#pragma once

#include "common/import/gltf/document.h"

/* Of the view that a number points at. */
struct rt_bytes gltf_view_bytes(struct gltf *gltf, const cJSON *link);
/* The part of a buffer that the owner's buffer, byteOffset and byteLength give. */
struct rt_bytes gltf_buffer_range(struct gltf *gltf, const cJSON *owner);

bool gltf_is_data_uri(const char *uri);
struct rt_bytes gltf_data_uri_bytes(struct gltf *gltf, const cJSON *uri);
/* With its percent escapes undone. It lasts as long as the document. */
const char *gltf_uri_file_name(struct gltf *gltf, const char *uri);

/* meshopt.c: unpacks a view, given its EXT_meshopt_compression or KHR_meshopt_compression. */
struct rt_bytes gltf_meshopt_unpack(struct gltf *gltf, const cJSON *extension);
