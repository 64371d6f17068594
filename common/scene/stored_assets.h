/* common/scene/stored_assets.h: meshes and images from the bytes that rt_mesh_feed and rt_image_feed give.
 *
 * mesh   its header, then positions, the other vertex arrays that the header names, and triangles
 * image  its header, then texels */
#pragma once

#include "common/base/buffer.h"
#include "common/scene/assets.h"

struct rt_mesh_header {
    uint32_t vertex_count, triangle_count;
    uint32_t arrays; /* bit n for RT_VERTEX_ARRAYS[n + 1] */
};

struct rt_image_header {
    uint32_t width, height, format;
};

/* Each takes one validated asset off the front of the bytes, or returns NULL. */
struct rt_mesh *rt_mesh_take(struct rt_bytes *bytes, struct rt_error *err);
struct rt_image *rt_image_take(struct rt_bytes *bytes, struct rt_error *err);
