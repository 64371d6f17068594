/* rtctl/frames/scene_list.h: from file and folder arguments to scene files in natural order. */
#pragma once

#include "common/base/error.h"

#include <stddef.h>

struct scene_list {
    char **paths;
    size_t count, capacity;
};

/* A folder stands for its .json, .xml and .scn files, hidden ones and subfolders aside, and must have some. */
bool scene_list_init(struct scene_list *list, char *const *arguments, size_t argument_count, struct rt_error *err);
void scene_list_release(struct scene_list *list);
