#include "rtctl/farm/follow.h"

#include "common/base/log.h"
#include "common/base/memory.h"
#include "rtctl/farm/download.h"
#include "rtctl/farm/job.h"
#include "rtctl/farm/options.h"

#include <inttypes.h>
#include <stdlib.h>

struct following {
    uint64_t job_id;
    const char *folder;
    double submitted_at; /* 0 until the first report */
    uint32_t saved_count;
    struct download download;
    char waiting[512]; /* the last reason that was shown for the job's standing still */
};

void follow_catch_interrupt(struct client *client, uint64_t job_id, const char *folder)
{
    char *line = farm_command_line("wait", job_id, folder);
    client_catch_interrupt(client,
                           rt_format("job %" PRIu64 " keeps running on the farm; to get back to it: %s", job_id, line));
    free(line);
}

static void show_progress(struct client *client, struct following *following, const cJSON *job)
{
    const char *waiting = json_text(job, "waiting");
    if (*waiting && !json_text_is(job, "waiting", following->waiting)) {
        progress_clear(&client->progress);
        rt_log_info("job %" PRIu64 ": %s", following->job_id, waiting);
    }
    snprintf(following->waiting, sizeof following->waiting, "%s", waiting);

    double share = json_number(job, "progress");
    if (job_has_ended(job) || !progress_is_due(&client->progress, share)) {
        return;
    }
    struct rt_buffer detail = {0};
    uint64_t frame_count = json_count(job, "frame_count"), worker_count = json_count(job, "worker_count");
    rt_buffer_printf(&detail, "job %" PRIu64 " %s", following->job_id, json_text(job, "state"));
    if (worker_count) {
        rt_buffer_printf(&detail, " on %" PRIu64 " worker%s", worker_count, plural(worker_count));
    }
    if (frame_count > 1) {
        rt_buffer_printf(&detail, ", %" PRIu64 " of %" PRIu64 " frames", json_count(job, "frames_done"), frame_count);
    }
    progress_show(&client->progress, share, json_has_number(job, "eta_s") ? json_number(job, "eta_s") : -1,
                  (const char *)detail.data);
    rt_buffer_release(&detail);
}

static bool report_end(struct client *client, const struct following *following, const cJSON *job, struct rt_error *err)
{
    progress_clear(&client->progress);
    if (!job_is_sound(job, err)) {
        return false;
    }
    char *line = farm_command_line("fetch", following->job_id, NULL);
    rt_log_info("job %" PRIu64 " done in %s%s%s", following->job_id, duration_text(job_elapsed_s(job)).text,
                following->folder ? "" : "; to get its images: ", following->folder ? "" : line);
    free(line);
    return true;
}

/* Ids start from 1 in each state folder. A report comes before any image, so no stranger's file is written. */
static bool check_same_job(struct following *following, const cJSON *job, struct rt_error *err)
{
    double before = following->submitted_at;
    following->submitted_at = json_number(job, "submitted_at");
    return before == 0 || before == following->submitted_at ||
           rt_fail(err, RT_NOT_FOUND,
                   "job %" PRIu64 " is now another job: the master was restarted on an empty or different --state",
                   following->job_id);
}

static bool take_report(struct client *client, struct following *following, const struct message *message,
                        struct rt_error *err)
{
    cJSON *job = json_parse(message->json, err);
    bool ok = job && check_same_job(following, job, err);
    if (ok && message->kind == MESSAGE_REPLY) {
        ok = report_end(client, following, job, err);
    } else if (ok) {
        show_progress(client, following, job);
    }
    cJSON_Delete(job);
    return ok;
}

static bool take_image_part(struct client *client, struct following *following, const struct message *message,
                            struct rt_error *err)
{
    struct download *download = &following->download;
    if (!following->folder) {
        return client_fail_unexpected(message, err);
    }
    if (!download_add(download, message, err)) {
        return false;
    }
    if (!download_is_whole(download)) {
        return true;
    }
    progress_clear(&client->progress);
    following->saved_count++;
    return download_save(download, following->folder, download->file.name, err);
}

static bool watch(struct client *client, void *context, struct rt_error *err)
{
    struct following *following = context;
    download_release(&following->download);
    struct message message = {MESSAGE_WATCH, .watch = {.job_id = following->job_id,
                                                       .send_images = following->folder != NULL,
                                                       .skip_count = following->saved_count}};
    client_send(client, &message);
    while (message.kind != MESSAGE_REPLY) {
        if (!client_receive(client, &message, err)) {
            return false;
        }
        bool is_report = message.kind == MESSAGE_PROGRESS || message.kind == MESSAGE_REPLY;
        if (!(is_report ? take_report : take_image_part)(client, following, &message, err)) {
            return false;
        }
    }
    return true;
}

bool follow_job(struct client *client, uint64_t job_id, const char *folder, struct rt_error *err)
{
    struct following following = {.job_id = job_id, .folder = folder};
    client->patient = true;
    progress_init(&client->progress);
    bool ok = client_converse(client, watch, &following, err);
    download_release(&following.download);
    return ok;
}
