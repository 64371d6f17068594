#include "common/base/usable_memory.h"

#include "common/base/cgroup.h"
#include "common/base/memory.h"

#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

/* 0 unless the variable holds a count. */
static uint64_t count_from_environment(const char *name)
{
    const char *text = getenv(name);
    char *end = NULL;
    unsigned long long count = text ? strtoull(text, &end, 10) : 0;
    return count && !*end && count <= UINT32_MAX ? count : 0;
}

/* A cluster without Slurm's cgroup plugin measures its jobs and kills those that pass what they asked for. */
static uint64_t slurm_bytes(void)
{
    uint64_t mib = count_from_environment("SLURM_MEM_PER_NODE");
    mib = mib ? mib : count_from_environment("SLURM_MEM_PER_CPU") * count_from_environment("SLURM_CPUS_ON_NODE");
    return mib <= UINT32_MAX ? mib << 20 : 0;
}

static uint64_t resource_bytes(int resource)
{
    struct rlimit limit;
    return getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY ? limit.rlim_cur : 0;
}

struct rt_usable_memory rt_usable_memory(void)
{
    const struct rt_usable_memory limits[] = {
        {rt_cgroup_memory_bytes(RT_OWN_CGROUPS), "the cgroup's memory limit"},
        {slurm_bytes(), "the Slurm job's memory"},
        {resource_bytes(RLIMIT_AS), "ulimit -v"},
        {resource_bytes(RLIMIT_DATA), "ulimit -d"},
    };
    struct rt_usable_memory least = {(uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE),
                                     "the machine's memory"};
    for (size_t index = 0; index < RT_COUNT_OF(limits); index++) {
        if (limits[index].bytes && limits[index].bytes < least.bytes) {
            least = limits[index];
        }
    }
    return least;
}
