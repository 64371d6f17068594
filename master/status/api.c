#include "master/status/api.h"

#include "common/base/buffer.h"

#include <inttypes.h>
#include <string.h>

/* An answer is made on the master's loop, so its size is what bounds everyone else's wait. */
enum { PAGE_LIMIT_MAX = 1000 };

static void add_paging_headers(struct exchange *exchange)
{
    const struct message_request *request = &exchange->request;
    struct master_metrics metrics = control_metrics(exchange->server->master);
    struct rt_buffer filter = {0};
    uint64_t total = 0, next = (uint64_t)request->offset + request->limit;
    for (enum job_state state = 0; state < JOB_STATE_COUNT; state++) {
        total += !request->states || request->states >> state & 1 ? metrics.job_counts[state] : 0;
        if (request->states >> state & 1) {
            rt_buffer_printf(&filter, "%s%s", filter.size ? "," : "&state=", job_state_name(state));
        }
    }
    exchange_add_header(exchange, "X-Total-Count", "%" PRIu64, total);
    if (next < total) {
        exchange_add_header(exchange, MHD_HTTP_HEADER_LINK, "<jobs?offset=%" PRIu64 "&limit=%u%s>; rel=\"next\"", next,
                            request->limit, filter.size ? (char *)filter.data : "");
    }
    rt_buffer_release(&filter);
}

static void on_reply(void *context, const cJSON *reply, const struct rt_error *err)
{
    struct exchange *exchange = context;
    if (!exchange_resume(exchange)) {
        return;
    }
    if (!reply) {
        exchange_fail_with(exchange, err);
    } else if (exchange_answer_json(exchange, MHD_HTTP_OK, reply) && exchange->request.verb == REQUEST_JOBS) {
        add_paging_headers(exchange);
    }
}

void api_serve(struct exchange *exchange)
{
    control_request(exchange->server->master, &exchange->request, on_reply, exchange);
}

void api_serve_page(struct exchange *exchange)
{
    int64_t offset = 0, limit = PAGE_LIMIT_MAX;
    if (exchange_integer(exchange, "offset", 0, INT32_MAX, &offset) &&
        exchange_integer(exchange, "limit", 1, PAGE_LIMIT_MAX, &limit)) {
        exchange->request.offset = (uint32_t)offset;
        exchange->request.limit = (uint32_t)limit;
        api_serve(exchange);
    }
}

static bool read_states(struct exchange *exchange)
{
    char list[RT_NAME_BYTES] = "", *rest = list;
    if (!exchange_text(exchange, "state", list)) {
        return false;
    }
    for (const char *word; (word = strtok_r(rest, ", ", &rest));) {
        enum job_state state = 0;
        while (state < JOB_STATE_COUNT && strcasecmp(word, job_state_name(state)) != 0) {
            state++;
        }
        if (state == JOB_STATE_COUNT) {
            return exchange_fail(exchange, MHD_HTTP_BAD_REQUEST,
                                 "state must list some of queued, running, paused, done, failed and cancelled");
        }
        exchange->request.states |= 1U << state;
    }
    return true;
}

void api_serve_jobs(struct exchange *exchange)
{
    if (read_states(exchange)) {
        api_serve_page(exchange);
    }
}

void api_serve_priority(struct exchange *exchange)
{
    int64_t *value = &exchange->request.value;
    *value = INT64_MAX;
    if (!exchange_integer(exchange, "value", -MESSAGE_PRIORITY_MAX, MESSAGE_PRIORITY_MAX, value)) {
        return;
    }
    if (*value == INT64_MAX) {
        exchange_fail(exchange, MHD_HTTP_BAD_REQUEST, "give the priority in the query, as in ?value=5");
    } else {
        api_serve(exchange);
    }
}

void api_serve_throughput(struct exchange *exchange)
{
    int64_t limit = THROUGHPUT_SAMPLES_MAX;
    if (exchange_integer(exchange, "limit", 1, THROUGHPUT_SAMPLES_MAX, &limit)) {
        cJSON *samples = throughput_to_json(&exchange->server->throughput, (uint32_t)limit);
        exchange_answer_json(exchange, MHD_HTTP_OK, samples);
        cJSON_Delete(samples);
    }
}
