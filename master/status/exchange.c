#include "master/status/exchange.h"

#include "common/base/memory.h"
#include "master/store/json.h"

#include <assert.h>
#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* While slow readers hold the first, only answers under the second are given. */
enum { HELD_BYTES_MAX = 128 << 20, SMALL_ANSWER_BYTES = 256 << 10 };

static const char *const common_headers[][2] = {
    {"Cache-Control", "private, no-cache"},
    {"Content-Security-Policy", "default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"},
    {"Cross-Origin-Resource-Policy", "same-origin"},
    {"Referrer-Policy", "same-origin"},
    {"X-Content-Type-Options", "nosniff"},
};

struct exchange *exchange_new(struct status_server *server, struct MHD_Connection *connection)
{
    struct exchange *exchange = rt_alloc(1, sizeof *exchange);
    exchange->server = server;
    exchange->connection = connection;
    return exchange;
}

void exchange_suspend(struct exchange *exchange)
{
    MHD_suspend_connection(exchange->connection);
    LIST_INSERT_HEAD(&exchange->server->suspended, exchange, link);
    exchange->suspended = true;
}

enum MHD_Result exchange_send_or_suspend(struct exchange *exchange)
{
    if (exchange->response) {
        return MHD_queue_response(exchange->connection, exchange->status, exchange->response);
    }
    exchange_suspend(exchange);
    return MHD_YES;
}

static void exchange_free(struct exchange *exchange)
{
    if (exchange->response) {
        MHD_destroy_response(exchange->response);
    }
    if (exchange->on_ended) {
        exchange->on_ended(exchange);
    }
    rt_buffer_release(&exchange->body);
    free(exchange);
}

/* An abandoned exchange has no server, and is left for the master's callback to free. */
void exchange_end(struct exchange *exchange)
{
    if (exchange->server) {
        exchange->server->held_bytes -= exchange->held_bytes;
        exchange->server->gathered_bytes -= exchange->gathered_bytes;
        exchange_free(exchange);
    }
}

static void resume_connection(struct exchange *exchange)
{
    LIST_REMOVE(exchange, link);
    exchange->suspended = false;
    MHD_resume_connection(exchange->connection);
}

void exchange_abandon(struct exchange *exchange)
{
    resume_connection(exchange);
    exchange->server = NULL;
}

bool exchange_resume(struct exchange *exchange)
{
    if (!exchange->server) {
        exchange_free(exchange);
        return false;
    }
    if (exchange->suspended) {
        resume_connection(exchange);
        exchange->server->wake(exchange->server);
    }
    return true;
}

const char *exchange_header(const struct exchange *exchange, const char *name)
{
    return MHD_lookup_connection_value(exchange->connection, MHD_HEADER_KIND, name);
}

bool exchange_unescape(const char *text, size_t length, char out[RT_NAME_BYTES])
{
    char plain[3 * RT_NAME_BYTES];
    if (length >= sizeof plain) {
        return false;
    }
    snprintf(plain, sizeof plain, "%.*s", (int)length, text);
    length = MHD_http_unescape(plain);
    if (length >= RT_NAME_BYTES || strlen(plain) != length) {
        return false;
    }
    memcpy(out, plain, length + 1);
    return true;
}

static bool has_key(const struct exchange *exchange, const char *key, const char **value)
{
    return MHD_lookup_connection_value_n(exchange->connection, MHD_GET_ARGUMENT_KIND, key, strlen(key), value, NULL);
}

bool exchange_text(struct exchange *exchange, const char *key, char out[RT_NAME_BYTES])
{
    const char *value = NULL;
    if (!has_key(exchange, key, &value) || exchange_unescape(value ? value : "", value ? strlen(value) : 0, out)) {
        return true;
    }
    return exchange_fail(exchange, MHD_HTTP_BAD_REQUEST, "%s must be text of under %d bytes", key, RT_NAME_BYTES);
}

bool exchange_integer(struct exchange *exchange, const char *key, int64_t min, int64_t max, int64_t *out)
{
    char text[RT_NAME_BYTES] = "", *end;
    if (!has_key(exchange, key, NULL)) {
        return true;
    }
    if (!exchange_text(exchange, key, text)) {
        return false;
    }
    errno = 0;
    *out = strtoll(text, &end, 10);
    return (end != text && !*end && !errno && *out >= min && *out <= max) ||
           exchange_fail(exchange, MHD_HTTP_BAD_REQUEST, "%s must be a whole number from %" PRId64 " to %" PRId64, key,
                         min, max);
}

bool exchange_flag(struct exchange *exchange, const char *key, bool *out)
{
    char text[RT_NAME_BYTES] = {*out ? '1' : '0'};
    if (!exchange_text(exchange, key, text)) {
        return false;
    }
    *out = !text[0] || strcmp(text, "1") == 0 || strcasecmp(text, "true") == 0;
    return *out || strcmp(text, "0") == 0 || strcasecmp(text, "false") == 0 ||
           exchange_fail(exchange, MHD_HTTP_BAD_REQUEST, "%s must be 1 or 0", key);
}

void exchange_answer(struct exchange *exchange, unsigned status, struct MHD_Response *response)
{
    assert(!exchange->response);
    if (!response) {
        rt_out_of_memory(exchange->held_bytes);
    }
    exchange->status = status;
    exchange->response = response;
    for (size_t index = 0; index < RT_COUNT_OF(common_headers); index++) {
        MHD_add_response_header(response, common_headers[index][0], common_headers[index][1]);
    }
    if (status == MHD_HTTP_SERVICE_UNAVAILABLE) {
        MHD_add_response_header(response, MHD_HTTP_HEADER_RETRY_AFTER, "1");
    } else if (status == MHD_HTTP_UNAUTHORIZED) {
        MHD_add_response_header(response, MHD_HTTP_HEADER_WWW_AUTHENTICATE, "Bearer realm=\"rtfarm\"");
    }
}

bool exchange_answer_bytes(struct exchange *exchange, unsigned status, const char *type, const void *data, size_t size)
{
    if (size > SMALL_ANSWER_BYTES && exchange->server->held_bytes > HELD_BYTES_MAX) {
        return exchange_fail(exchange, MHD_HTTP_SERVICE_UNAVAILABLE,
                             "too many large answers are being read; try again");
    }
    exchange->held_bytes = size;
    exchange->server->held_bytes += size;
    exchange_answer(exchange, status, MHD_create_response_from_buffer(size, (void *)data, MHD_RESPMEM_MUST_COPY));
    exchange_add_header(exchange, MHD_HTTP_HEADER_CONTENT_TYPE, "%s", type);
    return true;
}

bool exchange_answer_json(struct exchange *exchange, unsigned status, const cJSON *json)
{
    char *text = cJSON_PrintUnformatted(json);
    if (!text) {
        rt_out_of_memory(0);
    }
    size_t length = strlen(text);
    text[length] = '\n';
    bool ok = exchange_answer_bytes(exchange, status, "application/json", text, length + 1);
    free(text);
    return ok;
}

bool exchange_fail(struct exchange *exchange, unsigned status, const char *format, ...)
{
    char message[sizeof(struct rt_error)];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    json_mend_text(message); /* it may quote a name from the path */
    cJSON *json = cJSON_CreateObject();
    cJSON_AddStringToObject(json, "error", message);
    exchange_answer_json(exchange, status, json);
    cJSON_Delete(json);
    return false;
}

unsigned exchange_status_of(enum rt_code code)
{
    switch (code) {
    case RT_INVALID:
    case RT_LIMIT:
        return MHD_HTTP_BAD_REQUEST;
    case RT_NOT_FOUND:
        return MHD_HTTP_NOT_FOUND;
    case RT_REFUSED:
        return MHD_HTTP_CONFLICT;
    case RT_IO:
    case RT_PROTOCOL:
    case RT_NO_MEMORY:
    case RT_CANCELLED:
        break;
    }
    return MHD_HTTP_SERVICE_UNAVAILABLE;
}

void exchange_fail_with(struct exchange *exchange, const struct rt_error *err)
{
    exchange_fail(exchange, exchange_status_of(err->code), "%s", err->message);
}

void exchange_add_header(struct exchange *exchange, const char *name, const char *format, ...)
{
    char value[4 * RT_NAME_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(value, sizeof value, format, arguments);
    va_end(arguments);
    MHD_add_response_header(exchange->response, name, value);
}

/* RFC 8187: every byte that could mean something in a header is escaped. */
void exchange_add_file_name(struct exchange *exchange, const char *disposition, const char *prefix, const char *name)
{
    struct rt_buffer escaped = {0};
    rt_buffer_printf(&escaped, "%s; filename*=UTF-8''%s", disposition, prefix);
    for (const unsigned char *at = (const unsigned char *)name; *at; at++) {
        rt_buffer_printf(&escaped, isalnum(*at) || strchr("._-", *at) ? "%c" : "%%%02X", *at);
    }
    MHD_add_response_header(exchange->response, MHD_HTTP_HEADER_CONTENT_DISPOSITION, (char *)escaped.data);
    rt_buffer_release(&escaped);
}
