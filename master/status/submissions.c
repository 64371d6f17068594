#include "master/status/submissions.h"

#include "master/store/json.h"
#include "master/uploads/intake.h"
#include "master/uploads/readings.h"
#include "master/uploads/uploads.h"

#include <inttypes.h>

/* The reply's fields, which may be NULL, go beside the error. */
static void fail(struct exchange *exchange, const cJSON *reply, const struct rt_error *err)
{
    unsigned status = err->code == RT_LIMIT       ? MHD_HTTP_CONTENT_TOO_LARGE
                      : err->code == RT_NO_MEMORY ? MHD_HTTP_INSUFFICIENT_STORAGE
                                                  : exchange_status_of(err->code);
    cJSON *json = reply ? cJSON_Duplicate(reply, true) : cJSON_CreateObject();
    cJSON_DeleteItemFromObject(json, "report");
    cJSON_DeleteItemFromObject(json, "warnings");
    json_add_text(json, "error", err->message);
    exchange_answer_json(exchange, status, json);
    cJSON_Delete(json);
}

static void on_reply(void *context, const cJSON *reply, const struct rt_error *err)
{
    struct exchange *exchange = context;
    if (!exchange_resume(exchange)) {
        return;
    }
    if (err) {
        fail(exchange, reply, err);
    } else {
        exchange_answer_json(exchange, MHD_HTTP_OK, reply);
    }
}

static bool check_taken(struct exchange *exchange)
{
    const struct rt_error *refusal = &exchange->server->uploads->refusal;
    return !refusal->code || exchange_fail(exchange, MHD_HTTP_NOT_IMPLEMENTED, "%s", refusal->message);
}

static bool read_hash(struct exchange *exchange, struct hash *out)
{
    return hash_from_text(out, exchange->request.name) ||
           exchange_fail(exchange, MHD_HTTP_NOT_FOUND, "this path ends in a SHA-256, as 64 hex digits");
}

void submissions_serve_limits(struct exchange *exchange)
{
    cJSON *limits = uploads_report(exchange->server->uploads);
    exchange_answer_json(exchange, MHD_HTTP_OK, limits);
    cJSON_Delete(limits);
}

void submissions_serve_list(struct exchange *exchange)
{
    if (check_taken(exchange)) {
        intake_list(exchange->server->uploads, &exchange->body, on_reply, exchange);
    }
}

void submissions_serve_upload(struct exchange *exchange)
{
    struct hash id;
    if (read_hash(exchange, &id)) {
        intake_describe(exchange->server->uploads, &id, on_reply, exchange);
    }
}

void submissions_serve_piece(struct exchange *exchange)
{
    struct hash hash;
    int64_t offset = 0;
    if (check_taken(exchange) && read_hash(exchange, &hash) &&
        exchange_integer(exchange, "offset", 0, INT64_MAX, &offset)) {
        intake_piece(exchange->server->uploads, &hash, (uint64_t)offset, &exchange->body, on_reply, exchange);
    }
}

void submissions_serve_source(struct exchange *exchange)
{
    intake_describe_job(exchange->server->uploads, exchange->request.job_id, on_reply, exchange);
}

static void on_job(void *context, const cJSON *job, const struct rt_error *err)
{
    struct exchange *exchange = context;
    if (!exchange_resume(exchange)) {
        return;
    }
    if (!job) {
        exchange_fail_with(exchange, err);
    } else if (exchange_answer_json(exchange, exchange->status, job)) {
        exchange_add_header(exchange, MHD_HTTP_HEADER_LOCATION, "jobs/%" PRIu64, exchange->request.job_id);
    }
}

static void on_outcome(void *context, struct reading_outcome outcome)
{
    struct exchange *exchange = context;
    if (outcome.job_id && exchange->server) {
        exchange->status = outcome.kind == READING_MADE_JOB ? MHD_HTTP_CREATED : MHD_HTTP_OK;
        exchange->request = (struct message_request){.verb = REQUEST_JOB, .job_id = outcome.job_id};
        control_request(exchange->server->master, &exchange->request, on_job, exchange);
    } else if (outcome.kind != READING_GOES_ON) {
        on_reply(exchange, outcome.found, outcome.kind == READING_FAILED ? outcome.err : NULL);
    } else if (exchange_resume(exchange)) {
        static const char body[] = "{\"state\":\"reading\"}\n";
        exchange_answer_bytes(exchange, MHD_HTTP_ACCEPTED, "application/json", body, sizeof body - 1);
    }
}

static void serve_order(struct exchange *exchange, bool only_checks)
{
    int64_t wait_s = READINGS_WAIT_S_MAX;
    if (check_taken(exchange) && exchange_integer(exchange, "wait", 0, READINGS_WAIT_S_MAX, &wait_s)) {
        readings_order(exchange->server->uploads, &exchange->body, only_checks, (uint64_t)wait_s, on_outcome, exchange);
    }
}

void submissions_serve_job(struct exchange *exchange)
{
    serve_order(exchange, false);
}

void submissions_serve_check(struct exchange *exchange)
{
    serve_order(exchange, true);
}
