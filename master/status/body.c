#include "master/status/body.h"

#include <stdlib.h>

enum {
    IGNORED_BYTES_MAX = 4096, /* some clients send a small body with each POST */
    GATHERED_BYTES_MAX = 64 << 20,
};

static void set_aside(struct exchange *exchange, size_t size)
{
    struct status_server *server = exchange->server;
    if (exchange_header(exchange, MHD_HTTP_HEADER_TRANSFER_ENCODING)) {
        exchange_fail(exchange, MHD_HTTP_LENGTH_REQUIRED, "send the body with a Content-Length");
    } else if (size > IGNORED_BYTES_MAX && server->gathered_bytes + size > GATHERED_BYTES_MAX) {
        exchange_fail(exchange, MHD_HTTP_SERVICE_UNAVAILABLE, "too many files are on their way; try again");
    } else {
        server->gathered_bytes += size;
        exchange->gathered_bytes = size;
        exchange->body_bytes_left = size;
    }
}

bool body_expect(struct exchange *exchange, size_t bytes_max)
{
    const char *length = exchange_header(exchange, MHD_HTTP_HEADER_CONTENT_LENGTH);
    uint64_t size = length ? strtoull(length, NULL, 10) : 0;
    exchange->body_bytes_left = bytes_max ? bytes_max : IGNORED_BYTES_MAX;
    if (size <= exchange->body_bytes_left) {
        if (bytes_max && !exchange->response) {
            set_aside(exchange, size);
        }
        return true;
    }
    if (exchange->response) {
        return false;
    }
    return bytes_max ? exchange_fail(exchange, MHD_HTTP_CONTENT_TOO_LARGE, "the body is over the limit of %zu bytes",
                                     bytes_max)
                     : exchange_fail(exchange, MHD_HTTP_CONTENT_TOO_LARGE, "this route takes no body");
}

bool body_take(struct exchange *exchange, const char *data, size_t size)
{
    if (size > exchange->body_bytes_left) {
        return false;
    }
    exchange->body_bytes_left -= size;
    if (exchange->gathered_bytes) {
        rt_buffer_append(&exchange->body, data, size);
    }
    return true;
}
