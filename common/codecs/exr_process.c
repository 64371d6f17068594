/* The process that decodes an EXR file, and the call that starts it. */
#include "common/base/file.h"
#include "common/base/memory.h"
#include "common/codecs/exr_internal.h"

#include <errno.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* tinyexr meets many kinds of damage with a failed assertion or a leak, so it decodes in a process of its own: this
 * program, started again under this name with a socket as its input. A bare fork could inherit a lock that another
 * thread holds, and wait for it for ever. */
static char DECODER_NAME[] = "rtfarm-exr-decoder";

/* What the decoding process gets, followed by the file. */
struct request {
    size_t size, pixels_max;
};

/* What the decoding process sends, followed on success by the pixels. */
struct verdict {
    bool ok;
    struct rt_error error;
    struct rt_exr_pixels pixels;
};

static size_t rgba_bytes(const struct rt_exr_pixels *pixels)
{
    return (size_t)pixels->width * pixels->height * 4 * sizeof(float);
}

static bool answer(int fd)
{
    struct request request;
    if (!rt_read_all(fd, &request, sizeof request)) {
        return false;
    }
    void *data = rt_alloc_bulk(request.size, 1);
    struct verdict verdict = {0};
    verdict.ok = rt_read_all(fd, data, request.size) &&
                 exr_decode_here(&verdict.pixels, data, request.size, request.pixels_max, &verdict.error);
    free(data);
    bool sent = rt_write_all(fd, &verdict, sizeof verdict) &&
                rt_write_all(fd, verdict.pixels.rgba, rgba_bytes(&verdict.pixels));
    free(verdict.pixels.rgba);
    return sent;
}

/* Runs before main, so that every program that links this file can be its own decoder. */
__attribute__((constructor)) static void decode_if_started_for_it(void)
{
    if (strcmp(program_invocation_name, DECODER_NAME) == 0) {
        /* An abort here is an answer, which calls for neither a core file nor the assertion's text. */
        prctl(PR_SET_DUMPABLE, 0);
        close(STDERR_FILENO);
        _exit(!answer(STDIN_FILENO));
    }
}

/* Returns 0 or an error number. */
static int start_decoder(pid_t *child, int fd)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    int failure = posix_spawn_file_actions_adddup2(&actions, fd, STDIN_FILENO);
    if (!failure) {
        failure = posix_spawn(child, "/proc/self/exe", &actions, NULL, (char *[]){DECODER_NAME, NULL}, environ);
    }
    posix_spawn_file_actions_destroy(&actions);
    return failure;
}

static bool ask(int fd, struct request request, const void *data, struct rt_exr_pixels *out, struct rt_error *err)
{
    struct verdict verdict;
    if (rt_write_all(fd, &request, sizeof request) && rt_write_all(fd, data, request.size) &&
        rt_read_all(fd, &verdict, sizeof verdict)) {
        if (!verdict.ok) {
            *err = verdict.error;
            return false;
        }
        verdict.pixels.rgba = rt_alloc_bulk(rgba_bytes(&verdict.pixels), 1);
        if (rt_read_all(fd, verdict.pixels.rgba, rgba_bytes(&verdict.pixels))) {
            *out = verdict.pixels;
            return true;
        }
        free(verdict.pixels.rgba);
    }
    return rt_fail(err, RT_INVALID, "cannot read the EXR file: it is damaged, or too large for the memory");
}

bool rt_exr_decode(struct rt_exr_pixels *out, const void *data, size_t size, size_t pixels_max, struct rt_error *err)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) {
        return rt_fail_errno(err, "cannot start the EXR decoder");
    }
    pid_t child = 0;
    errno = start_decoder(&child, ends[1]);
    bool started = !errno || rt_fail_errno(err, "cannot start the EXR decoder");
    close(ends[1]);
    bool ok = started && ask(ends[0], (struct request){size, pixels_max}, data, out, err);
    close(ends[0]);
    if (started) {
        TEMP_FAILURE_RETRY(waitpid(child, NULL, 0));
    }
    return ok;
}
