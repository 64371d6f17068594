#include "master/uploads/file_list.h"

#include "common/base/map.h"
#include "common/base/memory.h"
#include "master/uploads/request_json.h"
#include "proto/messages/upload.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { VALUES_PER_FILE = 4 };
enum entry_kind { ENTRY_FILE, ENTRY_FOLDER };

static bool fail_too_many(struct rt_error *err)
{
    return rt_fail(err, RT_LIMIT, "the upload is over the limit of %d files and folders", UPLOAD_FILES_MAX);
}

static bool read_file(struct upload_list *list, const cJSON *file, struct rt_error *err)
{
    const char *path = cJSON_GetStringValue(request_field(file, "path"));
    const char *hash = cJSON_GetStringValue(request_field(file, "sha256"));
    const cJSON *size = request_field(file, "size");
    struct blob_ref content;
    if (!path || !hash || !hash_from_text(&content.hash, hash) || !request_is_integer(size, 0, 0x1p53)) {
        return rt_fail(err, RT_INVALID, "files[%zu] needs a path, a sha256 of 64 hex digits, and a size in bytes",
                       list->count);
    }
    content.size = (uint64_t)size->valuedouble;
    struct hash of_nothing = hash_of("", 0);
    if ((content.size == 0) != hash_equal(&content.hash, &of_nothing)) {
        return rt_fail(err, RT_INVALID, "%.200s: its size cannot go with its sha256", path);
    }
    upload_list_add(list, path, content);
    return upload_check_path(path, err) &&
           (!upload_is_blend(path) || rt_fail(err, RT_INVALID, "%.200s: " UPLOAD_BLEND_ADVICE, path));
}

static bool read_files(struct upload_list *list, const cJSON *request, struct rt_error *err)
{
    const cJSON *files = request_field(request, "files"), *file;
    if (!cJSON_IsArray(files) || !files->child) {
        return rt_fail(err, RT_INVALID, "'files' must list at least one file");
    }
    cJSON_ArrayForEach(file, files) {
        if (!read_file(list, file, err)) {
            return false;
        }
    }
    return true;
}

static bool add_entries(struct rt_map *entries, const char *path, struct rt_error *err)
{
    for (const char *end = path; *end;) {
        end = strchrnul(end + 1, '/');
        enum entry_kind kind = *end ? ENTRY_FOLDER : ENTRY_FILE;
        uint32_t *known = rt_map_entry(entries, path, (size_t)(end - path));
        if (*known != RT_NONE && (*known == ENTRY_FILE || kind == ENTRY_FILE)) {
            return rt_fail(err, RT_INVALID, "'%.*s' is listed twice, or as both a file and a folder",
                           (int)RT_MIN(end - path, 200), path);
        }
        *known = kind;
    }
    return entries->count <= UPLOAD_FILES_MAX || fail_too_many(err);
}

static bool check_layout(struct upload_list *list, struct rt_error *err)
{
    struct rt_map entries = {0};
    size_t zip_count = 0;
    bool ok = true;
    for (size_t index = 0; ok && index < list->count; index++) {
        zip_count += upload_is_zip(list->files[index].path);
        ok = add_entries(&entries, list->files[index].path, err);
    }
    list->list_bytes = entries.count * UPLOAD_ENTRY_BYTES;
    rt_map_release(&entries);
    return ok && (zip_count <= UPLOAD_ZIPS_MAX ||
                  rt_fail(err, RT_LIMIT, "the upload is over the limit of %d zip files", UPLOAD_ZIPS_MAX));
}

static bool check_size(const struct upload_list *list, uint64_t bytes_max, struct rt_error *err)
{
    struct rt_map firsts = {0};
    uint64_t bytes = list->list_bytes;
    bool ok = true;
    for (uint32_t index = 0; ok && bytes <= bytes_max && index < list->count; index++) {
        const struct upload_file *file = &list->files[index];
        uint32_t *first = rt_map_entry(&firsts, &file->content.hash, sizeof file->content.hash);
        if (*first == RT_NONE) {
            *first = index;
            bytes += file->content.size;
        }
        ok = list->files[*first].content.size == file->content.size ||
             rt_fail(err, RT_INVALID, "%.200s has the sha256 of %.200s, but another size", file->path,
                     list->files[*first].path);
    }
    rt_map_release(&firsts);
    return ok && (bytes <= bytes_max ||
                  rt_fail(err, RT_LIMIT, "the upload is over the limit of %" PRIu64 " MiB (rtmaster --upload-space)",
                          bytes_max >> 20));
}

static int by_path(const void *a, const void *b)
{
    return strcmp(((const struct upload_file *)a)->path, ((const struct upload_file *)b)->path);
}

static void name_list(struct upload_list *list)
{
    qsort(list->files, list->count, sizeof *list->files, by_path);
    struct hasher *hasher = hasher_new();
    for (const struct upload_file *file = list->files; file < list->files + list->count; file++) {
        hasher_add(hasher, file->path, strlen(file->path) + 1);
        hasher_add(hasher, &file->content.hash, sizeof file->content.hash);
    }
    list->id = hasher_finish(hasher);
    hasher_free(hasher);
}

bool file_list_parse(struct upload_list *out, const struct rt_buffer *body, uint64_t bytes_max, struct rt_error *err)
{
    cJSON *request = request_parse(body, (size_t)VALUES_PER_FILE * (UPLOAD_FILES_MAX + 1), err);
    if (!request) {
        return err->code == RT_LIMIT && fail_too_many(err);
    }
    bool ok = request_check_keys(request, (const char *const[]){"files", NULL}, err) && read_files(out, request, err);
    cJSON_Delete(request);
    ok = ok && check_layout(out, err) && check_size(out, bytes_max, err);
    if (ok) {
        name_list(out);
    }
    return ok;
}
