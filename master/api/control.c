/* Requests: each is answered from memory, and then completed from the store where it has to be. */
#include "master/api/control.h"

#include "common/base/clock.h"
#include "common/base/memory.h"
#include "master/api/cleanup.h"
#include "master/api/report.h"
#include "master/api/views/tiles.h"
#include "master/frames/upkeep.h"
#include "master/peers/worker.h"
#include "master/store/json.h"

#include <inttypes.h>
#include <stdlib.h>

enum { LISTED_IMAGES_MAX = 4, LISTED_WARNINGS_MAX = 4 };

struct call {
    struct master *master;
    struct message_request request;
    control_on_reply *on_reply;
    void *context;
    cJSON *reply;
    struct rt_buffer listed_job_ids;
    uint64_t assemble_ns;
    bool ok;
    struct rt_error err;
};

static void answer(void *context)
{
    struct call *call = context;
    call->on_reply(call->context, call->ok ? call->reply : NULL, &call->err);
    cJSON_Delete(call->reply);
    rt_buffer_release(&call->listed_job_ids);
    free(call);
}

static bool add_warnings(struct call *call, uint64_t job_id, uint32_t limit, cJSON *job)
{
    return store_report_warnings(call->master->store, job_id, limit, cJSON_GetObjectItemCaseSensitive(job, "warnings"),
                                 &call->err);
}

static bool complete_listed_jobs(struct call *call)
{
    const uint64_t *job_id = (const uint64_t *)call->listed_job_ids.data;
    bool ok = true;
    cJSON *job;
    cJSON_ArrayForEach(job, call->reply) {
        ok = ok && add_warnings(call, *job_id, LISTED_WARNINGS_MAX, job) &&
             store_report_images(call->master->store, *job_id++, 0, LISTED_IMAGES_MAX,
                                 cJSON_GetObjectItemCaseSensitive(job, "images"), &call->err);
    }
    return ok;
}

static void complete_from_store(void *context)
{
    struct call *call = context;
    struct store *store = call->master->store;
    const struct message_request *request = &call->request;
    if (request->verb == REQUEST_JOBS) {
        call->ok = complete_listed_jobs(call);
    } else if (request->verb == REQUEST_LOGS) {
        call->ok =
            store_report_events(store, request->job_id, request->offset, request->limit, call->reply, &call->err);
    } else if (request->verb == REQUEST_INPUTS) {
        call->ok =
            store_report_inputs(store, request->job_id, request->offset, request->limit, call->reply, &call->err);
    } else if (request->verb == REQUEST_STATS) {
        call->ok = store_report_stats(store, request->job_id, call->assemble_ns, call->reply, &call->err);
    } else {
        call->ok = add_warnings(call, request->job_id, MESSAGE_JOB_WARNINGS_MAX, call->reply) &&
                   store_report_images(store, request->job_id, request->offset, request->limit,
                                       cJSON_GetObjectItemCaseSensitive(call->reply, "images"), &call->err);
    }
}

static void ask_store(struct call *call)
{
    work_queue_add(call->master->store_queue, complete_from_store, answer, call);
}

/* On a full disk, what the store has is still worth reading. */
static void on_caught_up(void *context, const struct rt_error *err)
{
    (void)err;
    ask_store(context);
}

static void on_change_written(void *context, const struct rt_error *err)
{
    struct call *call = context;
    if (err) {
        call->ok = rt_fail(&call->err, RT_IO, "this has taken effect, but is not saved yet: %s", err->message);
    }
    if (err || cJSON_IsArray(call->reply)) {
        answer(call);
    } else {
        ask_store(call);
    }
}

static void list_jobs(struct call *call)
{
    const struct message_request *request = &call->request;
    const struct rt_list *jobs = &call->master->jobs;
    uint64_t matched_count = 0, end = (uint64_t)request->offset + request->limit;
    call->reply = cJSON_CreateArray();
    for (size_t index = jobs->count; index-- > 0 && matched_count < end;) {
        const struct job *job = jobs->items[index];
        bool matches = request->states == 0 || (request->states >> job->record.state & 1);
        if (matches && matched_count++ >= request->offset) {
            cJSON_AddItemToArray(call->reply, report_job(call->master, job));
            rt_buffer_append(&call->listed_job_ids, &job->record.id, sizeof job->record.id);
        }
    }
    ask_store(call);
}

static void report_stats(struct call *call, const struct job *job)
{
    const struct job_record *record = &job->record;
    uint64_t end_ms = record->ended_ms ? record->ended_ms : rt_unix_ms();
    uint64_t wall_ms = record->started_ms && end_ms > record->started_ms ? end_ms - record->started_ms : 0;
    call->reply = cJSON_CreateObject();
    call->assemble_ns = record->assemble_ns;
    json_add_count(call->reply, "id", record->id);
    json_add_seconds(call->reply, "wall_s", wall_ms * 1000000);
    json_add_seconds(call->reply, "elapsed_s", job_running_ms(job) * 1000000);
    control_checkpoint(call->master);
    journal_write(&call->master->journal, RT_WRITE_FAST, on_caught_up, call);
}

static bool refuse(const struct job *job, const char *rule, struct rt_error *err)
{
    return rt_fail(err, RT_REFUSED, "job %" PRIu64 " is %s; %s", job->record.id,
                   job->being_removed ? "being removed" : job_state_name(job->record.state), rule);
}

static bool halt(struct master *master, struct job *job, enum job_state state, struct rt_error *err)
{
    if (job->record.state == state) {
        return true;
    }
    if (job_has_ended(job)) {
        return refuse(job, "it has ended already", err);
    }
    job_halt(master, job, state, NULL);
    return true;
}

static bool resume(struct master *master, struct job *job, struct rt_error *err)
{
    if (job_has_ended(job)) {
        return refuse(job, job->record.state == JOB_DONE ? "it has ended already" : "use retry to start it again", err);
    }
    if (job->record.state == JOB_PAUSED) {
        job_log(master, job, RT_LOG_INFO, "resumed");
        job_go(master, job);
    }
    return true;
}

static bool retry(struct master *master, struct job *job, struct rt_error *err)
{
    if (!job_has_ended(job) || job->record.state == JOB_DONE || job->being_removed) {
        return refuse(job, "only a failed or cancelled job can be retried", err);
    }
    job_log(master, job, RT_LOG_INFO, "retried from its finished tiles");
    job_go(master, job);
    return true;
}

static bool change_job(struct master *master, struct job *job, const struct message_request *request,
                       struct rt_error *err)
{
    if (request->verb == REQUEST_PAUSE || request->verb == REQUEST_CANCEL) {
        return halt(master, job, request->verb == REQUEST_PAUSE ? JOB_PAUSED : JOB_CANCELLED, err);
    }
    if (request->verb != REQUEST_PRIORITY) {
        return request->verb == REQUEST_RESUME ? resume(master, job, err) : retry(master, job, err);
    }
    if (!job_check_priority(request->value, err)) {
        return false;
    }
    job_set_priority(master, job, request->value);
    return true;
}

static void on_handed_on(void *context, const cJSON *reply, const struct rt_error *err)
{
    struct call *call = context;
    call->on_reply(call->context, reply, err);
    free(call);
}

/* These two return false, and do not answer, if the request is refused. */

static bool serve_for_job(struct call *call, struct job *job)
{
    struct master *master = call->master;
    switch (call->request.verb) {
    case REQUEST_JOB:
        call->reply = report_job(master, job);
        ask_store(call);
        return true;
    case REQUEST_LOGS:
        call->reply = cJSON_CreateArray();
        journal_write(&master->journal, RT_WRITE_FAST, on_caught_up, call);
        return true;
    case REQUEST_INPUTS:
        call->reply = cJSON_CreateArray();
        ask_store(call);
        return true;
    case REQUEST_STATS:
        report_stats(call, job);
        return true;
    case REQUEST_TILES:
        views_report_tiles(master, job->record.id, call->request.name, on_handed_on, call);
        return true;
    case REQUEST_REMOVE:
        if (!job_has_ended(job)) {
            return refuse(job, "cancel it before you remove it", &call->err);
        }
        cleanup_remove_job(master, job, on_handed_on, call);
        return true;
    default:
        if (!change_job(master, job, &call->request, &call->err)) {
            return false;
        }
        call->reply = report_job(master, job);
        journal_write(&master->journal, RT_WRITE_SYNCED, on_change_written, call);
        return true;
    }
}

static bool serve(struct call *call)
{
    struct master *master = call->master;
    const struct message_request *request = &call->request;
    switch (request->verb) {
    case REQUEST_FARM:
    case REQUEST_WORKERS:
        call->reply = request->verb == REQUEST_FARM ? report_farm(master) : report_workers(master, NULL);
        answer(call);
        return true;
    case REQUEST_JOBS:
        list_jobs(call);
        return true;
    case REQUEST_GC:
        cleanup_collect(master, request->value < 0 ? master->options.retention_s : request->value, on_handed_on, call);
        return true;
    case REQUEST_DRAIN:
    case REQUEST_UNDRAIN:
        if (!workers_set_drained(master, request->name, request->verb == REQUEST_DRAIN, &call->err)) {
            return false;
        }
        call->reply = report_workers(master, request->name);
        journal_write(&master->journal, RT_WRITE_SYNCED, on_change_written, call);
        return true;
    default: {
        struct job *job = job_find_or_fail(master, request->job_id, &call->err);
        return job && serve_for_job(call, job);
    }
    }
}

void control_checkpoint(struct master *master)
{
    /* While the store refuses, these wait where they are and take no more room. */
    if (!master->journal.failing) {
        workers_checkpoint(master);
        frames_checkpoint(master);
        jobs_checkpoint(master);
    }
}

struct master_metrics control_metrics(const struct master *master)
{
    return report_metrics(master);
}

const char *control_state_id(const struct master *master)
{
    return master->identity.state_id;
}

bool control_admits_all_users(const struct master *master)
{
    return master->options.key || master->options.insecure;
}

void control_request(struct master *master, const struct message_request *request, control_on_reply *on_reply,
                     void *context)
{
    struct call *call = rt_alloc(1, sizeof *call);
    *call = (struct call){.master = master, .request = *request, .on_reply = on_reply, .context = context, .ok = true};
    call->request.limit = request->limit ? RT_MIN(request->limit, REQUEST_LIMIT_MAX) : REQUEST_LIMIT_DEFAULT;
    if (!serve(call)) {
        call->ok = false;
        answer(call);
    }
}
