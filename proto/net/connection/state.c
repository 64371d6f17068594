/* A connection's owner, its changes of state, and its end. */
#include "proto/net/connection/state.h"

#include "common/base/memory.h"
#include "proto/net/dial.h"

#include <stdlib.h>

uv_stream_t *connection_stream(const struct connection *connection)
{
    return (uv_stream_t *)connection->socket;
}

int connection_descriptor(const struct connection *connection)
{
    uv_os_fd_t fd = -1;
    uv_fileno((const uv_handle_t *)connection->socket, &fd);
    return fd;
}

void connection_enter(struct connection *connection, enum connection_state state)
{
    connection->state = state;
    connection->state_ms = 0;
    if (connection->lobby) {
        TAILQ_REMOVE(&connection->lobby->queue, connection, lobby_entry);
        connection->lobby->count--;
        connection->lobby = NULL;
    }
}

void connection_record_reason(struct connection *connection, const struct rt_error *reason)
{
    if (reason && connection->state < FLUSHING) {
        connection->reason = rt_alloc(1, sizeof *reason);
        *connection->reason = *reason;
    }
}

static void on_timer_closed(uv_handle_t *handle)
{
    struct connection *connection = handle->data;
    connection->events->on_close(connection, connection->reason);
    channel_release(&connection->channel);
    rt_buffer_release(&connection->wire);
    free(connection->reason);
    free(connection->socket);
    free(connection);
}

static void on_socket_closed(uv_handle_t *handle)
{
    struct connection *connection = handle->data;
    uv_close((uv_handle_t *)&connection->timer, on_timer_closed);
}

void connection_abort(struct connection *connection, const struct rt_error *reason)
{
    if (connection->state == CLOSING) {
        return;
    }
    connection_record_reason(connection, reason);
    connection_enter(connection, CLOSING);
    uv_timer_stop(&connection->timer);
    if (connection->dial) {
        dial_cancel(connection->dial);
    }
    if (connection->socket) {
        uv_close((uv_handle_t *)connection->socket, on_socket_closed);
    } else {
        uv_close((uv_handle_t *)&connection->timer, on_timer_closed);
    }
}

void connection_abort_for(struct connection *connection, const char *cause)
{
    struct rt_error reason;
    rt_fail(&reason, RT_IO, "%s", cause);
    connection_abort(connection, &reason);
}

void *connection_context(const struct connection *connection)
{
    return connection->context;
}

void connection_set_context(struct connection *connection, void *context)
{
    connection->context = context;
}

void connection_hand_over(struct connection *connection, const struct connection_events *events,
                          void (*on_bytes)(struct connection *connection, struct rt_buffer bytes), void *context)
{
    connection->events = events;
    connection->on_bytes = on_bytes;
    connection->context = context;
}
