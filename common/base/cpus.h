/* common/base/cpus.h: how many threads this process can keep busy. */
#pragma once

/* The CPUs in the affinity mask, or the cgroup's CPU quota rounded up if that is less. From 1 to RT_THREADS_MAX. */
unsigned rt_usable_cpu_count(void);

/* The tightest quota, in CPUs rounded up, on the cgroups that a file like /proc/self/cgroup names or on their
 * ancestors, under a mount like /sys/fs/cgroup. Knows cgroup v1 and v2. 0 if there is none. */
unsigned rt_cgroup_cpu_quota(const char *membership_path, const char *mount_path);
