#include "common/base/cpus.h"
#include "common/base/file.h"
#include "tests/unit/scratch.h"
#include "tests/unit/unit.h"

#include <sched.h>

static void put(const char *path, const char *text)
{
    char *folder = rt_path_folder(path);
    struct rt_error err;
    assert_true(rt_make_folder(folder, 0700, &err) && rt_write_file(path, text, strlen(text), RT_WRITE_FAST, &err));
    free(folder);
}

static void the_tightest_quota_of_a_group_and_its_ancestors_counts(void **state)
{
    (void)state;
    put("cgroup", "0::/pods/pod7/box\n");
    put("fs/pods/pod7/box/cpu.max", "max 100000\n");
    assert_int_equal(rt_cgroup_cpu_quota("cgroup", "fs"), 0);
    put("fs/pods/cpu.max", "800000 100000\n");
    put("fs/pods/pod7/cpu.max", "250000 100000\n");
    assert_int_equal(rt_cgroup_cpu_quota("cgroup", "fs"), 3);
    put("fs/pods/pod7/box/cpu.max", "5000 50000\n");
    assert_int_equal(rt_cgroup_cpu_quota("cgroup", "fs"), 1);
}

static void a_container_finds_its_version_1_quota_at_the_mount(void **state)
{
    (void)state;
    put("cgroup", "5:cpuset:/docker/abc\n4:cpu,cpuacct:/docker/abc\n0::/\n");
    put("fs/cpu,cpuacct/cpu.cfs_period_us", "100000\n");
    put("fs/cpu,cpuacct/cpu.cfs_quota_us", "-1\n");
    assert_int_equal(rt_cgroup_cpu_quota("cgroup", "fs"), 0);
    put("fs/cpu,cpuacct/cpu.cfs_quota_us", "200000\n");
    assert_int_equal(rt_cgroup_cpu_quota("cgroup", "fs"), 2);
    assert_int_equal(rt_cgroup_cpu_quota("no such file", "fs"), 0);
}

static void the_affinity_mask_counts(void **state)
{
    (void)state;
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    assert_int_equal(sched_setaffinity(0, sizeof one, &one), 0);
    assert_int_equal(rt_usable_cpu_count(), 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_unit_test(the_tightest_quota_of_a_group_and_its_ancestors_counts),
        scratch_unit_test(a_container_finds_its_version_1_quota_at_the_mount),
        cmocka_unit_test(the_affinity_mask_counts),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
