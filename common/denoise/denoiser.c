#include "common/denoise/denoiser.h"

#include "common/base/clock.h"
#include "common/base/memory.h"
#include "common/base/module.h"
#include "common/denoise/process/task.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { WATCH_MS = 50, LIFELINE_FD = 3, SCRATCH_PIXEL_BYTES = 700, LIBRARY_BYTES = 64 << 20 };

static size_t task_bytes(uint32_t width, uint32_t height)
{
    return sizeof(struct denoise_task) + (size_t)width * height * sizeof(struct denoise_pixel);
}

uint64_t rt_denoiser_bytes(uint32_t width, uint32_t height)
{
    uint64_t scratch_bytes = RT_MIN((uint64_t)width * height * SCRATCH_PIXEL_BYTES, DENOISE_SCRATCH_MB_MAX << 20);
    return task_bytes(width, height) + scratch_bytes + LIBRARY_BYTES;
}

bool rt_denoiser_memory_init(struct rt_denoiser_memory *memory, uint32_t width, uint32_t height, struct rt_error *err)
{
    size_t bytes = task_bytes(width, height);
    int fd = memfd_create("denoiser", MFD_CLOEXEC);
    struct denoise_task *task = fd >= 0 && ftruncate(fd, (off_t)bytes) == 0
                                    ? mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0)
                                    : MAP_FAILED;
    if (task == MAP_FAILED) {
        rt_fail_errno(err, "cannot share %zu MiB with the denoiser", bytes >> 20);
        if (fd >= 0) {
            close(fd);
        }
        return false;
    }
    task->width = width;
    task->height = height;
    *memory = (struct rt_denoiser_memory){task, fd};
    return true;
}

void rt_denoiser_memory_release(struct rt_denoiser_memory *memory)
{
    if (memory->task) {
        munmap(memory->task, task_bytes(memory->task->width, memory->task->height));
        close(memory->fd);
    }
    *memory = (struct rt_denoiser_memory){0};
}

/* The process only holds the lifeline open, so that its end can be polled for. */
static bool start(pid_t *pid, int task_fd, int lifeline_fd, struct rt_error *err)
{
    char *path = rt_module_path("denoiser", err);
    if (!path) {
        return false;
    }
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, task_fd, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, lifeline_fd, LIFELINE_FD);
    int status = posix_spawn(pid, path, &actions, NULL, (char *[]){path, NULL}, environ);
    posix_spawn_file_actions_destroy(&actions);
    if (status != 0) {
        rt_fail(err, RT_NOT_FOUND, "cannot start %s: %s", path, strerror(status));
    }
    free(path);
    return status == 0;
}

/* False if the caller has stopped it. */
static bool watch(pid_t pid, int lifeline_fd, const struct denoise_task *task, const struct rt_denoiser_run *run)
{
    clockid_t clock;
    bool has_clock = clock_getcpuclockid(pid, &clock) == 0;
    while (poll(&(struct pollfd){.fd = lifeline_fd, .events = POLLIN}, 1, WATCH_MS) <= 0) {
        if (run->on_progress && !run->on_progress(run->context, task->done_share, has_clock ? rt_clock_ns(clock) : 0)) {
            kill(pid, SIGKILL);
            return false;
        }
    }
    return true;
}

static bool explain_exit(int status, const struct denoise_task *task, struct rt_error *err)
{
    int number = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    if (number == SIGKILL) {
        return rt_fail(err, RT_NO_MEMORY, "the denoiser was killed, most likely for want of memory");
    }
    if (number == SIGTERM || number == SIGINT || number == SIGHUP) {
        return rt_fail(err, RT_CANCELLED, "the denoiser was told to stop (%s)", strsignal(number));
    }
    if (number != 0) {
        return rt_fail(err, RT_INVALID, "the denoiser crashed (%s)", strsignal(number));
    }
    if (task->error.code == RT_NOT_FOUND) {
        return rt_fail(err, RT_NOT_FOUND, "denoising needs Open Image Denoise 2: " RT_DENOISER_ADVICE " (%s)",
                       task->error.message);
    }
    if (task->error.code) {
        return rt_fail(err, task->error.code, "the denoiser failed: %s", task->error.message);
    }
    return status == 0 || rt_fail(err, RT_INVALID, "the denoiser crashed (exit status %d)", WEXITSTATUS(status));
}

bool rt_denoiser_filter(const struct rt_denoiser_memory *memory, const struct rt_denoiser_run *run,
                        struct rt_error *err)
{
    int lifeline[2];
    if (pipe2(lifeline, O_CLOEXEC) != 0) {
        return rt_fail(err, RT_NOT_FOUND, "cannot start the denoiser: %s", strerror(errno));
    }
    memory->task->thread_count = run->thread_count;
    pid_t pid;
    bool has_started = start(&pid, memory->fd, lifeline[1], err);
    close(lifeline[1]);
    bool is_stopped = has_started && !watch(pid, lifeline[0], memory->task, run);
    close(lifeline[0]);
    if (!has_started) {
        return false;
    }
    int status = 0;
    if (TEMP_FAILURE_RETRY(waitpid(pid, &status, 0)) < 0) {
        return rt_fail_errno(err, "cannot wait for the denoiser");
    }
    return is_stopped ? rt_fail(err, RT_CANCELLED, "denoising was stopped") : explain_exit(status, memory->task, err);
}

bool rt_denoiser_check(struct rt_error *err)
{
    struct rt_denoiser_memory memory = {0};
    bool ok = rt_denoiser_memory_init(&memory, 0, 0, err) &&
              rt_denoiser_filter(&memory, &(struct rt_denoiser_run){.thread_count = 1}, err);
    rt_denoiser_memory_release(&memory);
    return ok;
}
