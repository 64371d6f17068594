#include "common/base/cgroup.h"

#include "common/base/memory.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Version 1 spells "no limit" as the last whole page below 2^63. */
#define UNLIMITED_MIN (INT64_C(1) << 62)

typedef uint64_t read_limit(const char *folder, bool unified);

struct numbers {
    uint64_t first, second;
};

/* A number that is missing, or that means no limit ("max", -1), is 0. */
static struct numbers read_numbers(const char *folder, const char *name)
{
    char *path = rt_format("%s/%s", folder, name), line[64], *end = NULL;
    FILE *file = fopen(path, "re");
    free(path);
    struct numbers numbers = {0};
    if (file) {
        long long first = fgets(line, sizeof line, file) ? strtoll(line, &end, 10) : 0;
        if (first > 0 && first < UNLIMITED_MIN) {
            numbers = (struct numbers){(uint64_t)first, strtoull(end, NULL, 10)};
        }
        fclose(file);
    }
    return numbers;
}

static uint64_t tighter(uint64_t a, uint64_t b)
{
    return a && b ? RT_MIN(a, b) : a + b;
}

static uint64_t read_cpu_quota(const char *folder, bool unified)
{
    struct numbers quota_us = read_numbers(folder, unified ? "cpu.max" : "cpu.cfs_quota_us");
    uint64_t period_us = unified ? quota_us.second : read_numbers(folder, "cpu.cfs_period_us").first;
    return quota_us.first && period_us ? (quota_us.first - 1) / period_us + 1 : 0;
}

/* Past memory.high nothing is killed, but the group is slowed to a crawl. */
static uint64_t read_memory_bytes(const char *folder, bool unified)
{
    return unified ? tighter(read_numbers(folder, "memory.max").first, read_numbers(folder, "memory.high").first)
                   : read_numbers(folder, "memory.limit_in_bytes").first;
}

/* The walk ends at the mount itself, which in a container is the container's own group whatever the path says. */
static uint64_t ancestry_limit(const char *mount, const char *controllers, char *group, read_limit *read)
{
    uint64_t limit = 0;
    for (char *cut = group + strlen(group); cut; cut = strrchr(group, '/')) {
        *cut = 0;
        char *folder = rt_format("%s/%s%s", mount, controllers, group);
        limit = tighter(limit, read(folder, !*controllers));
        free(folder);
    }
    return limit;
}

/* Version 2 lists no controllers. A hierarchy whose name only resembles the controller's lacks its files. */
static uint64_t tightest_limit(struct rt_cgroup_paths paths, const char *controller, read_limit *read)
{
    FILE *file = fopen(paths.membership, "re");
    if (!file) {
        return 0;
    }
    uint64_t limit = 0;
    for (char line[4096]; fgets(line, sizeof line, file);) {
        char *rest = line;
        strsep(&rest, ":");
        char *controllers = strsep(&rest, ":"), *group = strsep(&rest, "\n");
        if (group && (!*controllers || strstr(controllers, controller))) {
            limit = tighter(limit, ancestry_limit(paths.mount, controllers, group, read));
        }
    }
    fclose(file);
    return limit;
}

uint64_t rt_cgroup_cpu_quota(struct rt_cgroup_paths paths)
{
    return tightest_limit(paths, "cpu", read_cpu_quota);
}

uint64_t rt_cgroup_memory_bytes(struct rt_cgroup_paths paths)
{
    return tightest_limit(paths, "memory", read_memory_bytes);
}
