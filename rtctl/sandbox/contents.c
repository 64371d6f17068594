#include "rtctl/sandbox/contents.h"

#include "common/base/file.h"
#include "common/base/map.h"
#include "common/base/memory.h"
#include "proto/messages/upload.h"
#include "rtctl/frames/scenes/telling.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { LISTED_MAX = 200 };

/* Scenes come first, since models beside them are their meshes. */
static const char *const EXTENSIONS[] = {".json", ".xml", ".scn", ".glb", ".gltf", ".obj", ".ply", ".stl"};

static char *name_of(const struct contents_choice *choice)
{
    return choice->paths.count > 1 ? name_pattern(choice->paths.items[0]) : rt_strdup(choice->paths.items[0]);
}

struct walk {
    struct contents *contents;
    struct rt_map by_pattern;
};

static void add_choice(struct walk *walk, const char *path, unsigned rank)
{
    char *pattern = name_pattern(path);
    struct contents_choice *choice = rt_map_get(&walk->by_pattern, pattern, strlen(pattern));
    if (!choice) {
        choice = rt_alloc(1, sizeof *choice);
        choice->rank = rank;
        rt_map_put(&walk->by_pattern, pattern, strlen(pattern), choice);
        rt_list_append(&walk->contents->choices, choice);
    }
    rt_list_append(&choice->paths, rt_strdup(path));
    free(pattern);
}

static void add_file(struct walk *walk, const char *path, unsigned depth)
{
    const char *extension = rt_path_extension(path);
    walk->contents->has_blend |= upload_is_blend(path);
    if (strcasecmp(extension, ".hdr") == 0 || strcasecmp(extension, ".exr") == 0) {
        rt_list_append(&walk->contents->environments, rt_strdup(path));
    }
    bool is_model = !has_scene_name(path);
    for (unsigned index = 0; index < RT_COUNT_OF(EXTENSIONS); index++) {
        if (strcasecmp(extension, EXTENSIONS[index]) == 0 && (is_model || !is_stray_file(path))) {
            add_choice(walk, path, (unsigned)is_model << 16 | depth << 8 | index);
        }
    }
}

/* The prefix is empty, or ends in a slash. */
static void add_folder(struct walk *walk, const char *prefix, unsigned depth)
{
    struct dirent **entries = NULL;
    int count = scandir(*prefix ? prefix : ".", &entries, NULL, versionsort);
    for (int index = 0; index < count; index++) {
        const char *name = entries[index]->d_name;
        char *path = rt_format("%s%s/", prefix, name);
        if (name[0] != '.' && access(path, F_OK) == 0) {
            add_folder(walk, path, depth + 1);
        } else if (name[0] != '.') {
            path[strlen(path) - 1] = 0;
            add_file(walk, path, depth);
        }
        free(path);
        free(entries[index]);
    }
    free((void *)entries);
}

static int by_rank(const void *a_item, const void *b_item)
{
    const struct contents_choice *a = *(void *const *)a_item, *b = *(void *const *)b_item;
    return a->rank != b->rank ? (int)a->rank - (int)b->rank : strverscmp(a->paths.items[0], b->paths.items[0]);
}

void contents_init(struct contents *contents)
{
    *contents = (struct contents){0};
    struct walk walk = {.contents = contents};
    add_folder(&walk, "", 0);
    rt_map_release(&walk.by_pattern);
    if (contents->choices.count) {
        qsort((void *)contents->choices.items, contents->choices.count, sizeof(void *), by_rank);
    }
}

void contents_release(struct contents *contents)
{
    for (size_t index = 0; index < contents->choices.count; index++) {
        rt_list_free_items(&((struct contents_choice *)contents->choices.items[index])->paths);
    }
    rt_list_free_items(&contents->choices);
    rt_list_free_items(&contents->environments);
}

void contents_describe(const struct contents *contents, cJSON *object)
{
    cJSON *choices = cJSON_AddArrayToObject(object, "choices");
    cJSON *environments = cJSON_AddArrayToObject(object, "environments");
    for (size_t index = 0; index < RT_MIN(contents->choices.count, LISTED_MAX); index++) {
        char *name = name_of(contents->choices.items[index]);
        cJSON_AddItemToArray(choices, cJSON_CreateString(name));
        free(name);
    }
    for (size_t index = 0; index < RT_MIN(contents->environments.count, LISTED_MAX); index++) {
        cJSON_AddItemToArray(environments, cJSON_CreateString(contents->environments.items[index]));
    }
}

char *contents_choose(const struct contents *contents, struct rt_list *warnings, struct rt_error *err)
{
    if (!contents->choices.count) {
        rt_fail(err, RT_INVALID, "%s",
                contents->has_blend ? UPLOAD_BLEND_ADVICE
                                    : "the upload has no model (.glb, .gltf, .obj, .ply, .stl) and no scene (.json, "
                                      ".xml, .scn)");
        return NULL;
    }
    const struct contents_choice *best = contents->choices.items[0];
    const struct contents_choice *next = contents->choices.count > 1 ? contents->choices.items[1] : NULL;
    char *taken = name_of(best);
    if (next && next->rank == best->rank) {
        char *left = name_of(next);
        rt_list_append(warnings, rt_format("no scene was named, so %s is rendered and not %s", taken, left));
        free(left);
    }
    return taken;
}

void contents_expand(const struct contents *contents, const char *name, struct rt_list *paths)
{
    size_t count_before = paths->count;
    bool may_be_sequence = strchr(name, '#') && access(name, F_OK) != 0;
    for (size_t index = 0; may_be_sequence && index < contents->choices.count; index++) {
        const struct contents_choice *choice = contents->choices.items[index];
        char *own = name_of(choice);
        for (size_t at = 0; at < choice->paths.count && strcmp(own, name) == 0; at++) {
            rt_list_append(paths, rt_strdup(choice->paths.items[at]));
        }
        free(own);
    }
    if (paths->count == count_before) {
        rt_list_append(paths, rt_strdup(name));
    }
}
