#include "common/base/cpus.h"

#include "common/base/cgroup.h"
#include "common/base/memory.h"
#include "common/base/pool.h"

#include <sched.h>

unsigned rt_usable_cpu_count(void)
{
    cpu_set_t masks[8]; /* room for the 8192 CPUs that Linux can have */
    uint64_t count = sched_getaffinity(0, sizeof masks, masks) == 0 ? (uint64_t)CPU_COUNT_S(sizeof masks, masks) : 1;
    uint64_t quota = rt_cgroup_cpu_quota(RT_OWN_CGROUPS);
    count = quota ? RT_MIN(count, quota) : count;
    return (unsigned)RT_MIN(count, RT_THREADS_MAX);
}
