/* common/base/usable_memory.h: how much memory this process may use before it is refused or killed. */
#pragma once

#include <stdint.h>

struct rt_usable_memory {
    uint64_t bytes;     /* never 0. What this process or its neighbours already use is not taken off */
    const char *source; /* for messages, such as "the cgroup's memory limit" */
};

/* The least of physical memory, the limits of its cgroups and of its Slurm job, RLIMIT_AS and RLIMIT_DATA. */
struct rt_usable_memory rt_usable_memory(void);
