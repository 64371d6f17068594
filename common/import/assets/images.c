#include "common/import/assets/images.h"

#include "common/base/memory.h"
#include "common/codecs/decode.h"
#include "common/import/assets/path.h"
#include "common/import/assets/prune.h"
#include "common/scene/parking.h"

#include <stdlib.h>
#include <string.h>

enum { IMAGE_VARIANT = 0x100, UNPARKED_BYTES_MAX = 64 << 20, PARKED_IMAGE_BYTES_MIN = 256 << 10 };

struct rt_wanted_image {
    struct rt_image_request request; /* owns its texts */
    uint32_t scene_index;
    uint32_t later_tiles_index; /* in the scene, of its second tile's image; the others follow that */
    struct rt_asset_files files;
};

/* One file or one run of bytes, however many requests lead to it. */
struct load {
    const char *path;
    const struct rt_image_request *request;
    struct rt_image *image;
    struct rt_error *failure;
};

struct loader {
    struct rt_scene *scene;
    const struct rt_source *source;
    struct load *loads;
    size_t count, capacity;
    struct rt_map indices; /* of loads, by path or by address and size */
};

static char *copy_text(const char *text)
{
    return text ? rt_strdup(text) : NULL;
}

uint32_t rt_images_want(struct rt_images *images, struct rt_scene *scene, struct rt_image_request request)
{
    char *key = request.name ? rt_format("%s\n%s", request.name, request.second_folder ? request.second_folder : "")
                             : rt_format("%p %zu", request.bytes, request.size);
    uint32_t *index = rt_map_entry(&images->indices, key, strlen(key));
    free(key);
    if (*index == RT_NONE) {
        *index = rt_scene_add_image(scene, NULL);
        request.name = copy_text(request.name);
        request.second_folder = copy_text(request.second_folder);
        request.place = copy_text(request.place);
        images->wanted = rt_grow(images->wanted, &images->capacity, images->count + 1, sizeof *images->wanted);
        images->wanted[images->count++] = (struct rt_wanted_image){.request = request, .scene_index = *index};
    }
    return *index;
}

/* Returns whether reading may go on without the image. */
static bool excuse(const struct rt_source *source, const struct rt_image_request *request, struct rt_error *err)
{
    if (request->place) {
        rt_wrap(err, "%s", request->place);
    }
    if (source->options->allow_missing) {
        rt_warnings_add(source->warnings, "%s; rendered without that texture", err->message);
        return true;
    }
    struct rt_error cause = *err;
    return rt_fail(err, cause.code, "%.900s (--allow-missing renders without it)", cause.message);
}

static struct rt_asset *cached(const struct loader *loader, const struct load *load)
{
    struct rt_asset_cache *cache = loader->source->cache;
    return load->path ? rt_asset_cache_find(cache, load->path, IMAGE_VARIANT)
                      : rt_asset_cache_find_bytes(cache, load->request->bytes, load->request->size);
}

/* The load of one of the image's files, or of its bytes. It is planned at the first call. */
static struct load *load_of(struct loader *loader, const struct rt_wanted_image *wanted, size_t file_index)
{
    const char *path = wanted->request.name ? wanted->files.items[file_index].path : NULL;
    uintptr_t range[] = {0, (uintptr_t)wanted->request.bytes, wanted->request.size};
    uint32_t *index =
        path ? rt_map_entry(&loader->indices, path, strlen(path)) : rt_map_entry(&loader->indices, range, sizeof range);
    if (*index == RT_NONE) {
        *index = (uint32_t)loader->count++;
        loader->loads = rt_grow(loader->loads, &loader->capacity, loader->count, sizeof *loader->loads);
        struct load *load = &loader->loads[*index];
        *load = (struct load){.path = path, .request = &wanted->request};
        struct rt_image *known = cached(loader, load)->image;
        load->image = known ? rt_image_hold(known) : NULL;
    }
    return &loader->loads[*index];
}

static size_t file_count(const struct rt_wanted_image *wanted)
{
    return wanted->request.name ? wanted->files.count : 1;
}

/* An unused file is looked for too, so that it counts as an input and no output replaces it. */
static bool plan(struct loader *loader, struct rt_wanted_image *wanted, bool is_used, struct rt_error *err)
{
    const struct rt_image_request *request = &wanted->request;
    struct rt_asset_search search = {request->name, request->second_folder, request->is_exact};
    if (request->name && !rt_asset_find(&wanted->files, loader->source, search, err)) {
        return !is_used || excuse(loader->source, request, err);
    }
    for (size_t index = 0; is_used && index < file_count(wanted); index++) {
        load_of(loader, wanted, index);
    }
    return true;
}

static void park_if_due(const struct rt_source *source, struct rt_image *image)
{
    size_t size = rt_image_bytes(image), total = atomic_fetch_add(&source->cache->decoded_bytes, size) + size;
    if (source->options->parks_images && total > UNPARKED_BYTES_MAX && size >= PARKED_IMAGE_BYTES_MIN) {
        rt_image_park(image);
    }
}

static void decode(void *context, size_t index, unsigned thread_index)
{
    (void)thread_index;
    const struct loader *loader = context;
    struct load *load = &loader->loads[index];
    struct rt_error err;
    if (!load->image) {
        load->image = load->path ? rt_image_load(load->path, &err)
                                 : rt_image_decode(load->request->bytes, load->request->size, &err);
        load->failure = load->image ? NULL : rt_copy(&err, 1, sizeof err);
        if (load->image) {
            park_if_due(loader->source, load->image);
        }
    }
}

static bool decode_all(struct loader *loader, struct rt_error *err)
{
    rt_pool_for(loader->source->pool, loader->count, decode, loader);
    for (const struct load *load = loader->loads; load && load < loader->loads + loader->count; load++) {
        if (load->failure) {
            *err = *load->failure;
            if (!excuse(loader->source, load->request, err)) {
                return false;
            }
        } else {
            struct rt_asset *asset = cached(loader, load);
            asset->image = asset->image ? asset->image : rt_image_hold(load->image);
        }
    }
    return true;
}

/* Gives the scene the image, or those of its tiles that could be read. Their numbers move to the front of the list. */
static void deliver(struct loader *loader, struct rt_wanted_image *wanted)
{
    struct rt_scene *scene = loader->scene;
    wanted->later_tiles_index = scene->image_count;
    size_t kept = 0;
    for (size_t index = 0, count = file_count(wanted); index < count; index++) {
        struct rt_image *image = load_of(loader, wanted, index)->image;
        if (image && !kept) {
            scene->images[wanted->scene_index] = rt_image_hold(image);
        } else if (image) {
            rt_scene_add_image(scene, rt_image_hold(image));
        }
        if (wanted->request.name) {
            uint32_t tile = wanted->files.items[index].udim_tile;
            wanted->files.items[index].udim_tile = 0;
            wanted->files.items[kept].udim_tile = image ? tile : 0;
        }
        kept += image != NULL;
    }
}

static void fit_to_image(struct rt_texture *texture, const struct rt_image *image, bool is_on_byte_scale)
{
    if (is_on_byte_scale && image->format == RT_TEXELS_RGBA16) {
        texture->normalizer *= (float)UINT16_MAX / UINT8_MAX;
    }
    if (texture->normalizer == 0) {
        texture->normalizer = image->format == RT_TEXELS_RGBA8    ? UINT8_MAX
                              : image->format == RT_TEXELS_RGBA16 ? UINT16_MAX
                                                                  : 1;
        texture->curve = texture->normalizer == 1 ? RT_CURVE_LINEAR : texture->curve;
    }
}

static void finish_texture(struct rt_scene *scene, uint32_t index, const struct rt_wanted_image *wanted)
{
    const struct rt_texture asked = scene->textures[index];
    const struct rt_asset_file *files = wanted->files.items;
    scene->textures[index].udim_tile = files && files[0].udim_tile ? files[0].udim_tile : asked.udim_tile;
    fit_to_image(&scene->textures[index], scene->images[asked.image_index], wanted->request.is_on_byte_scale);
    for (uint32_t later = 1; files && later < wanted->files.count && files[later].udim_tile; later++) {
        struct rt_texture tile = asked;
        tile.image_index = wanted->later_tiles_index + later - 1;
        tile.udim_tile = files[later].udim_tile;
        fit_to_image(&tile, scene->images[tile.image_index], wanted->request.is_on_byte_scale);
        uint32_t next = rt_scene_add_texture(scene, &tile);
        scene->textures[index].next_tile = next;
        index = next;
    }
}

static void finish_textures(struct rt_scene *scene, const struct rt_images *images)
{
    const struct rt_wanted_image **by_index = rt_alloc(scene->image_count, sizeof(void *));
    for (size_t index = 0; index < images->count; index++) {
        by_index[images->wanted[index].scene_index] = &images->wanted[index];
    }
    for (uint32_t index = 0, count = scene->texture_count; index < count; index++) {
        uint32_t image = scene->textures[index].kind == RT_TEXTURE_IMAGE ? scene->textures[index].image_index : RT_NONE;
        if (image != RT_NONE && by_index[image] && scene->images[image]) {
            finish_texture(scene, index, by_index[image]);
        }
    }
    free((void *)by_index);
}

bool rt_images_load(struct rt_images *images, struct rt_scene *scene, const struct rt_source *source,
                    struct rt_error *err)
{
    struct loader loader = {.scene = scene, .source = source};
    bool *is_used = rt_scene_used_images(scene), ok = true;
    for (size_t index = 0; ok && index < images->count; index++) {
        ok = plan(&loader, &images->wanted[index], is_used[images->wanted[index].scene_index], err);
    }
    ok = ok && decode_all(&loader, err);
    for (size_t index = 0; ok && index < images->count; index++) {
        if (is_used[images->wanted[index].scene_index]) {
            deliver(&loader, &images->wanted[index]);
        }
    }
    if (ok) {
        finish_textures(scene, images);
        rt_scene_prune_images(scene);
    }
    for (size_t index = 0; index < loader.count; index++) {
        rt_image_drop(loader.loads[index].image);
        free(loader.loads[index].failure);
    }
    free(loader.loads);
    rt_map_release(&loader.indices);
    free(is_used);
    return ok;
}

void rt_images_release(struct rt_images *images)
{
    for (size_t index = 0; index < images->count; index++) {
        struct rt_wanted_image *wanted = &images->wanted[index];
        free((char *)wanted->request.name);
        free((char *)wanted->request.second_folder);
        free((char *)wanted->request.place);
        rt_asset_files_release(&wanted->files);
    }
    free(images->wanted);
    rt_map_release(&images->indices);
    *images = (struct rt_images){0};
}
