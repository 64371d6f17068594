/* Meshes and images as bytes. */
#include "proto/bundle/format.h"

#include "common/base/memory.h"
#include "common/scene/parking.h"
#include "proto/bundle/packed_image.h"

#include <stdlib.h>

enum { PACKED_IMAGE_BYTES_MIN = 16 << 10 };

static size_t mesh_raw_size(const void *asset)
{
    return sizeof(struct rt_mesh_header) + rt_mesh_bytes(asset);
}

static void mesh_encode(const void *asset, struct rt_pool *pool, struct rt_buffer *out)
{
    (void)pool;
    rt_mesh_feed(asset, rt_buffer_feed(out));
}

static void *mesh_decode(struct rt_bytes *bytes, struct rt_pool *pool, struct rt_error *err)
{
    (void)pool;
    return rt_mesh_take(bytes, err);
}

static void mesh_hold(void *asset)
{
    rt_mesh_hold(asset);
}

static void mesh_drop(void *asset)
{
    rt_mesh_drop(asset);
}

static bool mesh_is_shared(const void *asset)
{
    return ((const struct rt_mesh *)asset)->reference_count > 1;
}

const struct asset_kind MESH_ASSETS = {mesh_raw_size, mesh_encode, mesh_decode, mesh_hold, mesh_drop, mesh_is_shared};

static size_t image_raw_size(const void *asset)
{
    return sizeof(struct rt_image_header) + rt_image_bytes(asset);
}

static void image_encode(const void *asset, struct rt_pool *pool, struct rt_buffer *out)
{
    if (rt_image_bytes(asset) < PACKED_IMAGE_BYTES_MIN) {
        rt_image_feed(asset, rt_buffer_feed(out));
    } else {
        packed_image_encode(asset, pool, out);
    }
    rt_image_rest(asset);
}

static void *image_decode(struct rt_bytes *bytes, struct rt_pool *pool, struct rt_error *err)
{
    return packed_image_is_next(bytes) ? packed_image_take(bytes, pool, err) : rt_image_take(bytes, err);
}

static void image_hold(void *asset)
{
    rt_image_hold(asset);
}

static void image_drop(void *asset)
{
    rt_image_drop(asset);
}

static bool image_is_shared(const void *asset)
{
    return ((const struct rt_image *)asset)->reference_count > 1;
}

const struct asset_kind IMAGE_ASSETS = {image_raw_size, image_encode, image_decode,
                                        image_hold,     image_drop,   image_is_shared};

void asset_group_add(struct asset_group *group, void *asset)
{
    group->assets = rt_grow(group->assets, &group->capacity, group->count + 1, sizeof *group->assets);
    group->assets[group->count++] = asset;
}

void asset_group_free(struct asset_group *group)
{
    for (size_t index = 0; index < group->count; index++) {
        group->kind->drop(group->assets[index]);
    }
    free(group->assets);
    free(group);
}
