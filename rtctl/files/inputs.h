/* rtctl/files/inputs.h: the files that a job was read from, which no command may replace. A zeroed set is empty.
 *
 * A file is known by two marks, which travel with the job and reveal no path: a hash of its real path, which outlasts
 * an edit, and one of its inode, size and time, which outlasts a move or another mount point. */
#pragma once

#include "common/base/error.h"
#include "common/base/list.h"
#include "common/base/map.h"

struct inputs {
    struct rt_map known;
    struct rt_list marks; /* texts, each once */
};

void inputs_add_files(struct inputs *inputs, const struct rt_list *paths);
void inputs_add_mark(struct inputs *inputs, const char *mark);
/* Fails if writing to the path, through any links, would replace one of the files. */
bool inputs_spare(const struct inputs *inputs, const char *path, struct rt_error *err);
void inputs_release(struct inputs *inputs);
