/* master/uploads/child.h: the reader's process, from its start to its end. */
#pragma once

#include "common/base/error.h"

#include <stdint.h>

struct child {
    char *const *arguments; /* the first is the program's path; they end in NULL */
    const char *folder;
    uint64_t timeout_s;
    int socket_fd; /* child_run takes it */
    int stop_fd;   /* once it can be read, the child is killed */
};

/* Blocks. The child inherits the socket, and no other descriptor and none of the environment's settings. It dies with
 * the calling thread. A failure of its own is RT_INVALID, with its last words. */
bool child_run(const struct child *child, struct rt_error *err);
