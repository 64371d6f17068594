#include "rtctl/farm/follow.h"

#include "common/base/log.h"
#include "common/base/memory.h"
#include "rtctl/farm/job.h"
#include "rtctl/farm/options.h"

#include <inttypes.h>
#include <stdlib.h>

struct following {
    uint64_t job_id;
    struct download *download;
    bool no_wait;
    double submitted_at; /* 0 until the first report */
    char waiting[512];   /* the last reason that was shown for the job's standing still */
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
    uint64_t warning_count = json_count(job, "warning_count");
    char warnings[64];
    snprintf(warnings, sizeof warnings, ", with %" PRIu64 " warning%s", warning_count, plural(warning_count));
    rt_log_info("job %" PRIu64 " done in %s%s%s%s", following->job_id,
                duration_text(json_number(job, "elapsed_s")).text, warning_count ? warnings : "",
                following->download ? "" : "; to get its images: ", following->download ? "" : line);
    free(line);
    return true;
}

/* A state folder restored from a backup keeps its identity, but gives out ids again. */
static bool check_same_job(struct following *following, const cJSON *job, struct rt_error *err)
{
    double before = following->submitted_at;
    following->submitted_at = json_number(job, "submitted_at");
    return before == 0 || before == following->submitted_at || job_fail_swapped(following->job_id, err);
}

static bool take_report(struct client *client, struct following *following, const struct message *message,
                        struct rt_error *err)
{
    cJSON *job = json_parse(message->json, err);
    bool ok = job && check_same_job(following, job, err), is_told = ok && !following->no_wait;
    if (is_told && message->kind == MESSAGE_REPLY) {
        ok = report_end(client, following, job, err);
    } else if (is_told) {
        show_progress(client, following, job);
    }
    cJSON_Delete(job);
    return ok;
}

static bool take_image_part(struct client *client, struct following *following, const struct message *message,
                            struct rt_error *err)
{
    return following->download ? download_add(following->download, client, message, err)
                               : client_fail_unexpected(message, err);
}

static bool watch(struct client *client, void *context, struct rt_error *err)
{
    struct following *following = context;
    struct message message = {MESSAGE_WATCH, .watch = {.job_id = following->job_id, .no_wait = following->no_wait}};
    if (following->download) {
        download_restart(following->download);
        message.watch.send_images = true;
        message.watch.skip_count = following->download->saved_count;
    }
    client->job_id = following->job_id;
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

bool follow_job(struct client *client, uint64_t job_id, struct download *download, struct rt_error *err)
{
    client->patient = true;
    progress_init(&client->progress);
    bool ok = client_converse(client, watch, &(struct following){.job_id = job_id, .download = download}, err);
    if (!ok) {
        client_hang_up(client); /* The master may be in the middle of an image. */
    }
    return ok;
}

bool follow_finished_images(struct client *client, uint64_t job_id, struct download *download, struct rt_error *err)
{
    download->saved_count = 0;
    download->is_partial = false;
    struct following following = {.job_id = job_id, .download = download, .no_wait = true};
    return client_converse(client, watch, &following, err);
}
