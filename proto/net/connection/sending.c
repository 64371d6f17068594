/* Frames on their way to the socket. */
#include "proto/net/connection/state.h"

#include <assert.h>

enum { BATCH_BYTES = 60 << 10, CONGESTED_BYTES = 512 << 10 };

static void on_written(uv_write_t *request, int status);

void connection_flush(struct connection *connection)
{
    if (connection->wire.size || connection->state == CLOSING || connection->has_shut_down) {
        return;
    }
    channel_take_output(&connection->channel, &connection->wire);
    int status = 0;
    if (connection->wire.size) {
        uv_buf_t bytes = {.base = (char *)connection->wire.data, .len = connection->wire.size};
        status = uv_write(&connection->write, connection_stream(connection), &bytes, 1, on_written);
    } else if (connection->state == FLUSHING) {
        /* Closing over unread input resets the peer, which may lose our last words. So wait for its end of stream. */
        connection->has_shut_down = true;
        status = uv_shutdown(&connection->shutdown, connection_stream(connection), NULL);
    }
    if (status != 0) {
        connection_abort_for(connection, uv_strerror(status));
    }
}

static void on_written(uv_write_t *request, int status)
{
    struct connection *connection = request->handle->data;
    if (status != 0) {
        connection_abort_for(connection, uv_strerror(status));
        return;
    }
    connection->stalled_ms = 0;
    rt_buffer_truncate(&connection->wire, 0);
    connection_flush(connection);
    if (connection->owes_drain && connection->state == OPEN && !connection_is_congested(connection)) {
        connection->owes_drain = false;
        if (connection->events->on_drain) {
            connection->events->on_drain(connection);
        }
    }
}

void connection_send(struct connection *connection, const void *data, size_t size)
{
    assert(size <= CONNECTION_FRAME_BYTES_MAX);
    if (connection->state == OPEN) {
        channel_send(&connection->channel, data, size);
        connection_flush(connection);
        connection->owes_drain |= connection_is_congested(connection);
    }
}

void connection_send_batched(struct connection *connection, const void *data, size_t size, bool is_followed)
{
    uint64_t now_ms = uv_now(connection->timer.loop);
    bool is_alone = now_ms - connection->batched_ms >= CONNECTION_TICK_MS && !is_followed;
    connection->batched_ms = now_ms;
    if (is_alone || connection->channel.outbox.size + size >= BATCH_BYTES) {
        connection_send(connection, data, size);
    } else if (connection->state == OPEN) {
        channel_send(&connection->channel, data, size);
        connection->owes_drain |= connection_is_congested(connection);
    }
}

size_t connection_queued_bytes(const struct connection *connection)
{
    return connection->wire.size + connection->channel.outbox.size;
}

bool connection_is_congested(const struct connection *connection)
{
    return connection->state > OPEN || connection_queued_bytes(connection) >= CONGESTED_BYTES;
}
