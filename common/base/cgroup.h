/* common/base/cgroup.h: the limits that control groups, v1 or v2, put on a process.
 *
 * Each is the tightest on the process's groups and on their ancestors, or 0 if there is none. */
#pragma once

#include <stdint.h>

struct rt_cgroup_paths {
    const char *membership; /* a file like /proc/self/cgroup */
    const char *mount;
};

#define RT_OWN_CGROUPS ((struct rt_cgroup_paths){"/proc/self/cgroup", "/sys/fs/cgroup"})

/* In CPUs, rounded up. */
uint64_t rt_cgroup_cpu_quota(struct rt_cgroup_paths paths);
uint64_t rt_cgroup_memory_bytes(struct rt_cgroup_paths paths);
