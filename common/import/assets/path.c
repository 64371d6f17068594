#include "common/import/assets/path.h"

#include "common/base/file.h"
#include "common/base/memory.h"

#include <dirent.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define UDIM "<UDIM>"

enum { UDIM_FIRST = 1001, UDIM_DIGITS = 4 };

/* Counts the folder's entries that differ from the name in letter case alone, and spells it as one of them. */
static unsigned respell_entry(const char *folder, char *name)
{
    DIR *listing = opendir(folder);
    unsigned count = 0;
    for (const struct dirent *entry; listing && (entry = readdir(listing));) {
        if (strcasecmp(entry->d_name, name) == 0) {
            memcpy(name, entry->d_name, strlen(entry->d_name) + 1);
            count++;
        }
    }
    if (listing) {
        closedir(listing);
    }
    return count;
}

/* Changes the letter case of the path's parts, from the left, to that of entries that exist. Returns 1, or the number
 * of choices at the first part that has none or several. */
static unsigned respell(char *path)
{
    for (char *part = path, *slash;; part = slash + 1) {
        slash = strchrnul(part, '/');
        char after = *slash;
        *slash = 0;
        char *folder = rt_path_folder(path);
        unsigned count = !*part || access(path, F_OK) == 0 ? 1 : respell_entry(folder, part);
        free(folder);
        *slash = after;
        if (count != 1 || !after) {
            return count;
        }
    }
}

static bool settle_spelling(char *path, const char *name, struct rt_error *err)
{
    if (access(path, F_OK) == 0) {
        return true;
    }
    rt_fail_errno(err, "%.600s", path);
    if (err->code != RT_NOT_FOUND || strlen(path) >= PATH_MAX) {
        return false;
    }
    char *written = rt_strdup(path);
    unsigned count = respell(path);
    if (count > 1) {
        rt_fail(err, RT_NOT_FOUND, "%s: no such file, and %u others differ from it only in letter case: name one",
                written, count);
    } else if (strpbrk(name, "\b\f\n\r\t")) {
        rt_fail(err, RT_NOT_FOUND,
                "%s: no such file; JSON reads \\t and its like as control characters, so write \\\\ or /", written);
    } else if (name[0] && name[1] == ':') {
        rt_fail(err, RT_NOT_FOUND, "%s: is on a Windows drive: give a path from the scene's folder", name);
    }
    free(written);
    return count == 1;
}

/* Takes the path. */
static void add_file(struct rt_asset_files *files, char *path, uint32_t udim_tile)
{
    files->items = rt_grow(files->items, &files->capacity, files->count + 1, sizeof *files->items);
    files->items[files->count++] = (struct rt_asset_file){path, udim_tile};
}

/* 0 unless the entry is the pattern with a tile's number in place of <UDIM>. */
static uint32_t tile_of(const char *entry, const char *pattern, int (*compare)(const char *, const char *, size_t))
{
    size_t before = (size_t)(strcasestr(pattern, UDIM) - pattern);
    if (compare(entry, pattern, before) != 0 || strspn(entry + before, "0123456789") < UDIM_DIGITS ||
        compare(entry + before + UDIM_DIGITS, pattern + before + strlen(UDIM), NAME_MAX) != 0) {
        return 0;
    }
    uint32_t tile = 0;
    for (size_t digit = 0; digit < UDIM_DIGITS; digit++) {
        tile = 10 * tile + (uint32_t)(entry[before + digit] - '0');
    }
    return tile >= UDIM_FIRST ? tile : 0;
}

static void list_tiles(struct rt_asset_files *out, const char *folder, const char *pattern,
                       int (*compare)(const char *, const char *, size_t))
{
    DIR *listing = opendir(folder);
    for (const struct dirent *entry; listing && (entry = readdir(listing));) {
        uint32_t tile = tile_of(entry->d_name, pattern, compare);
        if (tile) {
            add_file(out, rt_format("%s/%s", folder, entry->d_name), tile);
        }
    }
    if (listing) {
        closedir(listing);
    }
}

static int by_tile(const void *a, const void *b)
{
    return (int)((const struct rt_asset_file *)a)->udim_tile - (int)((const struct rt_asset_file *)b)->udim_tile;
}

static bool find_tiles(struct rt_asset_files *out, const char *path, const char *name, struct rt_error *err)
{
    char *folder = rt_path_folder(path);
    if (settle_spelling(folder, name, err)) {
        list_tiles(out, folder, rt_path_last_part(path), strncmp);
        if (!out->count) {
            list_tiles(out, folder, rt_path_last_part(path), strncasecmp);
        }
    }
    free(folder);
    if (!out->count) {
        return rt_fail(err, RT_NOT_FOUND, "%.600s: no file has a number from %d on in place of " UDIM, path,
                       UDIM_FIRST);
    }
    qsort(out->items, out->count, sizeof *out->items, by_tile);
    for (size_t index = 1; index < out->count; index++) {
        if (out->items[index].udim_tile == out->items[index - 1].udim_tile) {
            rt_asset_files_release(out);
            return rt_fail(err, RT_NOT_FOUND, "%.600s: several sets of tiles differ from it only in letter case", path);
        }
    }
    return true;
}

/* By its spelling alone, which is exact in a folder that holds no links. A drive or a URL counts as outside. */
static bool leads_outside(const char *path, const char *name)
{
    int depth = *path == '/' || (name[0] && name[1] == ':') || strstr(name, ":/") ? -1 : 0;
    for (const char *part = path; *part && depth >= 0;) {
        size_t length = strcspn(part, "/");
        depth += length > 2 || strspn(part, ".") < length ? 1 : length == 2 ? -1 : 0;
        part += length + (part[length] == '/');
    }
    return depth < 0;
}

/* With is_confined, a name that leads outside fails with RT_REFUSED. */
static bool find_in(struct rt_asset_files *out, const char *folder, const char *name, bool is_confined,
                    struct rt_error *err)
{
    bool stands_alone = name[0] == '/' || strcmp(folder, ".") == 0;
    char *path = stands_alone ? rt_strdup(name) : rt_format("%s/%s", folder, name);
    for (char *at = path + strlen(path) - strlen(name); (at = strchr(at, '\\'));) {
        *at = '/';
    }
    if (is_confined && leads_outside(path, name)) {
        rt_fail(err, RT_REFUSED, "%.600s: lies outside the upload; add the file, and name it by a relative path", name);
    } else if (strcasestr(rt_path_last_part(path), UDIM)) {
        find_tiles(out, path, name, err);
    } else if (settle_spelling(path, name, err)) {
        add_file(out, rt_strdup(path), 0);
    }
    free(path);
    return out->count;
}

bool rt_asset_find(struct rt_asset_files *out, const struct rt_source *source, struct rt_asset_search search,
                   struct rt_error *err)
{
    *out = (struct rt_asset_files){0};
    struct rt_error later, *escape = source->options->escape;
    for (const char *end = search.name; *end && !out->count;) {
        if (!find_in(out, source->folder, end, escape, end == search.name ? err : &later) && search.second_folder) {
            find_in(out, search.second_folder, end, escape, &later);
        }
        end += search.is_exact || strlen(end) >= PATH_MAX ? strlen(end) : strcspn(end, "/\\");
        end += strspn(end, "/\\");
    }
    for (size_t index = 0; index < out->count; index++) {
        rt_inputs_add(source->inputs, out->items[index].path);
    }
    if (!search.name[0]) {
        rt_fail(err, RT_INVALID, "names no file");
    }
    if (escape && !escape->code && !out->count && err->code == RT_REFUSED) {
        *escape = *err;
    }
    return out->count > 0;
}

char *rt_asset_find_one(const struct rt_source *source, struct rt_asset_search search, struct rt_error *err)
{
    struct rt_asset_files files;
    char *path = rt_asset_find(&files, source, search, err) ? rt_strdup(files.items[0].path) : NULL;
    rt_asset_files_release(&files);
    return path;
}

char *rt_asset_path(const struct rt_source *source, const char *name, struct rt_error *err)
{
    return rt_asset_find_one(source, (struct rt_asset_search){.name = name, .is_exact = true}, err);
}

void rt_asset_files_release(struct rt_asset_files *files)
{
    for (size_t index = 0; index < files->count; index++) {
        free(files->items[index].path);
    }
    free(files->items);
    *files = (struct rt_asset_files){0};
}
