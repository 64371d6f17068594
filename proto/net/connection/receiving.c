/* From the socket to frames, with the inbound brake, and the close that reads on until the peer has ended too. */
#include "proto/net/connection/state.h"

#include "common/base/memory.h"
#include "proto/net/local_user.h"

#include <pthread.h>
#include <stdlib.h>

enum { READ_BYTES = 64 << 10 };

static void close_after_flush(struct connection *connection, const struct rt_error *reason)
{
    if (connection->state == DIALLING) {
        connection_abort(connection, reason);
    } else if (connection->state < FLUSHING) {
        connection_set_paused(connection, false);
        connection_record_reason(connection, reason);
        connection_enter(connection, FLUSHING);
        connection_flush(connection);
    }
}

void connection_close(struct connection *connection)
{
    close_after_flush(connection, NULL);
}

static void deliver_frames(struct connection *connection)
{
    struct rt_buffer *arrived = &connection->channel.inbox.bytes;
    if (connection->on_bytes && connection->state == OPEN && arrived->size > 0) {
        struct rt_buffer bytes = *arrived;
        *arrived = (struct rt_buffer){0};
        connection->on_bytes(connection, bytes);
    }
    while (connection->state == OPEN && !connection->paused) {
        struct rt_bytes frame;
        struct rt_error err;
        if (!framing_take(&connection->channel.inbox, connection->frame_bytes_max, &frame, &err)) {
            connection_abort(connection, &err);
        }
        if (!frame.data) {
            return;
        }
        connection->events->on_frame(connection, frame.data, frame.size);
    }
}

static void receive(struct connection *connection, const uint8_t *data, size_t size)
{
    struct rt_error err;
    bool ok = channel_receive(&connection->channel, data, size, &err);
    if (connection->state == SHAKING_HANDS && connection->channel.is_open) {
        if (connection->requires_own_user && !local_user_check_master(connection_descriptor(connection), &err)) {
            connection_abort(connection, &err);
            return;
        }
        connection_enter(connection, OPEN);
        if (connection->events->on_open) {
            connection->events->on_open(connection);
        }
    }
    deliver_frames(connection);
    if (!ok) {
        close_after_flush(connection, &err);
    }
    connection_flush(connection);
}

static pthread_key_t read_buffer_key;

static void make_read_buffer_key(void)
{
    pthread_key_create(&read_buffer_key, free);
}

/* Every read is consumed before the next, so a thread's connections share one buffer. */
static void on_allocate(uv_handle_t *handle, size_t suggested_size, uv_buf_t *out)
{
    (void)handle, (void)suggested_size;
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_read_buffer_key);
    char *bytes = pthread_getspecific(read_buffer_key);
    if (!bytes) {
        bytes = rt_alloc(READ_BYTES, 1);
        pthread_setspecific(read_buffer_key, bytes);
    }
    *out = uv_buf_init(bytes, READ_BYTES);
}

static void on_read(uv_stream_t *stream, ssize_t count, const uv_buf_t *bytes)
{
    struct connection *connection = stream->data;
    if (count < 0) {
        connection_abort_for(connection,
                             count == UV_EOF ? "the other side closed the connection" : uv_strerror((int)count));
    } else if (count > 0 && connection->state < FLUSHING) {
        connection->silent_ms = 0;
        receive(connection, (const uint8_t *)bytes->base, (size_t)count);
    }
}

void connection_start_reading(struct connection *connection)
{
    uv_read_start(connection_stream(connection), on_allocate, on_read);
}

/* The socket is read again only once the frames that waited are out, so that its end cannot overtake them. */
static void on_resumed(uv_timer_t *timer)
{
    struct connection *connection = timer->data;
    connection_start_ticking(connection);
    deliver_frames(connection);
    if (!connection->paused && connection->state != CLOSING) {
        connection_start_reading(connection);
    }
}

void connection_set_paused(struct connection *connection, bool paused)
{
    if (connection->state != OPEN || paused == connection->paused) {
        return;
    }
    connection->paused = paused;
    if (paused) {
        uv_read_stop(connection_stream(connection));
    } else {
        uv_timer_start(&connection->timer, on_resumed, 0, 0);
    }
}

void connection_set_frame_limit(struct connection *connection, size_t bytes_max)
{
    connection->frame_bytes_max = RT_MIN(bytes_max, CONNECTION_FRAME_BYTES_MAX);
}
