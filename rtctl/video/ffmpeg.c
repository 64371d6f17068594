#include "rtctl/video/ffmpeg.h"

#include "common/base/file.h"
#include "common/base/list.h"
#include "common/base/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static const struct container CONTAINERS[] = {
    {".mp4", "libx264", false, (const char *const[]){"-crf", "16", "-movflags", "+faststart", "-f", "mp4", NULL}},
    {".webm", "libvpx-vp9", true,
     (const char *const[]){"-crf", "22", "-b:v", "0", "-cpu-used", "3", "-row-mt", "1", "-f", "webm", NULL}},
};

/* Left alone, ffmpeg converts by BT.601 and says nothing, while players assume BT.709. */
static const char TO_BT709[] = "scale=out_color_matrix=bt709:out_range=tv:flags=bicubic+accurate_rnd+full_chroma_inp,"
                               "setparams=colorspace=bt709:color_primaries=bt709:color_trc=bt709:range=tv";

const struct container *container_of(const char *name)
{
    for (size_t index = 0; index < RT_COUNT_OF(CONTAINERS); index++) {
        if (strcasecmp(rt_path_extension(name), CONTAINERS[index].ending) == 0) {
            return &CONTAINERS[index];
        }
    }
    return NULL;
}

/* 29.97 and its like stand for so many thousand in 1001 seconds. */
static char *rate_text(float fps)
{
    double thousands = round(fps * 1.001);
    bool is_broadcast = fps != roundf(fps) && fabs(fps * 1.001 - thousands) < 1e-4 * thousands;
    return is_broadcast ? rt_format("%.0f000/1001", thousands) : rt_format("%.7g", fps);
}

static void add_words(struct rt_list *list, const char *const *words)
{
    while (*words) {
        rt_list_append(list, rt_strdup(*words++));
    }
}

/* Without -xerror, ffmpeg ends with status 0 when it cannot write the end of the file, as on a full disk. */
static struct rt_list command_line(const struct container *container, struct ffmpeg_input input)
{
    struct rt_list words = {0};
    add_words(&words, (const char *const[]){"ffmpeg", "-loglevel", "error", "-xerror", "-y", "-f", "rawvideo",
                                            "-pixel_format", "rgba", "-video_size", NULL});
    rt_list_append(&words, rt_format("%ux%u", input.width, input.height));
    rt_list_append(&words, rt_strdup("-framerate"));
    rt_list_append(&words, rate_text(input.fps));
    add_words(&words, (const char *const[]){"-i", "pipe:0", "-vf", TO_BT709, "-c:v", container->encoder, "-pix_fmt",
                                            input.has_alpha ? "yuva420p" : "yuv420p", NULL});
    add_words(&words, (const char *const[]){"-colorspace", "bt709", "-color_primaries", "bt709", "-color_trc", "bt709",
                                            "-color_range", "tv", NULL});
    add_words(&words, container->arguments);
    /* Not pipe:1, since it must go back to write the file's index. */
    add_words(&words, (const char *const[]){"file:/proc/self/fd/1", NULL});
    rt_list_append(&words, NULL);
    return words;
}

bool ffmpeg_start(struct ffmpeg *ffmpeg, const struct container *container, struct ffmpeg_input input,
                  struct rt_error *err)
{
    *ffmpeg = (struct ffmpeg){.frames_fd = -1, .output = tmpfile()};
    int ends[2];
    if (!ffmpeg->output || pipe2(ends, O_CLOEXEC) != 0) {
        return rt_fail_errno(err, "cannot make a temporary file for ffmpeg");
    }
    ffmpeg->frames_fd = ends[1];
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[0], STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, fileno(ffmpeg->output), STDOUT_FILENO);
    struct rt_list words = command_line(container, input);
    int status = posix_spawnp(&ffmpeg->process, "ffmpeg", &actions, NULL, (char *const *)words.items, environ);
    rt_list_free_items(&words);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[0]);
    if (status == 0) {
        return true;
    }
    ffmpeg->process = 0;
    errno = status;
    return status == ENOENT
               ? rt_fail(err, RT_NOT_FOUND, "ffmpeg is not on the PATH; install it, as with 'apt install ffmpeg'")
               : rt_fail_errno(err, "cannot run ffmpeg");
}

static int reap(struct ffmpeg *ffmpeg)
{
    int status = -1;
    if (ffmpeg->frames_fd >= 0) {
        close(ffmpeg->frames_fd);
    }
    while (ffmpeg->process && waitpid(ffmpeg->process, &status, 0) < 0 && errno == EINTR) {
    }
    ffmpeg->frames_fd = -1;
    ffmpeg->process = 0;
    return status;
}

bool ffmpeg_finish(struct ffmpeg *ffmpeg, struct rt_error *err)
{
    int status = reap(ffmpeg);
    return status == 0 ||
           (WIFSIGNALED(status) ? rt_fail(err, RT_IO, "ffmpeg was ended by signal %d", WTERMSIG(status))
                                : rt_fail(err, RT_IO, "ffmpeg failed with status %d", WEXITSTATUS(status)));
}

void ffmpeg_release(struct ffmpeg *ffmpeg)
{
    if (ffmpeg->process) {
        kill(ffmpeg->process, SIGKILL);
    }
    reap(ffmpeg);
    if (ffmpeg->output) {
        fclose(ffmpeg->output);
    }
    ffmpeg->output = NULL;
}
