/* Time-outs. They count ticks, not clock time: a process that was frozen must not blame its peers on waking. */
#include "proto/net/connection/state.h"

#include "common/base/memory.h"

enum { HANDSHAKE_MS = 10000, STALL_MS = 30000, FLUSH_MS = 1000 };

static void release_idle_buffers(struct connection *connection)
{
    struct rt_buffer *buffers[] = {&connection->wire, &connection->channel.outbox, &connection->channel.inbox.bytes};
    for (size_t index = 0; index < RT_COUNT_OF(buffers); index++) {
        if (!buffers[index]->size) {
            rt_buffer_release(buffers[index]);
        }
    }
}

static void on_tick(uv_timer_t *timer)
{
    struct connection *connection = timer->data;
    size_t unsent = uv_stream_get_write_queue_size(connection_stream(connection));
    connection->stalled_ms =
        unsent && unsent == connection->unsent_at_last_tick ? connection->stalled_ms + CONNECTION_TICK_MS : 0;
    connection->unsent_at_last_tick = unsent;
    connection->silent_ms += connection->paused ? 0 : CONNECTION_TICK_MS;
    connection->state_ms += CONNECTION_TICK_MS;
    if (connection->state == SHAKING_HANDS && connection->state_ms > HANDSHAKE_MS) {
        connection_abort_for(connection, "the handshake timed out");
    } else if (connection->state == FLUSHING && connection->state_ms >= FLUSH_MS) {
        connection_abort(connection, NULL);
    } else if (connection->stalled_ms > STALL_MS) {
        connection_abort_for(connection, "the other side has stopped reading");
    } else if (connection->silence_ms_max && connection->silent_ms > connection->silence_ms_max) {
        connection_abort_for(connection, "the other side has gone silent");
    } else if (connection->channel.outbox.size > 0) {
        connection_flush(connection);
    } else {
        release_idle_buffers(connection);
    }
}

void connection_start_ticking(struct connection *connection)
{
    uv_timer_start(&connection->timer, on_tick, CONNECTION_TICK_MS, CONNECTION_TICK_MS);
}

void connection_set_silence_limit(struct connection *connection, unsigned silence_ms)
{
    connection->silence_ms_max = silence_ms;
    connection->silent_ms = 0;
}
