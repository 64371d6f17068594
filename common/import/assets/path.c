#include "common/import/assets/path.h"

#include "common/base/file.h"
#include "common/base/memory.h"

#include <dirent.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool respell_entry(const char *folder, char *name)
{
    DIR *listing = opendir(folder);
    bool found = false;
    for (const struct dirent *entry; listing && !found && (entry = readdir(listing));) {
        found = strcasecmp(entry->d_name, name) == 0;
        if (found) {
            memcpy(name, entry->d_name, strlen(entry->d_name) + 1);
        }
    }
    if (listing) {
        closedir(listing);
    }
    return found;
}

/* Changes the letter case of the path's parts, from the left, to that of entries that exist. */
static bool respell(char *path)
{
    for (char *part = path, *slash;; part = slash + 1) {
        slash = strchrnul(part, '/');
        char after = *slash;
        *slash = 0;
        char *folder = rt_path_folder(path);
        bool found = !*part || access(path, F_OK) == 0 || respell_entry(folder, part);
        free(folder);
        *slash = after;
        if (!found || !after) {
            return found;
        }
    }
}

static char *find_file(const char *folder, const char *name, struct rt_error *err)
{
    bool stands_alone = name[0] == '/' || strcmp(folder, ".") == 0;
    char *path = stands_alone ? rt_strdup(name) : rt_format("%s/%s", folder, name);
    for (char *at = path + strlen(path) - strlen(name); (at = strchr(at, '\\'));) {
        *at = '/';
    }
    if (access(path, F_OK) == 0) {
        return path;
    }
    rt_fail_errno(err, "%.600s", path);
    char *other = rt_strdup(path);
    if (err->code == RT_NOT_FOUND && strlen(path) < PATH_MAX && respell(other)) {
        rt_fail(err, RT_NOT_FOUND, "%s: no such file, but %s differs only in letter case: make the two agree", path,
                other);
    } else if (err->code == RT_NOT_FOUND && strpbrk(name, "\b\f\n\r\t")) {
        rt_fail(err, RT_NOT_FOUND,
                "%s: no such file; JSON reads \\t and its like as control characters, so write \\\\ or /", path);
    } else if (err->code == RT_NOT_FOUND && name[0] && name[1] == ':') {
        rt_fail(err, RT_NOT_FOUND, "%s: is on a Windows drive: give a path from the scene's folder", name);
    }
    free(other);
    free(path);
    return NULL;
}

char *rt_asset_path(const struct rt_source *source, const char *name, struct rt_error *err)
{
    char *path = find_file(source->folder, name, err);
    if (path) {
        rt_inputs_add(source->inputs, path);
    }
    return path;
}
