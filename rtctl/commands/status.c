/* rtctl status: one job or the whole farm, once or kept up to date. */
#include "common/base/memory.h"
#include "rtctl/commands/command.h"
#include "rtctl/farm/job.h"
#include "rtctl/farm/options.h"
#include "rtctl/farm/pages.h"
#include "rtctl/farm/request.h"
#include "rtctl/terminal/table.h"

#include <inttypes.h>
#include <string.h>

enum { REDRAW_MS = 500, REPRINT_MS = 1000 };
/* Either page fits a terminal of 24 lines, as one that scrolls could not be drawn over. */
enum { JOBS_SHOWN_MAX = 15, IMAGES_SHOWN_MAX = 10, DONE_IMAGES_SHOWN = 2 };

struct status {
    struct farm_arguments arguments;
    bool watch;
    uint64_t job_id; /* 0 for the farm */
};

enum { KEY_WATCH = FARM_KEY_FIRST_FREE };

static error_t on_option(int key, char *text, struct argp_state *state)
{
    ((struct status *)state->input)->watch |= key == KEY_WATCH;
    return key == KEY_WATCH ? 0 : farm_on_argument(key, text, state);
}

static const struct argp_option option_table[] = {
    {"watch", KEY_WATCH, 0, 0, "Keep it up to date, until the job ends or Ctrl-C", 0},
    FARM_JSON_OPTION,
    {0},
};

static const struct argp status_argp = {
    .options = option_table,
    .parser = on_option,
    .args_doc = "[ID]",
    .doc = "Show a job and its images or, with no id, the farm and its unfinished jobs. A job's JSON is the same as "
           "the status port's.\v"
           "Examples:\n"
           "  rtctl status --watch\n"
           "  rtctl status 12 --json | jq .progress",
    .children = farm_children,
};

/* Running jobs come first: behind a long queue, the newest would show none of the work. */
static bool describe_farm(struct client *client, const cJSON *farm, struct rt_buffer *page, struct rt_error *err)
{
    static const enum job_state order[] = {JOB_RUNNING, JOB_QUEUED, JOB_PAUSED};
    cJSON *shown = cJSON_CreateArray();
    uint64_t shown_count = 0, unfinished_count = 0;
    bool ok = true;
    for (size_t index = 0; ok && index < RT_COUNT_OF(order); index++) {
        uint64_t count = json_count(json_member(farm, "jobs"), job_state_name(order[index]));
        struct message_request request = {
            .verb = REQUEST_JOBS, .states = 1U << order[index], .limit = (uint32_t)(JOBS_SHOWN_MAX - shown_count)};
        cJSON *jobs = count && request.limit ? client_request(client, request, err) : cJSON_CreateArray();
        ok = jobs != NULL;
        for (cJSON *job; (job = cJSON_DetachItemFromArray(jobs, 0)); shown_count++) {
            cJSON_AddItemToArray(shown, job);
        }
        cJSON_Delete(jobs);
        unfinished_count += count;
    }
    page_add_farm(page, farm);
    if (shown_count) {
        rt_buffer_append(page, "\n", 1);
        page_add_jobs(page, shown);
    }
    if (unfinished_count > JOBS_SHOWN_MAX) {
        rt_buffer_printf(page, "and %" PRIu64 " more; 'rtctl jobs' lists them\n", unfinished_count - JOBS_SHOWN_MAX);
    }
    cJSON_Delete(shown);
    return ok;
}

/* The job with just the stretch of its images where the work is. */
static cJSON *request_job_at_work(struct client *client, uint64_t job_id, struct rt_error *err)
{
    struct message_request request = {.verb = REQUEST_JOB, .job_id = job_id, .limit = IMAGES_SHOWN_MAX};
    cJSON *job = client_request(client, request, err);
    uint64_t count = json_count(job, "image_count"), done_count = json_count(job, "images_done");
    if (count <= IMAGES_SHOWN_MAX || done_count <= DONE_IMAGES_SHOWN || done_count == count) {
        return job;
    }
    cJSON_Delete(job);
    request.offset = (uint32_t)RT_MIN(done_count - DONE_IMAGES_SHOWN, count - IMAGES_SHOWN_MAX);
    return client_request(client, request, err);
}

static bool describe(const struct status *status, struct client *client, struct rt_buffer *page, bool *ended,
                     struct rt_error *err)
{
    struct message_request request = {.verb = status->job_id ? REQUEST_JOB : REQUEST_FARM, .job_id = status->job_id};
    cJSON *reply = status->job_id && !status->arguments.json ? request_job_at_work(client, status->job_id, err)
                                                             : client_request_list(client, request, "images", err);
    bool ok = reply != NULL;
    if (ok && status->arguments.json) {
        json_append(page, reply);
    } else if (ok && status->job_id) {
        page_add_job(page, reply);
    } else if (ok) {
        ok = describe_farm(client, reply, page, err);
    }
    *ended = job_has_ended(reply);
    cJSON_Delete(reply);
    return ok;
}

/* Draws over the last page line by line, which does not flicker as clearing the screen does. */
static void redraw(const char *page, bool first)
{
    fputs(first ? "\033[H\033[2J" : "\033[H", stdout);
    for (size_t length; *page; page += length + (page[length] == '\n')) {
        length = strcspn(page, "\n");
        printf("%.*s\033[K\n", (int)length, page);
    }
    fputs("\033[J", stdout);
}

static bool watch(const struct status *status, struct client *client, struct rt_error *err)
{
    bool live = terminal_is_live(stdout) && !status->arguments.json, ok = true, ended = false;
    struct rt_buffer shown = {0};
    client->patient = true;
    /* The second test ends `rtctl status --watch | head` once its reader has gone. */
    while (ok && !ended && !ferror(stdout)) {
        struct rt_buffer page = {0};
        ok = describe(status, client, &page, &ended, err);
        if (ok && live) {
            redraw((const char *)page.data, !shown.data);
        } else if (ok && (!shown.data || strcmp((const char *)shown.data, (const char *)page.data) != 0)) {
            printf("%s%s", shown.data && !status->arguments.json ? "\n" : "", (const char *)page.data);
        }
        fflush(stdout);
        rt_buffer_release(&shown);
        shown = page;
        ok = ok && (ended || client_sleep(client, live ? REDRAW_MS : REPRINT_MS, err));
    }
    rt_buffer_release(&shown);
    return ok;
}

static bool show_once(const struct status *status, struct client *client, struct rt_error *err)
{
    struct rt_buffer page = {0};
    bool ended, ok = describe(status, client, &page, &ended, err);
    page_print(&page);
    return ok;
}

static bool run(int argc, char **argv, struct rt_error *err)
{
    struct status status = {.arguments.count_max = 1};
    command_parse(&status_argp, argc, argv, &status);
    struct client client;
    bool ok = client_init(&client, err) &&
              (!status.arguments.count || job_id_parse(&status.job_id, status.arguments.words[0], err)) &&
              (status.watch ? watch : show_once)(&status, &client, err);
    client_release(&client);
    return ok;
}

const struct command status_command = {"status", "Show a job, or the whole farm", &status_argp, run};
