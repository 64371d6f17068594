#include "proto/net/dial.h"

#include "common/base/memory.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Long enough for two lost SYNs, short enough to notice soon that a partition has healed. */
enum { CONNECT_MS = 4000 };

struct dial {
    uv_timer_t timer;
    uv_getaddrinfo_t lookup;
    uv_connect_t connecting;
    uv_tcp_t *socket; /* of the attempt under way, until it is given up */
    struct addrinfo *addresses, *next_address;
    bool is_waiting; /* for the lookup or an attempt, whose callback needs this struct */
    struct rt_error reason;
    void (*on_done)(void *context, uv_tcp_t *socket, const struct rt_error *reason); /* NULL once cancelled */
    void *context;
};

static void on_socket_closed(uv_handle_t *handle)
{
    free(handle);
}

void dial_discard_socket(uv_tcp_t *socket)
{
    uv_close((uv_handle_t *)socket, on_socket_closed);
}

static void on_timer_closed(uv_handle_t *handle)
{
    struct dial *dial = handle->data;
    uv_freeaddrinfo(dial->addresses);
    free(dial);
}

static void finish(struct dial *dial)
{
    if (dial->on_done) {
        dial->on_done(dial->context, dial->socket, dial->socket ? NULL : &dial->reason);
    }
    uv_close((uv_handle_t *)&dial->timer, on_timer_closed);
}

static void give_up_attempt(struct dial *dial, int status)
{
    if (dial->socket) {
        rt_fail(&dial->reason, RT_IO, "%s", uv_strerror(status));
        dial_discard_socket(dial->socket);
        dial->socket = NULL;
    }
}

static void try_next_address(struct dial *dial);

/* A dial to an unused port of this machine can be given that very port, and would then hear its own greeting. */
static bool is_connected_to_itself(const uv_tcp_t *socket)
{
    struct sockaddr_storage own = {0}, peer = {0};
    uv_tcp_getsockname(socket, (struct sockaddr *)&own, &(int){sizeof own});
    uv_tcp_getpeername(socket, (struct sockaddr *)&peer, &(int){sizeof peer});
    return memcmp(&own, &peer, sizeof own) == 0;
}

static void on_connected(uv_connect_t *request, int status)
{
    struct dial *dial = request->data;
    dial->is_waiting = false;
    if (status == 0 && dial->socket && !is_connected_to_itself(dial->socket)) {
        finish(dial);
    } else {
        give_up_attempt(dial, status ? status : UV_ECONNREFUSED);
        try_next_address(dial);
    }
}

static void on_timeout(uv_timer_t *timer)
{
    give_up_attempt(timer->data, UV_ETIMEDOUT);
}

static void try_next_address(struct dial *dial)
{
    while (dial->on_done && dial->next_address) {
        const struct sockaddr *address = dial->next_address->ai_addr;
        dial->next_address = dial->next_address->ai_next;
        dial->socket = rt_alloc(1, sizeof *dial->socket);
        uv_tcp_init(dial->timer.loop, dial->socket);
        int status = uv_tcp_connect(&dial->connecting, dial->socket, address, on_connected);
        if (status == 0) {
            dial->is_waiting = true;
            uv_timer_start(&dial->timer, on_timeout, CONNECT_MS, 0);
            return;
        }
        give_up_attempt(dial, status);
    }
    finish(dial);
}

static void on_resolved(uv_getaddrinfo_t *request, int status, struct addrinfo *addresses)
{
    struct dial *dial = request->data;
    dial->is_waiting = false;
    dial->addresses = dial->next_address = addresses;
    if (status != 0) {
        rt_fail(&dial->reason, RT_IO, "cannot resolve the name: %s", uv_strerror(status));
    }
    try_next_address(dial);
}

static void on_started(uv_timer_t *timer)
{
    try_next_address(timer->data);
}

struct dial *dial_start(uv_loop_t *loop, const struct address *address,
                        void (*on_done)(void *context, uv_tcp_t *socket, const struct rt_error *reason), void *context)
{
    struct dial *dial = rt_alloc(1, sizeof *dial);
    *dial = (struct dial){.on_done = on_done, .context = context};
    uv_timer_init(loop, &dial->timer);
    dial->timer.data = dial->lookup.data = dial->connecting.data = dial;
    char port[sizeof "65535"];
    snprintf(port, sizeof port, "%u", address->port);

    /* A number needs no lookup, and so no thread pool. */
    struct addrinfo hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICHOST};
    if (getaddrinfo(address->host, port, &hints, &dial->addresses) == 0) {
        dial->next_address = dial->addresses;
    } else {
        hints.ai_flags = 0;
        dial->is_waiting = uv_getaddrinfo(loop, &dial->lookup, on_resolved, address->host, port, &hints) == 0;
        rt_fail(&dial->reason, RT_IO, "cannot resolve the name: it is not a host name");
    }
    if (!dial->is_waiting) {
        uv_timer_start(&dial->timer, on_started, 0, 0);
    }
    return dial;
}

void dial_cancel(struct dial *dial)
{
    dial->on_done = NULL;
    give_up_attempt(dial, UV_ECANCELED);
    if (!dial->is_waiting) {
        finish(dial);
    }
}
