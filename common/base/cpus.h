/* common/base/cpus.h: how many threads this process can keep busy. */
#pragma once

/* The CPUs in the affinity mask, or the cgroup's CPU quota rounded up if that is less. From 1 to RT_THREADS_MAX. */
unsigned rt_usable_cpu_count(void);
