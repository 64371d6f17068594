/* common/import/blend/scratch.h: a temporary folder that outlasts no ending of the process, not even SIGKILL.
 *
 * A shell waits at the far end of a pipe, and removes the folder once the near end is closed everywhere. */
#pragma once

#include "common/base/error.h"

#include <sys/types.h>

struct rt_scratch {
    char *path;
    int keep_fd; /* a child that writes to the folder holds this open too */
    pid_t sweeper;
};

struct rt_scratch *rt_scratch_new(struct rt_error *err);
/* Returns once the folder is gone. */
void rt_scratch_free(struct rt_scratch *scratch);
