#include "rtctl/sandbox/confine.h"

#include "common/base/file.h"
#include "common/base/log.h"
#include "common/base/memory.h"
#include "common/base/module.h"
#include "rtctl/sandbox/modules/seccomp.h"

#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <linux/landlock.h>
#include <malloc.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Those of Landlock's first version. What later ones added is covered by the filter of system calls. */
#define ALL_RIGHTS (2 * LANDLOCK_ACCESS_FS_MAKE_SYM - 1)
#define READING (LANDLOCK_ACCESS_FS_READ_FILE | LANDLOCK_ACCESS_FS_READ_DIR)
#define UNPACKING (LANDLOCK_ACCESS_FS_WRITE_FILE | LANDLOCK_ACCESS_FS_MAKE_REG | LANDLOCK_ACCESS_FS_MAKE_DIR)

static uint64_t memory_bytes;

static void on_out_of_memory(size_t wanted_bytes)
{
    (void)wanted_bytes;
    rt_log_error("reading it needs more memory than the limit of %" PRIu64 " MiB (rtmaster --upload-memory)",
                 memory_bytes >> 20);
    _exit(EXIT_FAILURE);
}

/* A module that cannot be loaded says so when a scene needs it. */
static void load_libraries(void)
{
    char *path = rt_module_path("", &(struct rt_error){0});
    DIR *listing = path ? opendir(path) : NULL;
    for (const struct dirent *entry; listing && (entry = readdir(listing));) {
        const char *extension = rt_path_extension(entry->d_name);
        if (strcmp(extension, ".so") == 0) {
            char *name = rt_format("%.*s", (int)(extension - entry->d_name), entry->d_name);
            rt_module_load(name, &(struct rt_error){0});
            free(name);
        }
    }
    if (listing) {
        closedir(listing);
    }
    free(path);
}

static bool lower_limit(int resource, uint64_t value)
{
    struct rlimit limit;
    if (getrlimit(resource, &limit) != 0) {
        return false;
    }
    limit.rlim_cur = limit.rlim_max = RT_MIN(limit.rlim_cur, value);
    return setrlimit(resource, &limit) == 0;
}

static bool limit_memory(uint64_t bytes)
{
    /* Should the machine run out all the same, the kernel is to end this process and not the master. */
    int fd = open("/proc/self/oom_score_adj", O_WRONLY | O_CLOEXEC);
    if (fd >= 0) {
        rt_write_all(fd, "1000", 4);
        close(fd);
    }
    memory_bytes = bytes;
    rt_on_out_of_memory(on_out_of_memory);
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
    return true; /* They reserve terabytes of addresses. */
#else
    mallopt(M_ARENA_MAX, 1); /* Each further arena would reserve 64 MiB of the limit. */
    return lower_limit(RLIMIT_AS, bytes);
#endif
}

static bool set_limits(struct confine_limits limits, struct rt_error *err)
{
    return (limit_memory(limits.memory_bytes) && lower_limit(RLIMIT_FSIZE, limits.file_bytes) &&
            lower_limit(RLIMIT_CPU, limits.cpu_s) && lower_limit(RLIMIT_CORE, 0) &&
            prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0) ||
           rt_fail_errno(err, "setting limits");
}

static bool allow(int ruleset, const char *folder, uint64_t rights)
{
    struct landlock_path_beneath_attr rule = {rights, open(folder, O_PATH | O_DIRECTORY | O_CLOEXEC)};
    bool ok = rule.parent_fd >= 0 && syscall(SYS_landlock_add_rule, ruleset, LANDLOCK_RULE_PATH_BENEATH, &rule, 0) == 0;
    if (rule.parent_fd >= 0) {
        close(rule.parent_fd);
    }
    return ok;
}

static bool restrict_files(const char *root, char *const *folders, size_t folder_count, struct rt_error *err)
{
    struct landlock_ruleset_attr handled = {.handled_access_fs = ALL_RIGHTS};
    int ruleset = (int)syscall(SYS_landlock_create_ruleset, &handled, sizeof handled, 0);
    bool ok = ruleset >= 0 && allow(ruleset, root, READING);
    for (size_t index = 0; ok && index < folder_count; index++) {
        ok = allow(ruleset, folders[index], UNPACKING);
    }
    ok = (ok && syscall(SYS_landlock_restrict_self, ruleset, 0) == 0) || rt_fail_errno(err, "Landlock");
    if (ruleset >= 0) {
        close(ruleset);
    }
    return ok;
}

static bool fail_unconfined(struct rt_error *err)
{
    return rt_wrap(err, "the master's kernel cannot confine the reading of an upload, so submit it with rtctl");
}

bool confine_process(struct confine_limits limits, const char *root, char *const *folders, size_t folder_count,
                     struct rt_error *err)
{
    load_libraries();
    const struct seccomp_module *seccomp = rt_module_load("seccomp", err);
    return (seccomp && set_limits(limits, err) && restrict_files(root, folders, folder_count, err) &&
            seccomp->restrict_calls(err)) ||
           fail_unconfined(err);
}

bool confine_to_reading(const char *folder, struct rt_error *err)
{
    return restrict_files(folder, NULL, 0, err) || fail_unconfined(err);
}
