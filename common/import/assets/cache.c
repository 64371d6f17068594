#include "common/import/assets/cache.h"

#include "common/base/memory.h"

#include <libdeflate.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* Smaller meshes cost less to build again than to look up. */
enum { SHARED_TRIANGLES_MIN = 32 };

static struct rt_asset *find(struct rt_asset_cache *cache, const void *key, size_t size, bool *is_first_use)
{
    struct rt_asset_generation *current = &cache->current;
    uint32_t *index = rt_map_entry(&current->indices, key, size);
    *is_first_use = *index == RT_NONE;
    if (*is_first_use) {
        current->assets = rt_grow(current->assets, &current->capacity, current->count + 1, sizeof *current->assets);
        *index = (uint32_t)current->count++;
        current->assets[*index] = (struct rt_asset){0};
        uint32_t before = rt_map_find(&cache->previous.indices, key, size);
        if (before != RT_NONE) {
            current->assets[*index] = cache->previous.assets[before];
            cache->previous.assets[before] = (struct rt_asset){0};
        }
    }
    return &current->assets[*index];
}

struct rt_asset *rt_asset_cache_find(struct rt_asset_cache *cache, const char *path, uint32_t variant)
{
    struct stat status = {0};
    stat(path, &status); /* If this fails, so will reading the file, and the place stays empty. */
    uint64_t key[] = {variant,        status.st_dev,         status.st_ino,
                      status.st_size, status.st_ctim.tv_sec, status.st_ctim.tv_nsec};
    bool is_first_use;
    return find(cache, key, sizeof key, &is_first_use);
}

struct rt_asset *rt_asset_cache_find_bytes(struct rt_asset_cache *cache, const void *data, size_t size)
{
    uint64_t key[] = {size, libdeflate_crc32(0, data, size), libdeflate_adler32(1, data, size)};
    bool is_first_use;
    return find(cache, key, sizeof key, &is_first_use);
}

static bool same_items(const void *a, const void *b, size_t count, size_t item_bytes)
{
    return a == b || (a && b && memcmp(a, b, count * item_bytes) == 0);
}

static bool same_content(const struct rt_mesh *a, const struct rt_mesh *b)
{
    for (size_t index = 0; index < RT_VERTEX_ARRAY_COUNT; index++) {
        if (!same_items(*rt_mesh_array(a, index), *rt_mesh_array(b, index), a->vertex_count,
                        RT_VERTEX_ARRAYS[index].item_bytes)) {
            return false;
        }
    }
    return same_items(a->triangles, b->triangles, a->triangle_count, sizeof *a->triangles);
}

/* Takes the mesh, and returns a reference to it or to its equal. */
static struct rt_mesh *share(struct rt_asset_cache *cache, struct rt_mesh *mesh)
{
    struct {
        uint32_t vertex_count, triangle_count;
        struct rt_vec3 first, last;
    } key = {mesh->vertex_count, mesh->triangle_count, mesh->positions[0], mesh->positions[mesh->vertex_count - 1]};
    bool is_first_use;
    struct rt_asset *asset = find(cache, &key, sizeof key, &is_first_use);
    if (!is_first_use) {
        return mesh;
    }
    bool is_known = asset->mesh && same_content(asset->mesh, mesh);
    rt_mesh_drop(is_known ? mesh : asset->mesh);
    asset->mesh = is_known ? asset->mesh : mesh;
    return rt_mesh_hold(asset->mesh);
}

static void generation_release(struct rt_asset_generation *generation)
{
    for (size_t index = 0; index < generation->count; index++) {
        struct rt_asset *asset = &generation->assets[index];
        rt_mesh_drop(asset->mesh);
        rt_image_drop(asset->image);
        if (asset->model) {
            rt_scene_release(asset->model);
            free(asset->model);
        }
    }
    free(generation->assets);
    rt_map_release(&generation->indices);
    *generation = (struct rt_asset_generation){0};
}

void rt_asset_cache_end_scene(struct rt_asset_cache *cache, struct rt_scene *scene)
{
    for (uint32_t index = 0; index < scene->mesh_count; index++) {
        if (scene->meshes[index]->triangle_count >= SHARED_TRIANGLES_MIN) {
            scene->meshes[index] = share(cache, scene->meshes[index]);
        }
    }
    generation_release(&cache->previous);
    cache->previous = cache->current;
    cache->current = (struct rt_asset_generation){0};
}

void rt_asset_cache_release(struct rt_asset_cache *cache)
{
    generation_release(&cache->current);
    generation_release(&cache->previous);
}
