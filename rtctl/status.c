/* rtctl status: one job or the whole farm, once or kept up to date. */
#include "common/base/memory.h"
#include "rtctl/command.h"
#include "rtctl/farm/client.h"
#include "rtctl/farm/job.h"
#include "rtctl/farm/options.h"
#include "rtctl/farm/pages.h"
#include "rtctl/terminal/table.h"

#include <string.h>

enum { REDRAW_MS = 500, REPRINT_MS = 1000, JOBS_SHOWN_MAX = 20 };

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

static bool describe_farm(struct client *client, const cJSON *farm, struct rt_buffer *page, struct rt_error *err)
{
    uint32_t unfinished = 1U << JOB_QUEUED | 1U << JOB_RUNNING | 1U << JOB_PAUSED;
    struct message_request request = {.verb = REQUEST_JOBS, .states = unfinished, .limit = JOBS_SHOWN_MAX};
    cJSON *jobs = client_request(client, request, err);
    page_add_farm(page, farm);
    if (cJSON_GetArraySize(jobs)) {
        rt_buffer_append(page, "\n", 1);
        page_add_jobs(page, jobs);
    }
    cJSON_Delete(jobs);
    return jobs != NULL;
}

static bool describe(const struct status *status, struct client *client, struct rt_buffer *page, bool *ended,
                     struct rt_error *err)
{
    struct message_request request = {.verb = status->job_id ? REQUEST_JOB : REQUEST_FARM, .job_id = status->job_id};
    cJSON *reply = client_request_list(client, request, "images", err);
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
