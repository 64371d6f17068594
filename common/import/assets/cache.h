/* common/import/assets/cache.h: the assets of the scene being read and of the one before. A zeroed cache is empty.
 *
 * The frames of an animation thus read each file once, and hold the same meshes, whose BVHs the renderer keeps. */
#pragma once

#include "common/base/map.h"
#include "common/scene/scene.h"

/* What a file was read as. The cache owns whichever member is set. */
struct rt_asset {
    struct rt_mesh *mesh;
    struct rt_image *image;
    struct rt_scene *model;
};

struct rt_asset_generation {
    struct rt_map indices;
    struct rt_asset *assets;
    size_t count, capacity;
};

struct rt_asset_cache {
    struct rt_asset_generation current, previous;
    atomic_size_t decoded_bytes; /* of all images so far */
};

/* The place for the file as it is now, read in the given way; zeroed if it has not been. Lasts until the next call. */
struct rt_asset *rt_asset_cache_find(struct rt_asset_cache *cache, const char *path, uint32_t variant);
/* The same for a file that lies inside another. */
struct rt_asset *rt_asset_cache_find_bytes(struct rt_asset_cache *cache, const void *data, size_t size);
/* Swaps the scene's meshes for equal ones of the scene before, and forgets what this scene did not use. */
void rt_asset_cache_end_scene(struct rt_asset_cache *cache, struct rt_scene *scene);
void rt_asset_cache_release(struct rt_asset_cache *cache);
