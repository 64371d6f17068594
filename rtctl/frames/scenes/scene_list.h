/* rtctl/frames/scenes/scene_list.h: from file and folder arguments to scene files in natural order. */
#pragma once

#include "common/import/blend/blend.h"

#include <stddef.h>
#include <stdint.h>

struct scene_file {
    char *path;
    uint32_t number;              /* as --frames means it; RT_NONE for a file with none among numbered ones */
    uint32_t sequence;            /* the files of one are staged and exposed alike */
    const struct rt_blend *blend; /* if this is one of its frames */
    size_t blend_frame_index;
};

struct scene_list {
    struct scene_file *files;
    size_t count, capacity, sequence_count;
    bool is_numbered; /* by the names, and not by position */
    struct rt_list blends;
};

/* A folder stands for its scene files or, if it has none, for its models. Hidden files, subfolders and JSON or XML of
 * other kinds are passed over. The numbers and sequences are left to rtctl/frames/scenes/numbering.h. */
bool scene_list_init(struct scene_list *list, char *const *arguments, size_t argument_count, struct rt_error *err);
/* Takes the path. */
void scene_list_add(struct scene_list *list, struct scene_file file);
void scene_list_release(struct scene_list *list);
