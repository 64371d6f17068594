#include "master/uploads/tree.h"

#include "common/base/file.h"
#include "common/base/map.h"
#include "common/base/memory.h"
#include "master/uploads/content.h"
#include "proto/messages/upload.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static bool verify_contents(const struct store *store, const struct upload_list *list, struct rt_error *err)
{
    struct rt_map seen = {0};
    bool ok = true;
    for (const struct upload_file *file = list->files; ok && file < list->files + list->count; file++) {
        uint32_t *first = rt_map_entry(&seen, &file->content.hash, sizeof file->content.hash);
        ok = *first != RT_NONE || !file->content.size || content_verify(store, &file->content) ||
             rt_fail(err, RT_REFUSED, "the master lacks '%.200s'; list the files again to see what is missing",
                     file->path);
        *first = 0;
    }
    rt_map_release(&seen);
    return ok;
}

static bool make_folder(const char *path, struct rt_error *err)
{
    return rt_make_folder(path, 0700, err) || content_fail_disk(err);
}

static bool place_content(const struct store *store, const struct blob_ref *content, const char *path,
                          struct rt_error *err)
{
    char *folder = rt_path_folder(path), *stored = store_upload_path(store, &content->hash);
    bool ok = make_folder(folder, err) &&
              ((content->size ? link(stored, path) : mknod(path, S_IFREG | 0600, 0)) == 0 || content_fail_disk(err));
    free(stored);
    free(folder);
    return ok;
}

bool tree_make(const struct store *store, const struct upload_list *list, const char *folder, struct rt_error *err)
{
    char *root = rt_format("%s/files", folder);
    bool ok = (!list->count || verify_contents(store, list, err)) && make_folder(root, err);
    size_t zip_count = 0;
    for (size_t index = 0; ok && index < list->count; index++) {
        const struct upload_file *file = &list->files[index];
        char *path = rt_format("%s/%s", root, file->path);
        if (upload_is_zip(file->path)) {
            ok = make_folder(path, err);
            free(path);
            path = rt_format("%s/zips/%zu", folder, zip_count++);
        }
        ok = ok && place_content(store, &file->content, path, err);
        free(path);
    }
    free(root);
    return ok;
}
