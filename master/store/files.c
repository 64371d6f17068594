#include "master/store/files.h"

#include "common/base/memory.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

char *store_image_path(const struct store *store, uint64_t job_id, const char *name)
{
    return rt_format("%s/images/%" PRIu64 "/%s", store->folder, job_id, name);
}

char *store_spool_path(const struct store *store, uint64_t job_id, uint32_t frame_index)
{
    return rt_format("%s/spools/%" PRIu64 "-%" PRIu32, store->folder, job_id, frame_index);
}

char *store_tries_path(const struct store *store, uint64_t job_id, uint32_t frame_index)
{
    return rt_format("%s/spools/%" PRIu64 "-%" PRIu32 STORE_TRIES_ENDING, store->folder, job_id, frame_index);
}

char *store_blob_path(const struct store *store, const struct hash *hash)
{
    return rt_format("%s/blobs/%s", store->folder, hash_to_text(hash).text);
}

char *store_incoming_path(const struct store *store, uint64_t serial)
{
    return rt_format("%s/incoming/" STORE_SCRATCH_NAME, store->folder, serial);
}

struct rt_list store_list_folder(const char *path)
{
    struct rt_list names = {0};
    DIR *folder = opendir(path);
    if (!folder) {
        return names;
    }
    for (const struct dirent *entry; (entry = readdir(folder));) {
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0) {
            rt_list_append(&names, rt_strdup(entry->d_name));
        }
    }
    closedir(folder);
    return names;
}

bool store_find_large_blob(const struct store *store, const struct hash *hash, uint64_t *size, struct rt_error *err)
{
    char *path = store_blob_path(store, hash);
    struct stat status = {0};
    bool found = (access(path, R_OK) == 0 && stat(path, &status) == 0) || rt_fail_errno(err, "%s", path);
    if (!found && err->code == RT_IO) {
        err->code = RT_NOT_FOUND;
    }
    free(path);
    *size = (uint64_t)status.st_size;
    return found;
}
