/* rtctl/sandbox/modules/seccomp.h: the system calls that a reader of uploads may make. */
#pragma once

#include "common/base/error.h"

struct seccomp_module {
    /* From here on every other call fails with ENOSYS, in this thread and those that it starts. */
    bool (*restrict_calls)(struct rt_error *err);
};
