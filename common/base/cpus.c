#include "common/base/cpus.h"

#include "common/base/memory.h"
#include "common/base/pool.h"

#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Reads up to two numbers. Those that are missing, or are the word "max", stay as they were. */
static void read_numbers(const char *folder, const char *name, long *first, long *second)
{
    char *path = rt_format("%s/%s", folder, name);
    FILE *file = fopen(path, "re");
    if (file) {
        char line[64], *end = NULL;
        if (fgets(line, sizeof line, file)) {
            *first = strtol(line, &end, 10);
            *second = *end == ' ' ? strtol(end, NULL, 10) : *second;
        }
        fclose(file);
    }
    free(path);
}

static unsigned folder_quota(const char *folder, bool unified)
{
    long quota_us = 0, period_us = 0;
    if (unified) {
        read_numbers(folder, "cpu.max", &quota_us, &period_us);
    } else {
        read_numbers(folder, "cpu.cfs_quota_us", &quota_us, &period_us);
        read_numbers(folder, "cpu.cfs_period_us", &period_us, &period_us);
    }
    return quota_us > 0 && period_us > 0 ? (unsigned)RT_MIN((quota_us - 1) / period_us + 1, RT_THREADS_MAX) : 0;
}

static unsigned tighter(unsigned a, unsigned b)
{
    return a && b ? RT_MIN(a, b) : a + b;
}

/* The walk ends at the mount itself, which in a container is the container's own group whatever the path says. */
static unsigned ancestry_quota(const char *mount_path, const char *controllers, char *group)
{
    unsigned quota = 0;
    for (char *cut = group + strlen(group); cut; cut = strrchr(group, '/')) {
        *cut = 0;
        char *folder = rt_format("%s/%s%s", mount_path, controllers, group);
        quota = tighter(quota, folder_quota(folder, !*controllers));
        free(folder);
    }
    return quota;
}

static bool controls_cpu(const char *controllers)
{
    char *padded = rt_format(",%s,", controllers);
    bool found = !*controllers || strstr(padded, ",cpu,");
    free(padded);
    return found;
}

unsigned rt_cgroup_cpu_quota(const char *membership_path, const char *mount_path)
{
    FILE *file = fopen(membership_path, "re");
    if (!file) {
        return 0;
    }
    unsigned quota = 0;
    for (char line[4096]; fgets(line, sizeof line, file);) {
        char *rest = line;
        strsep(&rest, ":");
        char *controllers = strsep(&rest, ":"), *group = strsep(&rest, "\n");
        if (group && controls_cpu(controllers)) {
            quota = tighter(quota, ancestry_quota(mount_path, controllers, group));
        }
    }
    fclose(file);
    return quota;
}

unsigned rt_usable_cpu_count(void)
{
    cpu_set_t masks[8]; /* room for the 8192 CPUs that Linux can have */
    unsigned count = sched_getaffinity(0, sizeof masks, masks) == 0 ? (unsigned)CPU_COUNT_S(sizeof masks, masks) : 1;
    return RT_MIN(tighter(count, rt_cgroup_cpu_quota("/proc/self/cgroup", "/sys/fs/cgroup")), RT_THREADS_MAX);
}
