/* The denoiser's process: one task, through Open Image Denoise. It links nothing but the C library. */
#include "common/denoise/process/library.h"
#include "common/denoise/process/task.h"

#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

struct session {
    struct oidn oidn;
    void *device;
    struct denoise_task *task;
    unsigned finished_count; /* of filters */
};

static bool check(const struct session *session, enum rt_code code)
{
    const char *message = NULL;
    int status = session->oidn.get_device_error(session->device, &message);
    if (status != 0) {
        struct rt_error *err = &session->task->error;
        err->code = status == OIDN_ERROR_OUT_OF_MEMORY ? RT_NO_MEMORY : code;
        snprintf(err->message, sizeof err->message, "%s", message ? message : "an unknown error");
    }
    return status == 0;
}

static bool open_device(struct session *session)
{
    const struct oidn *oidn = &session->oidn;
    session->device = oidn->new_device(OIDN_DEVICE_TYPE_CPU);
    if (session->device) {
        oidn->set_device_int(session->device, "numThreads", (int)session->task->thread_count);
        /* Pinned, the threads of two workers on one machine would all share its first cores. */
        oidn->set_device_bool(session->device, "setAffinity", false);
        oidn->commit_device(session->device);
    }
    return check(session, RT_NOT_FOUND);
}

static bool on_progress(void *context, double share)
{
    const struct session *session = context;
    session->task->done_share = (float)((session->finished_count + share) / (session->task->has_shadows ? 2 : 1));
    return true;
}

static void set_image(const struct session *session, void *filter, const char *name, size_t offset, int format)
{
    struct denoise_task *task = session->task;
    session->oidn.set_image(filter, name, task->pixels, format, task->width, task->height, offset, sizeof *task->pixels,
                            task->width * sizeof *task->pixels);
}

/* For light, the library finds its own exposure, so a scene's units do not matter. */
static bool filter_in_place(struct session *session, size_t offset, bool is_light)
{
    const struct oidn *oidn = &session->oidn;
    void *filter = oidn->new_filter(session->device, "RT");
    if (!filter) {
        return check(session, RT_INVALID);
    }
    set_image(session, filter, "color", offset, is_light ? OIDN_FORMAT_FLOAT3 : OIDN_FORMAT_FLOAT);
    set_image(session, filter, "output", offset, is_light ? OIDN_FORMAT_FLOAT3 : OIDN_FORMAT_FLOAT);
    set_image(session, filter, "albedo", offsetof(struct denoise_pixel, albedo), OIDN_FORMAT_FLOAT3);
    set_image(session, filter, "normal", offsetof(struct denoise_pixel, normal), OIDN_FORMAT_FLOAT3);
    oidn->set_filter_bool(filter, "hdr", is_light);
    oidn->set_filter_int(filter, "maxMemoryMB", DENOISE_SCRATCH_MB_MAX);
    oidn->set_monitor(filter, on_progress, session);
    oidn->commit_filter(filter);
    oidn->execute_filter(filter);
    oidn->release_filter(filter);
    session->finished_count++;
    return check(session, RT_INVALID);
}

/* When memory runs out, this process is the cheapest to lose. */
static void settle_in(void)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    FILE *score = fopen("/proc/self/oom_score_adj", "we");
    if (score) {
        fputs("1000", score);
        fclose(score);
    }
}

int main(void)
{
    struct stat status;
    struct denoise_task *task =
        fstat(STDIN_FILENO, &status) == 0 && (size_t)status.st_size >= sizeof *task
            ? mmap(NULL, (size_t)status.st_size, PROT_READ | PROT_WRITE, MAP_SHARED, STDIN_FILENO, 0)
            : MAP_FAILED;
    if (task == MAP_FAILED) {
        fputs("denoiser: this program is for rtfarm's own use\n", stderr);
        return 2;
    }
    settle_in();
    struct session session = {.task = task};
    bool ok = oidn_load(&session.oidn, &task->error) && open_device(&session) &&
              (task->width == 0 || filter_in_place(&session, offsetof(struct denoise_pixel, color), true)) &&
              (!task->has_shadows || filter_in_place(&session, offsetof(struct denoise_pixel, shadow), false));
    _exit(ok ? 0 : 1);
}
