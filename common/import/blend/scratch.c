#include "common/import/blend/scratch.h"

#include "common/base/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

/* In a session of its own, where Ctrl-C does not reach it. Sets errno. */
static bool start_sweeper(struct rt_scratch *scratch, int far_fd)
{
    char *const arguments[] = {"sh", "-c", "read -r line; rm -rf -- \"$0\"", scratch->path, NULL};
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, far_fd, STDIN_FILENO);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);
    errno = posix_spawn(&scratch->sweeper, "/bin/sh", &actions, &attributes, arguments, (char *const[]){NULL});
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return errno == 0;
}

struct rt_scratch *rt_scratch_new(struct rt_error *err)
{
    const char *parent = getenv("TMPDIR");
    parent = parent && *parent == '/' ? parent : P_tmpdir;
    struct rt_scratch *scratch = rt_alloc(1, sizeof *scratch);
    scratch->path = rt_format("%s/rtfarm-blend-XXXXXX", parent);
    int ends[2] = {-1, -1};
    bool is_made = mkdtemp(scratch->path);
    if (is_made && pipe2(ends, O_CLOEXEC) == 0 && start_sweeper(scratch, ends[0])) {
        close(ends[0]);
        scratch->keep_fd = ends[1];
        return scratch;
    }
    rt_fail_errno(err, "cannot make a temporary folder in %s", parent);
    if (ends[0] >= 0) {
        close(ends[0]);
        close(ends[1]);
    }
    if (is_made) {
        rmdir(scratch->path);
    }
    free(scratch->path);
    free(scratch);
    return NULL;
}

void rt_scratch_free(struct rt_scratch *scratch)
{
    if (scratch) {
        close(scratch->keep_fd);
        TEMP_FAILURE_RETRY(waitpid(scratch->sweeper, NULL, 0));
        free(scratch->path);
        free(scratch);
    }
}
