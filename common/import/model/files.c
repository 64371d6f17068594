#include "common/import/model/files.h"

#include "common/base/file.h"
#include "common/base/memory.h"
#include "common/codecs/decode.h"
#include "common/import/assets/path.h"

#include <stdlib.h>
#include <string.h>

static char *find_beside(const struct model_reader *reader, const char *path, const char *name, struct rt_error *err)
{
    struct rt_source source = *reader->parent;
    char *folder = rt_path_folder(path);
    source.folder = folder;
    char *found = rt_asset_path(&source, name, err);
    free(folder);
    return found;
}

char *model_find_file(const struct model_reader *reader, const char *name, struct rt_error *err)
{
    char *path = find_beside(reader, reader->path, name, err);
    struct rt_error later = {0};
    if (!path && reader->library_path) {
        path = find_beside(reader, reader->library_path, name, &later);
    }
    /* Exporters write paths of the artist's own machine, and ship the file beside the model. */
    return path ? path : find_beside(reader, reader->path, rt_path_last_part(name), &later);
}

void model_want_image(struct model_reader *reader, const char *name)
{
    reader->images = rt_grow(reader->images, &reader->image_capacity, reader->image_count + 1, sizeof *reader->images);
    reader->images[reader->image_count++] = (struct model_image){.name = rt_strdup(name), .index = RT_NONE};
}

static struct rt_image *decode(const struct model_reader *reader, const char *name, struct rt_error *err)
{
    /* assimp calls an image that lies inside the model *0, *1 and so on, and gives its size in bytes as a width. */
    size_t index = name[0] == '*' ? strtoull(name + 1, NULL, 10) : SIZE_MAX;
    if (index < reader->source->mNumTextures) {
        const struct aiTexture *inside = reader->source->mTextures[index];
        struct rt_image *image = rt_image_decode(inside->pcData, inside->mWidth, err);
        return image || rt_wrap(err, "embedded image %zu", index) ? image : NULL;
    }
    char *path = model_find_file(reader, name, err);
    struct rt_image *image = path ? rt_image_load(path, err) : NULL;
    free(path);
    return image;
}

static void load_image(void *context, size_t index, unsigned thread_index)
{
    (void)thread_index;
    const struct model_reader *reader = context;
    struct model_image *entry = &reader->images[index];
    struct rt_error err = {0};
    entry->image = decode(reader, entry->name, &err);
    entry->failure = entry->image ? NULL : rt_strdup(err.message);
}

static int by_name(const void *a, const void *b)
{
    return strcmp(((const struct model_image *)a)->name, ((const struct model_image *)b)->name);
}

void model_load_images(struct model_reader *reader)
{
    if (!reader->image_count) {
        return;
    }
    qsort(reader->images, reader->image_count, sizeof *reader->images, by_name);
    size_t count = 1;
    for (size_t index = 1; index < reader->image_count; index++) {
        if (by_name(&reader->images[count - 1], &reader->images[index]) == 0) {
            free(reader->images[index].name);
        } else {
            reader->images[count++] = reader->images[index];
        }
    }
    reader->image_count = count;
    rt_pool_for(reader->pool, count, load_image, reader);
}

static struct model_image *find_image(struct model_reader *reader, const char *name)
{
    struct model_image key = {.name = (char *)name};
    struct model_image *entry = bsearch(&key, reader->images, reader->image_count, sizeof key, by_name);
    if (!entry->image) {
        model_warn(reader, "%s; rendered without that texture", entry->failure);
    }
    return entry;
}

const struct rt_image *model_see_image(struct model_reader *reader, const char *name)
{
    return find_image(reader, name)->image;
}

uint32_t model_use_image(struct model_reader *reader, const char *name)
{
    struct model_image *entry = find_image(reader, name);
    if (entry->image && entry->index == RT_NONE) {
        entry->index = rt_scene_add_image(reader->scene, rt_image_hold(entry->image));
    }
    return entry->index;
}

void model_release_images(struct model_reader *reader)
{
    for (size_t index = 0; index < reader->image_count; index++) {
        free(reader->images[index].name);
        free(reader->images[index].failure);
        rt_image_drop(reader->images[index].image);
    }
    free(reader->images);
}
