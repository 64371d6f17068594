#include "common/import/blend/blender.h"

#include "common/base/clock.h"
#include "common/base/file.h"
#include "common/base/log.h"
#include "common/base/memory.h"
#include "common/base/module.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { QUIET_MS = 3000, LAST_WORDS_BYTES = 600, NOT_STARTED = 127 };

static char *search_path(const char *name)
{
    const char *folders = getenv("PATH");
    for (const char *at = folders ? folders : ""; *at; at += *at == ':') {
        int length = (int)strcspn(at, ":");
        char *path = rt_format("%.*s/%s", length, at, name);
        if (length && access(path, X_OK) == 0) {
            return path;
        }
        free(path);
        at += length;
    }
    return NULL;
}

static char *find_blender(struct rt_error *err)
{
    const char *named = getenv("RTFARM_BLENDER");
    if (!named || !*named) {
        char *path = search_path("blender");
        if (!path) {
            rt_fail(err, RT_NOT_FOUND,
                    "reading a .blend file takes Blender, which is not on PATH; install it, or name it in "
                    "RTFARM_BLENDER");
        }
        return path;
    }
    char *path = !strchr(named, '/') ? search_path(named) : access(named, X_OK) == 0 ? rt_strdup(named) : NULL;
    if (!path) {
        rt_fail(err, RT_NOT_FOUND, "RTFARM_BLENDER names %s, and there is no such program", named);
    }
    return path;
}

/* The list ends in NULL, and borrows its texts. */
static struct rt_list command_for(char *blender, char *script, const struct rt_list *arguments)
{
    static char *const FLAGS[] = {"--background", "--factory-startup", "--disable-autoexec", "-noaudio", "--python"};
    struct rt_list command = {0};
    rt_list_append(&command, blender);
    bool is_python = strncmp(rt_path_last_part(blender), "python", strlen("python")) == 0;
    for (size_t index = 0; !is_python && index < RT_COUNT_OF(FLAGS); index++) {
        rt_list_append(&command, FLAGS[index]);
    }
    rt_list_append(&command, script);
    rt_list_append(&command, "--");
    for (size_t index = 0; index < arguments->count; index++) {
        rt_list_append(&command, arguments->items[index]);
    }
    rt_list_append(&command, NULL);
    return command;
}

/* Debian's Blender takes Python's modules from beside the first python3 on PATH, so its own folder comes first. */
static struct rt_list environment_for(const char *blender, const struct rt_scratch *scratch)
{
    struct rt_list environment = {0};
    char *real = realpath(blender, NULL), *folder = rt_path_folder(real ? real : blender);
    const char *path = getenv("PATH");
    rt_list_append(&environment, rt_format("PATH=%s:%s", folder, path ? path : "/bin"));
    rt_list_append(&environment, rt_format("TMPDIR=%s", scratch->path));
    for (char **entry = environ; *entry; entry++) {
        if (strncmp(*entry, "PATH=", strlen("PATH=")) != 0 && strncmp(*entry, "TMPDIR=", strlen("TMPDIR=")) != 0) {
            rt_list_append(&environment, rt_strdup(*entry));
        }
    }
    rt_list_append(&environment, NULL);
    free(folder);
    free(real);
    return environment;
}

static pid_t start(const struct rt_list *command, const struct rt_list *environment, int output_fd, int keep_fd)
{
    pid_t child = fork();
    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
        dup2(output_fd, STDOUT_FILENO);
        dup2(output_fd, STDERR_FILENO);
        fcntl(keep_fd, F_SETFD, 0);
        execve(command->items[0], (char **)command->items, (char **)environment->items);
        _exit(NOT_STARTED);
    }
    return child;
}

/* Takes the descriptor. A quick export says nothing. */
static void follow(int fd, struct rt_buffer *last_words)
{
    static const char PROGRESS[] = "rtfarm: ";
    FILE *stream = fdopen(fd, "r");
    char *line = NULL;
    size_t capacity = 0;
    uint64_t said_ms = rt_now_ms();
    while (stream && getline(&line, &capacity, stream) >= 0) {
        line[strcspn(line, "\r\n")] = 0;
        if (strncmp(line, PROGRESS, strlen(PROGRESS)) != 0) {
            const char *words = line + strspn(line, " ^~");
            rt_buffer_printf(last_words, "%s%s", last_words->size && *words ? " / " : "", words);
            rt_buffer_drop_front(last_words, last_words->size - RT_MIN(last_words->size, LAST_WORDS_BYTES));
        } else if (rt_now_ms() - said_ms >= QUIET_MS) {
            rt_log_info("Blender is %s", line + strlen(PROGRESS));
            said_ms = rt_now_ms();
        }
    }
    free(line);
    if (stream) {
        fclose(stream);
    } else {
        close(fd);
    }
}

static bool explain(const char *blender, int status, const struct rt_buffer *last_words, struct rt_error *err)
{
    const char *words = last_words->size ? (const char *)last_words->data : "nothing";
    if (WIFSIGNALED(status)) {
        return rt_fail(err, RT_IO, "%s crashed (%s) after printing: %s", blender, strsignal(WTERMSIG(status)), words);
    }
    if (WEXITSTATUS(status) == NOT_STARTED && !last_words->size) {
        return rt_fail(err, RT_IO, "%s could not be started", blender);
    }
    return rt_fail(err, RT_IO, "%s did not export it, and printed: %s", blender, words);
}

static bool run(const struct rt_list *command, const struct rt_scratch *scratch, const char *report_path,
                struct rt_error *err)
{
    const char *blender = command->items[0];
    int ends[2], status = 0;
    if (pipe2(ends, O_CLOEXEC) != 0) {
        return rt_fail_errno(err, "cannot start %s", blender);
    }
    struct rt_list environment = environment_for(blender, scratch);
    pid_t child = start(command, &environment, ends[1], scratch->keep_fd);
    bool ok = child > 0 || rt_fail_errno(err, "cannot start %s", blender);
    close(ends[1]);
    struct rt_buffer last_words = {0};
    follow(ends[0], &last_words);
    if (ok) {
        TEMP_FAILURE_RETRY(waitpid(child, &status, 0));
        ok = access(report_path, F_OK) == 0 || explain(blender, status, &last_words, err);
    }
    rt_buffer_release(&last_words);
    rt_list_free_items(&environment);
    return ok;
}

bool rt_blender_run(const struct rt_list *arguments, const struct rt_scratch *scratch, const char *report_path,
                    struct rt_error *err)
{
    char *blender = find_blender(err);
    char *script = blender ? rt_module_path("blender/export.py", err) : NULL;
    bool ok = script && (access(script, R_OK) == 0 || rt_fail_errno(err, "rtfarm's exporter is missing: %s", script));
    if (ok) {
        struct rt_list command = command_for(blender, script, arguments);
        ok = run(&command, scratch, report_path, err);
        rt_list_release(&command);
    }
    free(script);
    free(blender);
    return ok;
}
