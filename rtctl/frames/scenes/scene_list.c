#include "rtctl/frames/scenes/scene_list.h"

#include "common/base/file.h"
#include "common/base/log.h"
#include "common/base/map.h"
#include "common/base/memory.h"
#include "common/import/model/model.h"
#include "rtctl/frames/scenes/telling.h"

#include <ctype.h>
#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static bool is_folder(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

void scene_list_add(struct scene_list *list, struct scene_file file)
{
    list->files = rt_grow(list->files, &list->capacity, list->count + 1, sizeof *list->files);
    list->files[list->count++] = file;
}

static struct rt_list files_of(const char *folder, DIR *stream, bool (*is_wanted)(const char *name))
{
    struct rt_list paths = {0};
    const char *slash = folder[strlen(folder) - 1] == '/' ? "" : "/";
    rewinddir(stream);
    for (const struct dirent *entry; (entry = readdir(stream));) {
        char *path = rt_format("%s%s%s", folder, slash, entry->d_name);
        if (entry->d_name[0] != '.' && is_wanted(entry->d_name) && !is_folder(path)) {
            rt_list_append(&paths, path);
        } else {
            free(path);
        }
    }
    return paths;
}

static void add_copy(struct scene_list *list, const char *path)
{
    scene_list_add(list, (struct scene_file){.path = rt_strdup(path)});
}

/* A file that is named like a scene beside it is a frame of the same sequence, whatever has become of it. */
static void add_scenes(struct scene_list *list, const struct rt_list *paths, struct rt_list *strays)
{
    struct rt_map scene_patterns = {0};
    for (size_t index = 0; index < paths->count; index++) {
        char *pattern = name_pattern(paths->items[index]);
        if (!is_stray_file(paths->items[index])) {
            *rt_map_entry(&scene_patterns, pattern, strlen(pattern)) = 0;
        }
        free(pattern);
    }
    for (size_t index = 0; index < paths->count; index++) {
        char *pattern = name_pattern(paths->items[index]);
        if (rt_map_find(&scene_patterns, pattern, strlen(pattern)) != RT_NONE) {
            add_copy(list, paths->items[index]);
        } else {
            rt_list_append(strays, paths->items[index]);
        }
        free(pattern);
    }
    rt_map_release(&scene_patterns);
}

/* Models beside scene files are their meshes. Where there are only strays, reading them says what they lack. */
static bool add_folder(struct scene_list *list, const char *folder, struct rt_error *err)
{
    DIR *stream = opendir(folder);
    if (!stream) {
        return rt_fail_errno(err, "%s", folder);
    }
    struct rt_list named = files_of(folder, stream, has_scene_name), strays = {0};
    struct rt_list models = files_of(folder, stream, rt_is_model_path);
    closedir(stream);
    size_t count_before = list->count;
    add_scenes(list, &named, &strays);
    bool has_scenes = list->count > count_before;
    const struct rt_list *instead = models.count ? &models : &strays;
    for (size_t index = 0; !has_scenes && index < instead->count; index++) {
        add_copy(list, instead->items[index]);
    }
    if (strays.count == 1 && (has_scenes || models.count)) {
        rt_log_info("passing over %s, which is no scene", (const char *)strays.items[0]);
    } else if (strays.count && (has_scenes || models.count)) {
        rt_log_info("passing over %s and %zu more, which are no scenes", (const char *)strays.items[0],
                    strays.count - 1);
    }
    rt_list_release(&strays);
    rt_list_free_items(&named);
    rt_list_free_items(&models);
    return list->count > count_before ||
           rt_fail(err, RT_NOT_FOUND, "%s: this folder has no .json, .xml or .scn file, and no model", folder);
}

/* Compares the runs of digits at both cursors by value, and moves past them. */
static int compare_numbers(const char **a, const char **b)
{
    static const char digits[] = "0123456789";
    *a += strspn(*a, "0");
    *b += strspn(*b, "0");
    size_t a_length = strspn(*a, digits), b_length = strspn(*b, digits);
    int order = a_length == b_length ? memcmp(*a, *b, a_length) : a_length < b_length ? -1 : 1;
    *a += a_length;
    *b += b_length;
    return order;
}

/* Not strverscmp, which takes leading zeros for a fraction and puts 010 before 9. */
static int compare_naturally(const void *a_item, const void *b_item)
{
    const char *a_path = ((const struct scene_file *)a_item)->path, *b_path = ((const struct scene_file *)b_item)->path;
    int order = 0;
    for (const char *a = a_path, *b = b_path; !order && (*a || *b);) {
        if (isdigit((unsigned char)*a) && isdigit((unsigned char)*b)) {
            order = compare_numbers(&a, &b);
        } else {
            order = tolower((unsigned char)*a++) - tolower((unsigned char)*b++);
        }
    }
    return order ? order : strcmp(a_path, b_path);
}

bool scene_list_init(struct scene_list *list, char *const *arguments, size_t argument_count, struct rt_error *err)
{
    *list = (struct scene_list){0};
    for (size_t index = 0; index < argument_count; index++) {
        if (!is_folder(arguments[index])) {
            add_copy(list, arguments[index]);
        } else if (!add_folder(list, arguments[index], err)) {
            scene_list_release(list);
            return false;
        }
    }
    if (list->count > 1) {
        qsort(list->files, list->count, sizeof *list->files, compare_naturally);
    }
    return true;
}

void scene_list_release(struct scene_list *list)
{
    for (size_t index = 0; index < list->count; index++) {
        free(list->files[index].path);
    }
    free(list->files);
    for (size_t index = 0; index < list->blends.count; index++) {
        rt_blend_free(list->blends.items[index]);
    }
    rt_list_release(&list->blends);
    *list = (struct scene_list){0};
}
