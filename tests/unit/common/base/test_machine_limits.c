#include "common/base/cgroup.h"
#include "common/base/cpus.h"
#include "common/base/file.h"
#include "common/base/usable_memory.h"
#include "tests/unit/scratch.h"
#include "tests/unit/unit.h"

#include <sched.h>
#include <sys/resource.h>

static const struct rt_cgroup_paths PATHS = {"cgroup", "fs"};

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
    assert_int_equal(rt_cgroup_cpu_quota(PATHS), 0);
    put("fs/pods/cpu.max", "800000 100000\n");
    put("fs/pods/pod7/cpu.max", "250000 100000\n");
    assert_int_equal(rt_cgroup_cpu_quota(PATHS), 3);
    put("fs/pods/pod7/box/cpu.max", "5000 50000\n");
    assert_int_equal(rt_cgroup_cpu_quota(PATHS), 1);
}

static void a_container_finds_its_version_1_quota_at_the_mount(void **state)
{
    (void)state;
    put("cgroup", "5:cpuset:/docker/abc\n4:cpu,cpuacct:/docker/abc\n0::/\n");
    put("fs/cpu,cpuacct/cpu.cfs_period_us", "100000\n");
    put("fs/cpu,cpuacct/cpu.cfs_quota_us", "-1\n");
    assert_int_equal(rt_cgroup_cpu_quota(PATHS), 0);
    put("fs/cpu,cpuacct/cpu.cfs_quota_us", "200000\n");
    assert_int_equal(rt_cgroup_cpu_quota(PATHS), 2);
    assert_int_equal(rt_cgroup_cpu_quota((struct rt_cgroup_paths){"no such file", "fs"}), 0);
}

static void the_tightest_memory_limit_of_a_group_and_its_ancestors_counts(void **state)
{
    (void)state;
    put("cgroup", "0::/slurm/job_7/step_0\n");
    put("fs/slurm/job_7/step_0/memory.max", "max\n");
    put("fs/slurm/job_7/step_0/memory.high", "max\n");
    assert_int_equal(rt_cgroup_memory_bytes(PATHS), 0);
    put("fs/slurm/memory.max", "68719476736\n");
    put("fs/slurm/job_7/memory.max", "8589934592\n");
    assert_int_equal(rt_cgroup_memory_bytes(PATHS), UINT64_C(8) << 30);
    put("fs/slurm/job_7/step_0/memory.high", "1073741824\n");
    assert_int_equal(rt_cgroup_memory_bytes(PATHS), 1 << 30);
}

static void version_1_has_memory_limits_in_a_hierarchy_of_their_own(void **state)
{
    (void)state;
    put("cgroup", "5:cpu,cpuacct:/other\n4:memory:/farm/worker\n0::/\n");
    put("fs/memory/other/memory.limit_in_bytes", "4096\n");
    put("fs/memory/farm/worker/memory.limit_in_bytes", "9223372036854771712\n");
    assert_int_equal(rt_cgroup_memory_bytes(PATHS), 0);
    put("fs/memory/farm/memory.limit_in_bytes", "536870912\n");
    assert_int_equal(rt_cgroup_memory_bytes(PATHS), 512 << 20);
}

static void slurm_limits_memory_by_node_or_by_cpu(void **state)
{
    (void)state;
    unsetenv("SLURM_MEM_PER_CPU");
    setenv("SLURM_MEM_PER_NODE", "0", 1);
    uint64_t whole_node_bytes = rt_usable_memory().bytes;
    assert_true(whole_node_bytes > 60 << 20);
    setenv("SLURM_MEM_PER_NODE", "1 please", 1);
    assert_int_equal(rt_usable_memory().bytes, whole_node_bytes);
    setenv("SLURM_MEM_PER_NODE", "50", 1);
    assert_int_equal(rt_usable_memory().bytes, 50 << 20);
    unsetenv("SLURM_MEM_PER_NODE");
    setenv("SLURM_MEM_PER_CPU", "20", 1);
    setenv("SLURM_CPUS_ON_NODE", "3", 1);
    assert_int_equal(rt_usable_memory().bytes, 60 << 20);
    assert_string_equal(rt_usable_memory().source, "the Slurm job's memory");
    unsetenv("SLURM_MEM_PER_CPU");
}

static void resource_limits_count(void **state)
{
    (void)state;
#ifdef __SANITIZE_ADDRESS__
    skip(); /* Its shadow memory is past any such limit. */
#endif
    const int resources[] = {RLIMIT_AS, RLIMIT_DATA};
    for (size_t index = 0; index < 2; index++) {
        struct rlimit before;
        assert_int_equal(getrlimit(resources[index], &before), 0);
        assert_int_equal(setrlimit(resources[index], &(struct rlimit){200 << 20, before.rlim_max}), 0);
        uint64_t bytes = rt_usable_memory().bytes;
        assert_int_equal(setrlimit(resources[index], &before), 0);
        assert_int_equal(bytes, 200 << 20);
    }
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
        scratch_unit_test(the_tightest_memory_limit_of_a_group_and_its_ancestors_counts),
        scratch_unit_test(version_1_has_memory_limits_in_a_hierarchy_of_their_own),
        cmocka_unit_test(slurm_limits_memory_by_node_or_by_cpu),
        cmocka_unit_test(resource_limits_count),
        cmocka_unit_test(the_affinity_mask_counts),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
