#include "common/scene/stored_assets.h"

#include "common/base/memory.h"
#include "common/scene/validate.h"

#include <string.h>

static void take(struct rt_bytes *bytes, void *out, size_t size)
{
    memcpy(out, bytes->data, size);
    bytes->data += size;
    bytes->size -= size;
}

static void *take_array(struct rt_bytes *bytes, size_t count, size_t item_bytes)
{
    /* Vector alignment would waste much on a scene of many tiny meshes. */
    void *items = count * item_bytes < 4096 ? rt_alloc(count, item_bytes) : rt_alloc_bulk(count, item_bytes);
    take(bytes, items, count * item_bytes);
    return items;
}

static bool require_bytes(const struct rt_bytes *bytes, uint64_t size, struct rt_error *err)
{
    return size <= bytes->size || rt_fail(err, RT_PROTOCOL, "a mesh or image is cut short");
}

static bool has_array(struct rt_mesh_header header, size_t index)
{
    return index == 0 || header.arrays >> (index - 1) & 1;
}

static uint64_t mesh_array_bytes(struct rt_mesh_header header)
{
    uint64_t vertex_bytes = 0;
    for (size_t index = 0; index < RT_VERTEX_ARRAY_COUNT; index++) {
        vertex_bytes += has_array(header, index) ? RT_VERTEX_ARRAYS[index].item_bytes : 0;
    }
    return header.vertex_count * vertex_bytes + (uint64_t)header.triangle_count * sizeof(uint32_t[3]);
}

struct rt_mesh *rt_mesh_take(struct rt_bytes *bytes, struct rt_error *err)
{
    struct rt_mesh_header header;
    if (!require_bytes(bytes, sizeof header, err)) {
        return NULL;
    }
    take(bytes, &header, sizeof header);
    if (header.arrays >> (RT_VERTEX_ARRAY_COUNT - 1)) {
        rt_fail(err, RT_PROTOCOL, "a mesh holds arrays that this release does not know");
        return NULL;
    }
    if (!require_bytes(bytes, mesh_array_bytes(header), err)) {
        return NULL;
    }
    struct rt_mesh *mesh = rt_mesh_new();
    size_t count = mesh->vertex_count = header.vertex_count;
    mesh->triangle_count = header.triangle_count;
    for (size_t index = 0; index < RT_VERTEX_ARRAY_COUNT; index++) {
        if (has_array(header, index)) {
            *rt_mesh_array(mesh, index) = take_array(bytes, count, RT_VERTEX_ARRAYS[index].item_bytes);
        }
    }
    mesh->triangles = take_array(bytes, mesh->triangle_count, sizeof *mesh->triangles);
    if (!rt_mesh_validate(mesh, err)) {
        rt_mesh_drop(mesh);
        return NULL;
    }
    return mesh;
}

struct rt_image *rt_image_take(struct rt_bytes *bytes, struct rt_error *err)
{
    struct rt_image_header header;
    if (!require_bytes(bytes, sizeof header, err)) {
        return NULL;
    }
    take(bytes, &header, sizeof header);
    if (header.format > RT_TEXELS_RGBA_FLOAT) {
        rt_fail(err, RT_PROTOCOL, "an image has a texel format that this release does not know");
        return NULL;
    }
    struct rt_image *image = rt_image_new();
    image->width = header.width;
    image->height = header.height;
    image->format = header.format;
    /* The first check keeps the second's product from wrapping round. */
    if (require_bytes(bytes, (uint64_t)header.width * header.height, err) &&
        require_bytes(bytes, rt_image_bytes(image), err)) {
        image->texels = take_array(bytes, rt_image_bytes(image), 1);
    }
    if (!image->texels || !rt_image_validate(image, err)) {
        rt_image_drop(image);
        return NULL;
    }
    return image;
}
