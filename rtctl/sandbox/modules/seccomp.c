#include "rtctl/sandbox/modules/seccomp.h"

#include "common/base/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <seccomp.h>
#include <unistd.h>

/* Nothing here makes a socket or a process, reaches another process, or changes a file by its name. Landlock decides
 * what may be opened. A name that this architecture lacks is passed over. */
static const char *const free_calls[] = {
    /* Files */
    "read", "readv", "pread64", "write", "writev", "lseek", "close", "getdents64", "fstat", "newfstatat", "statx",
    "access", "faccessat", "faccessat2", "readlink", "readlinkat", "getcwd", "mkdir", "mkdirat",
    /* Memory and threads */
    "brk", "mmap", "mremap", "munmap", "mprotect", "madvise", "futex", "rseq", "set_robust_list", "sched_yield",
    "sched_getaffinity", "getpid", "gettid", "exit", "exit_group",
    /* The connection to the master */
    "epoll_ctl", "epoll_wait", "epoll_pwait", "shutdown",
    /* Time, chance and signals */
    "clock_gettime", "clock_getres", "clock_nanosleep", "gettimeofday", "getrandom", "sysinfo", "rt_sigaction",
    "rt_sigprocmask", "rt_sigreturn", "sigaltstack", "restart_syscall",
    /* Narrowing further */
    "landlock_create_ruleset", "landlock_add_rule", "landlock_restrict_self"};

static int allow_if(scmp_filter_ctx filter, int call, unsigned argument, uint64_t mask, uint64_t value)
{
    return seccomp_rule_add(filter, SCMP_ACT_ALLOW, call, 1, SCMP_CMP(argument, SCMP_CMP_MASKED_EQ, mask, value));
}

static int add_rules(scmp_filter_ctx filter)
{
    int status = 0;
    for (size_t index = 0; !status && index < RT_COUNT_OF(free_calls); index++) {
        int call = seccomp_syscall_resolve_name(free_calls[index]);
        status = call < 0 ? 0 : seccomp_rule_add(filter, SCMP_ACT_ALLOW, call, 0);
    }
    /* Before Linux 6.2, Landlock lets a file that may only be read be truncated. */
    status = status ? status : allow_if(filter, SCMP_SYS(openat), 2, O_TRUNC, 0);
    /* A filter cannot see the flags of clone3. The C library falls back on clone. */
    status = status ? status : allow_if(filter, SCMP_SYS(clone), 0, CLONE_THREAD, CLONE_THREAD);
    status = status ? status : allow_if(filter, SCMP_SYS(tgkill), 0, UINT32_MAX, (uint64_t)getpid());
    /* Up to F_GETFL. Later commands can send signals and take locks. */
    return status ? status : allow_if(filter, SCMP_SYS(fcntl), 1, UINT32_MAX & ~(uint32_t)F_GETFL, 0);
}

static bool restrict_calls(struct rt_error *err)
{
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ERRNO(ENOSYS));
    int status = filter ? add_rules(filter) : -ENOSYS;
    status = status ? status : seccomp_load(filter);
    seccomp_release(filter);
    errno = -status;
    return !status || rt_fail_errno(err, "seccomp");
}

const struct seccomp_module rt_module = {restrict_calls};
