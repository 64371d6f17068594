#include "master/uploads/child.h"

#include "common/base/buffer.h"
#include "common/base/clock.h"
#include "common/base/log.h"
#include "common/base/memory.h"
#include "proto/messages/upload.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { KEPT_OUTPUT_BYTES = 16 << 10, SILENT_POLL_MS = 1 };

/* posix_spawn, since a fork would copy the page tables of every film. Returns an errno. */
static int spawn(const struct child *child, int output_fd, pid_t *pid)
{
    const char *libraries = getenv("LD_LIBRARY_PATH");
    char *environment[] = {libraries ? rt_format("LD_LIBRARY_PATH=%s", libraries) : NULL, NULL};
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, output_fd, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, output_fd, STDERR_FILENO);
    posix_spawn_file_actions_adddup2(&actions, child->socket_fd, UPLOAD_READER_FD);
    posix_spawn_file_actions_addclosefrom_np(&actions, UPLOAD_READER_FD + 1);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addchdir_np(&actions, child->folder);
    posix_spawnattr_t attributes;
    sigset_t none;
    sigemptyset(&none);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK);
    int cause = posix_spawn(pid, child->arguments[0], &actions, &attributes, child->arguments, environment);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    free(environment[0]);
    return cause;
}

/* False at the end of the output. */
static bool keep_output(int fd, struct rt_buffer *output)
{
    char piece[KEPT_OUTPUT_BYTES];
    ssize_t count = read(fd, piece, sizeof piece);
    if (count > 0) {
        rt_buffer_append(output, piece, (size_t)count);
        rt_buffer_drop_front(output, output->size - RT_MIN(output->size, KEPT_OUTPUT_BYTES));
    }
    return count > 0 || (count < 0 && errno == EINTR);
}

/* A child that has closed its output is as good as ended, but is not trusted to end. */
static bool wait_for_end(const struct child *child, pid_t pid, int output_fd, struct rt_buffer *output, int *status,
                         struct rt_error *err)
{
    uint64_t deadline_ms = rt_now_ms() + 1000 * child->timeout_s;
    struct pollfd watched[] = {{child->stop_fd, POLLIN, 0}, {output_fd, POLLIN, 0}};
    for (uint64_t now_ms; !watched[0].revents && (now_ms = rt_now_ms()) < deadline_ms;) {
        if (watched[1].fd < 0 && waitpid(pid, status, WNOHANG) != 0) {
            return true;
        }
        int wait_ms = watched[1].fd < 0 ? SILENT_POLL_MS : (int)RT_MIN(deadline_ms - now_ms, INT32_MAX);
        if (poll(watched, RT_COUNT_OF(watched), wait_ms) > 0 && watched[1].revents && !keep_output(output_fd, output)) {
            watched[1].fd = -1;
        }
    }
    kill(pid, SIGKILL);
    while (waitpid(pid, status, 0) < 0 && errno == EINTR) {
    }
    return watched[0].revents
               ? rt_fail(err, RT_CANCELLED, "the master is stopping")
               : rt_fail(err, RT_INVALID,
                         "reading it takes longer than the limit of %" PRIu64 " s (rtmaster --upload-timeout)",
                         child->timeout_s);
}

static bool check_status(int status, const char *output, struct rt_error *err)
{
    static const char start[] = "\nrtctl: ";
    const char *last = NULL;
    for (const char *at = output; (at = strstr(at, start));) {
        last = at += strlen(start);
    }
    if (WIFEXITED(status) &&
        (WEXITSTATUS(status) == 0 || (last && strncmp(last, "warning: ", strlen("warning: ")) != 0))) {
        return WEXITSTATUS(status) == 0 || rt_fail(err, RT_INVALID, "%.*s", (int)strcspn(last, "\n"), last);
    }
    rt_log_warning("the reader of an upload broke off:%s", output);
    return WIFEXITED(status)
               ? rt_fail(err, RT_INVALID, "rtctl broke off as it read the scene, with status %d", WEXITSTATUS(status))
               : rt_fail(err, RT_INVALID, "rtctl was ended as it read the scene, perhaps for lack of memory: %s",
                         sigdescr_np(WTERMSIG(status)));
}

bool child_run(const struct child *child, struct rt_error *err)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) {
        close(child->socket_fd);
        return rt_fail(err, RT_IO, "the master cannot start rtctl: %s", strerror(errno));
    }
    pid_t pid;
    int cause = spawn(child, ends[1], &pid), status = 0;
    close(ends[1]);
    close(child->socket_fd);
    struct rt_buffer output = {0};
    rt_buffer_append(&output, "\n", 1);
    bool ok = (!cause ||
               rt_fail(err, cause == E2BIG ? RT_LIMIT : RT_IO, "the master cannot start rtctl: %s", strerror(cause))) &&
              wait_for_end(child, pid, ends[0], &output, &status, err) &&
              check_status(status, (const char *)output.data, err);
    rt_buffer_release(&output);
    close(ends[0]);
    return ok;
}
