/* The commands that change a job or a worker: cancel, pause, resume, retry, priority, rm, gc, drain and undrain. */
#include "common/base/log.h"
#include "common/base/memory.h"
#include "common/cli/duration.h"
#include "rtctl/commands/command.h"
#include "rtctl/farm/job.h"
#include "rtctl/farm/options.h"
#include "rtctl/farm/request.h"
#include "rtctl/terminal/table.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>

struct control {
    struct farm_arguments arguments;
    struct message_request request;
};

static void say_outcome(const struct message_request *request, const cJSON *reply)
{
    uint64_t removed_count = json_count(reply, "jobs_removed");
    struct words freed = bytes_text(json_count(reply, "bytes_freed"));
    const cJSON *worker;
    switch (request->verb) {
    case REQUEST_PRIORITY:
        rt_log_info("job %" PRIu64 " has priority %.0f", request->job_id, json_number(reply, "priority"));
        break;
    case REQUEST_REMOVE:
        rt_log_info("removed job %" PRIu64 ", which freed %s", request->job_id, freed.text);
        break;
    case REQUEST_GC:
        rt_log_info("removed %" PRIu64 " job%s, and freed %s", removed_count, plural(removed_count), freed.text);
        break;
    case REQUEST_DRAIN:
    case REQUEST_UNDRAIN:
        cJSON_ArrayForEach(worker, reply) {
            rt_log_info("worker %s is %s", json_text(worker, "name"), json_text(worker, "state"));
        }
        break;
    default:
        rt_log_info("job %" PRIu64 " is %s", request->job_id, json_text(reply, "state"));
    }
}

static bool ask(const struct control *control, struct client *client, struct rt_error *err)
{
    cJSON *reply = client_request(client, control->request, err);
    if (reply && control->arguments.json) {
        struct rt_buffer page = {0};
        json_append(&page, reply);
        page_print(&page);
    } else if (reply) {
        say_outcome(&control->request, reply);
    }
    cJSON_Delete(reply);
    return reply != NULL;
}

static bool aim_at(struct message_request *request, const char *word, struct rt_error *err)
{
    if (request->verb != REQUEST_DRAIN && request->verb != REQUEST_UNDRAIN) {
        return job_id_parse(&request->job_id, word, err);
    }
    snprintf(request->name, sizeof request->name, "%s", word);
    return true;
}

/* As with rm(1), one that fails does not stop the rest. The last failure is left for the caller to print. */
static bool ask_for_each(struct control *control, struct client *client, struct rt_error *err)
{
    bool ok = true;
    for (int index = 0; index < control->arguments.count; index++) {
        struct rt_error failure;
        if (aim_at(&control->request, control->arguments.words[index], &failure) && ask(control, client, &failure)) {
            continue;
        }
        if (!ok) {
            rt_log_error("%s", err->message);
        }
        ok = false;
        *err = failure;
        if (!client->open && failure.code != RT_NOT_FOUND) {
            break;
        }
    }
    return ok;
}

static bool run_control(struct control *control, struct rt_error *err)
{
    struct client client;
    bool ok = client_init(&client, err) &&
              (control->arguments.count ? ask_for_each(control, &client, err) : ask(control, &client, err));
    client_release(&client);
    return ok;
}

#define MISSING_WORKER "name a worker; 'rtctl workers' lists them"

/* A command that makes the same request for each of its arguments. */
#define FOR_EACH_COMMAND(name, request_verb, operands, missing, summary, text)                                         \
    static const struct argp name##_argp = {farm_json_options, farm_on_argument, operands, text,                       \
                                            .children = farm_children};                                                \
    static bool run_##name(int argc, char **argv, struct rt_error *err)                                                \
    {                                                                                                                  \
        struct control control = {{missing, .count_min = 1, .count_max = argc}, {.verb = (request_verb)}};             \
        command_parse(&name##_argp, argc, argv, &control);                                                             \
        return run_control(&control, err);                                                                             \
    }                                                                                                                  \
    const struct command name##_command = {#name, summary, &name##_argp, run_##name}

FOR_EACH_COMMAND(cancel, REQUEST_CANCEL, "ID...", MISSING_JOB_ID, "Stop jobs, keeping what is finished",
                 "Stop jobs at once. Finished images can still be fetched, and retry goes on from the finished tiles.\v"
                 "Examples:\n  rtctl cancel 12 13");

FOR_EACH_COMMAND(pause, REQUEST_PAUSE, "ID...", MISSING_JOB_ID, "Hold jobs, and free their workers",
                 "Hold jobs until they are resumed. Their workers turn to other jobs at once.\v"
                 "Examples:\n  rtctl pause 12");

FOR_EACH_COMMAND(resume, REQUEST_RESUME, "ID...", MISSING_JOB_ID, "Let paused jobs go on",
                 "Let paused jobs go on from their finished tiles.\vExamples:\n  rtctl resume 12");

FOR_EACH_COMMAND(retry, REQUEST_RETRY, "ID...", MISSING_JOB_ID, "Restart failed or cancelled jobs",
                 "Restart failed or cancelled jobs from their finished tiles, under the same ids.\v"
                 "Examples:\n  rtctl retry 12 && rtctl wait 12 -o out");

FOR_EACH_COMMAND(rm, REQUEST_REMOVE, "ID...", MISSING_JOB_ID, "Delete ended jobs and their images",
                 "Delete jobs that have ended, with their images, from the master. Cancel a running job first.\v"
                 "Examples:\n  rtctl fetch 12 -o out && rtctl rm 12");

FOR_EACH_COMMAND(drain, REQUEST_DRAIN, "WORKER...", MISSING_WORKER, "Give workers no more work",
                 "Give workers no more work. Each finishes what it holds, and then shows as drained.\v"
                 "Examples:\n  rtctl drain lab-07");

FOR_EACH_COMMAND(undrain, REQUEST_UNDRAIN, "WORKER...", MISSING_WORKER, "Let drained workers work again",
                 "Let drained workers take work again.\vExamples:\n  rtctl undrain lab-07");

static error_t on_priority_option(int key, char *text, struct argp_state *state)
{
    struct control *control = state->input;
    if (key != ARGP_KEY_SUCCESS) {
        return farm_on_argument(key, text, state);
    }
    text = control->arguments.words[--control->arguments.count];
    control->request.value =
        rt_option_integer(state, "a priority", text + (*text == ' '), -MESSAGE_PRIORITY_MAX, MESSAGE_PRIORITY_MAX);
    return 0;
}

static const struct argp priority_argp = {
    .options = farm_json_options,
    .parser = on_priority_option,
    .args_doc = "ID... N",
    .doc = "Set the priority of jobs. A higher one goes first, at once, and equals share the farm. Jobs start at 0.\v"
           "Examples:\n"
           "  rtctl priority 12 5\n"
           "  rtctl priority 13 14 -1",
    .children = farm_children,
};

static bool run_priority(int argc, char **argv, struct rt_error *err)
{
    /* A space in front keeps argp from taking a negative number for flags. */
    char negative[32];
    for (int index = argc - 1; index > 0; index--) {
        if (argv[index][0] == '-' && isdigit((unsigned char)argv[index][1])) {
            snprintf(negative, sizeof negative, " %s", argv[index]);
            argv[index] = negative;
            break;
        }
    }
    struct control control = {{"give a job's id and then its priority", .count_min = 2, .count_max = argc},
                              {.verb = REQUEST_PRIORITY}};
    command_parse(&priority_argp, argc, argv, &control);
    return run_control(&control, err);
}

const struct command priority_command = {"priority", "Move jobs up or down the queue", &priority_argp, run_priority};

enum { KEY_OLDER_THAN = FARM_KEY_FIRST_FREE };

static error_t on_gc_option(int key, char *text, struct argp_state *state)
{
    if (key != KEY_OLDER_THAN) {
        return farm_on_argument(key, text, state);
    }
    ((struct control *)state->input)->request.value = (int64_t)rt_option_seconds(state, "--older-than", text);
    return 0;
}

static const struct argp_option gc_options[] = {
    {"older-than", KEY_OLDER_THAN, "DURATION", 0, "Such as 12h or 30d; 0 is every job that has ended", 0},
    FARM_JSON_OPTION,
    {0},
};

static const struct argp gc_argp = {
    .options = gc_options,
    .parser = on_gc_option,
    .doc = "Free the master's disk: delete jobs that ended longer ago than its --retention, and scene data that no job "
           "needs. Without a retention or --older-than, every job stays.\v"
           "Examples:\n"
           "  rtctl gc --older-than 30d",
    .children = farm_children,
};

static bool run_gc(int argc, char **argv, struct rt_error *err)
{
    struct control control = {.request = {.verb = REQUEST_GC, .value = -1}};
    command_parse(&gc_argp, argc, argv, &control);
    return run_control(&control, err);
}

const struct command gc_command = {"gc", "Delete old jobs and unused scene data", &gc_argp, run_gc};
