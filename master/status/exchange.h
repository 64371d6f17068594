/* master/status/exchange.h: one request and its answer.
 *
 * A route answers exactly once: before it returns, or later from a callback of the master, in which case the
 * connection is suspended meanwhile. Headers may be added right after the answer is given. */
#pragma once

#include "common/base/buffer.h"
#include "master/api/control.h"
#include "master/status/server.h"

struct exchange {
    struct status_server *server;
    struct MHD_Connection *connection;
    struct message_request request; /* the route's verb, and the job and name in its path */
    struct MHD_Response *response;  /* NULL until it is answered */
    unsigned status;
    void (*serve)(struct exchange *exchange); /* its route's, once the guards have let it in */
    struct rt_buffer body;
    size_t body_bytes_left, gathered_bytes, held_bytes;
    bool suspended;
    void *stream;                                /* of a route that makes its answer as it is sent */
    void (*on_ended)(struct exchange *exchange); /* may be NULL */
    LIST_ENTRY(exchange) link;
};

struct exchange *exchange_new(struct status_server *server, struct MHD_Connection *connection);
enum MHD_Result exchange_send_or_suspend(struct exchange *exchange);
/* Until a callback of the master resumes it. */
void exchange_suspend(struct exchange *exchange);
void exchange_end(struct exchange *exchange);

/* Gives a suspended exchange's connection back, as the server stops. The master's callback is still to come. */
void exchange_abandon(struct exchange *exchange);
/* Every callback of the master starts with this. False if the exchange was abandoned, and is now freed. */
bool exchange_resume(struct exchange *exchange);

/* NULL if absent. */
const char *exchange_header(const struct exchange *exchange, const char *name);
/* Undoes %XX. False if the result does not fit or holds a zero byte. */
bool exchange_unescape(const char *text, size_t length, char out[RT_NAME_BYTES]);
/* These three read the query, and leave out as it is if the key is absent. On a bad value they answer, and are false.
 */
bool exchange_text(struct exchange *exchange, const char *key, char out[RT_NAME_BYTES]);
bool exchange_integer(struct exchange *exchange, const char *key, int64_t min, int64_t max, int64_t *out);
bool exchange_flag(struct exchange *exchange, const char *key, bool *out);

/* Takes the response. */
void exchange_answer(struct exchange *exchange, unsigned status, struct MHD_Response *response);
/* Copies the bytes. False if it had to answer 503 instead, since slow readers hold too much already. */
bool exchange_answer_bytes(struct exchange *exchange, unsigned status, const char *type, const void *data, size_t size);
bool exchange_answer_json(struct exchange *exchange, unsigned status, const cJSON *json);
/* Answers {"error": message}, and returns false. */
bool exchange_fail(struct exchange *exchange, unsigned status, const char *format, ...) RT_PRINTF(3, 4);
unsigned exchange_status_of(enum rt_code code);
void exchange_fail_with(struct exchange *exchange, const struct rt_error *err);
void exchange_add_header(struct exchange *exchange, const char *name, const char *format, ...) RT_PRINTF(3, 4);
/* What a browser saves the answer as. The disposition is "inline" or "attachment". */
void exchange_add_file_name(struct exchange *exchange, const char *disposition, const char *prefix, const char *name);
