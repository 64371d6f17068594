/* rtctl jobs, workers, logs and stats. */
#include "common/base/log.h"
#include "common/base/memory.h"
#include "rtctl/commands/command.h"
#include "rtctl/farm/job.h"
#include "rtctl/farm/options.h"
#include "rtctl/farm/pages.h"
#include "rtctl/farm/request.h"
#include "rtctl/terminal/table.h"

#include <stdlib.h>

enum { JOBS_ON_TERMINAL_MAX = 40, FOLLOW_EVERY_MS = 500 };

struct report {
    struct farm_arguments arguments;
    struct message_request request;
    bool has_limit, follow;
    void (*add_to_page)(struct rt_buffer *page, const cJSON *reply);
    const char *if_empty; /* said instead of a table with no rows */
};

enum { KEY_STATE = FARM_KEY_FIRST_FREE, KEY_LIMIT };

static uint32_t read_states(struct argp_state *state, const char *text)
{
    const char *names[JOB_STATE_COUNT + 1] = {0};
    for (enum job_state job_state = 0; job_state < JOB_STATE_COUNT; job_state++) {
        names[job_state] = job_state_name(job_state);
    }
    return rt_option_set(state, "--state", text, names);
}

static error_t on_option(int key, char *text, struct argp_state *state)
{
    struct report *report = state->input;
    switch (key) {
    case KEY_STATE:
        report->request.states |= read_states(state, text);
        return 0;
    case KEY_LIMIT:
        report->request.limit = (uint32_t)rt_option_integer(state, "--limit", text, 0, INT32_MAX);
        report->has_limit = true;
        return 0;
    case 'f':
        report->follow = true;
        return 0;
    default:
        return farm_on_argument(key, text, state);
    }
}

static void print_reply(const struct report *report, const cJSON *reply)
{
    struct rt_buffer page = {0};
    if (report->arguments.json) {
        json_append(&page, reply);
    } else if (report->if_empty && !cJSON_GetArraySize(reply)) {
        rt_log_info("%s", report->if_empty);
    } else {
        report->add_to_page(&page, reply);
    }
    page_print(&page);
}

static bool print_once(struct report *report, struct client *client, struct rt_error *err)
{
    bool is_paged = report->request.verb == REQUEST_JOBS || report->request.verb == REQUEST_LOGS;
    cJSON *reply = is_paged ? client_request_list(client, report->request, NULL, err)
                            : client_request(client, report->request, err);
    if (!reply) {
        return false;
    }
    uint32_t count = (uint32_t)cJSON_GetArraySize(reply);
    if (count || !report->follow) {
        print_reply(report, reply);
    }
    if (count && count == report->request.limit && !report->has_limit) {
        rt_log_info("these are the newest %u; --limit 0 lists all", count);
    }
    report->request.offset += count;
    cJSON_Delete(reply);
    return true;
}

/* The state is read before the events, so the last round has them all. */
static bool follow_log(struct report *report, struct client *client, struct rt_error *err)
{
    client->patient = true;
    for (bool ended = false; !ended && !ferror(stdout);) {
        struct message_request request = {.verb = REQUEST_JOB, .job_id = report->request.job_id, .limit = 1};
        cJSON *job = client_request(client, request, err);
        ended = job_has_ended(job);
        cJSON_Delete(job);
        if (!job || !print_once(report, client, err) || (!ended && !client_sleep(client, FOLLOW_EVERY_MS, err))) {
            return false;
        }
    }
    return true;
}

static bool run_report(struct report *report, struct rt_error *err)
{
    struct client client;
    bool ok = client_init(&client, err) &&
              (!report->arguments.count || job_id_parse(&report->request.job_id, report->arguments.words[0], err)) &&
              (report->follow ? follow_log : print_once)(report, &client, err);
    client_release(&client);
    return ok;
}

static const struct argp_option jobs_options[] = {
    {"state", KEY_STATE, "queued|running|paused|done|failed|cancelled", 0, "Only these states, separated by commas", 0},
    {"limit", KEY_LIMIT, "N", 0, "Only the newest N; 0 is all (default: 40 on a terminal, otherwise all)", 0},
    FARM_JSON_OPTION,
    {0},
};

static const struct argp jobs_argp = {
    .options = jobs_options,
    .parser = on_option,
    .doc = "List jobs, newest first.\v"
           "Examples:\n"
           "  rtctl jobs --state queued,running\n"
           "  rtctl jobs --state failed --json | jq '.[].error'",
    .children = farm_children,
};

static bool run_jobs(int argc, char **argv, struct rt_error *err)
{
    struct report report = {.request.verb = REQUEST_JOBS, .add_to_page = page_add_jobs};
    command_parse(&jobs_argp, argc, argv, &report);
    report.if_empty = report.request.states ? "no job is in that state" : "no jobs; 'rtctl submit SCENE' makes one";
    if (!report.has_limit && !report.arguments.json && terminal_is_live(stdout)) {
        report.request.limit = JOBS_ON_TERMINAL_MAX;
    }
    return run_report(&report, err);
}

const struct command jobs_command = {"jobs", "List jobs", &jobs_argp, run_jobs};

static const struct argp workers_argp = {
    .options = farm_json_options,
    .parser = on_option,
    .doc = "List the connected workers: what each is doing, its speed, and the bytes of scenes that it was sent.\v"
           "Examples:\n"
           "  rtctl workers --json | jq 'map(.threads) | add'",
    .children = farm_children,
};

static bool run_workers(int argc, char **argv, struct rt_error *err)
{
    struct report report = {.request.verb = REQUEST_WORKERS, .add_to_page = page_add_workers};
    command_parse(&workers_argp, argc, argv, &report);
    char *line = farm_worker_command_line(), *advice = rt_format("no workers; start one with: %s", line);
    report.if_empty = advice;
    bool ok = run_report(&report, err);
    free(advice);
    free(line);
    return ok;
}

const struct command workers_command = {"workers", "List workers", &workers_argp, run_workers};

static const struct argp_option logs_options[] = {
    {"follow", 'f', 0, 0, "Print new events as they come, until the job ends", 0},
    FARM_JSON_OPTION,
    {0},
};

static const struct argp logs_argp = {
    .options = logs_options,
    .parser = on_option,
    .args_doc = "ID",
    .doc = "Print what happened to a job, and on which worker, oldest first.\v"
           "Examples:\n"
           "  rtctl logs 12 --follow",
    .children = farm_children,
};

static bool run_logs(int argc, char **argv, struct rt_error *err)
{
    struct report report = {.arguments = {MISSING_JOB_ID, .count_min = 1, .count_max = 1},
                            .request.verb = REQUEST_LOGS,
                            .add_to_page = page_add_events};
    command_parse(&logs_argp, argc, argv, &report);
    return run_report(&report, err);
}

const struct command logs_command = {"logs", "Print what happened to a job", &logs_argp, run_logs};

static const struct argp stats_argp = {
    .options = farm_json_options,
    .parser = on_option,
    .args_doc = "ID",
    .doc = "Print a job's rays, and its time by stage and by worker. Stages are summed over the workers: fetching the "
           "scene, loading it, building BVHs and tracing. Assembling is the master's.\v"
           "Examples:\n"
           "  rtctl stats 12",
    .children = farm_children,
};

static bool run_stats(int argc, char **argv, struct rt_error *err)
{
    struct report report = {.arguments = {MISSING_JOB_ID, .count_min = 1, .count_max = 1},
                            .request.verb = REQUEST_STATS,
                            .add_to_page = page_add_stats};
    command_parse(&stats_argp, argc, argv, &report);
    return run_report(&report, err);
}

const struct command stats_command = {"stats", "Print where a job's time went", &stats_argp, run_stats};
