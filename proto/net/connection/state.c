#include "proto/net/connection_private.h"

#include "common/base/memory.h"
#include "proto/net/channel.h"
#include "proto/net/dial.h"
#include "proto/net/local_user.h"

#include <assert.h>
#include <pthread.h>
#include <stdlib.h>

/* Time-outs count ticks, not clock time: a process that was frozen must not blame its peers on waking. */
enum { TICK_MS = 250, HANDSHAKE_MS = 10000, STALL_MS = 30000, FLUSH_MS = 1000, KEEPALIVE_S = 60 };
enum { READ_BYTES = 64 << 10, BATCH_BYTES = 60 << 10, CONGESTED_BYTES = 512 << 10 };

enum connection_state { DIALLING, SHAKING_HANDS, OPEN, FLUSHING, CLOSING };

struct connection {
    enum connection_state state;
    struct dial *dial;
    uv_tcp_t *socket;
    uv_timer_t timer;
    uv_write_t write;
    uv_shutdown_t shutdown;
    struct channel channel;
    struct rt_buffer wire; /* being written; one write at a time, so that small frames gather behind it */
    bool paused, owes_drain, has_shut_down, peer_is_loopback, requires_own_user;
    size_t frame_bytes_max, unsent_at_last_tick;
    unsigned state_ms, silent_ms, silence_ms_max, stalled_ms;
    struct rt_error *reason;
    struct address_text peer;
    uint64_t batched_ms;
    const struct connection_events *events;
    void (*on_bytes)(struct connection *connection, struct rt_buffer bytes);
    void *context;
    struct connection_lobby *lobby;
    TAILQ_ENTRY(connection) lobby_entry;
};

static uv_stream_t *stream_of(const struct connection *connection)
{
    return (uv_stream_t *)connection->socket;
}

static int descriptor_of(const struct connection *connection)
{
    uv_os_fd_t fd = -1;
    uv_fileno((const uv_handle_t *)connection->socket, &fd);
    return fd;
}

static void enter_state(struct connection *connection, enum connection_state state)
{
    connection->state = state;
    connection->state_ms = 0;
    if (connection->lobby) {
        TAILQ_REMOVE(&connection->lobby->queue, connection, lobby_entry);
        connection->lobby->count--;
        connection->lobby = NULL;
    }
}

/* The first cause of closing is the one that is reported. */
static void record_reason(struct connection *connection, const struct rt_error *reason)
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
    record_reason(connection, reason);
    enter_state(connection, CLOSING);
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

static void abort_for(struct connection *connection, const char *cause)
{
    struct rt_error reason;
    rt_fail(&reason, RT_IO, "%s", cause);
    connection_abort(connection, &reason);
}

static void on_written(uv_write_t *request, int status);

static void flush(struct connection *connection)
{
    if (connection->wire.size || connection->state == CLOSING || connection->has_shut_down) {
        return;
    }
    channel_take_output(&connection->channel, &connection->wire);
    int status = 0;
    if (connection->wire.size) {
        uv_buf_t bytes = {.base = (char *)connection->wire.data, .len = connection->wire.size};
        status = uv_write(&connection->write, stream_of(connection), &bytes, 1, on_written);
    } else if (connection->state == FLUSHING) {
        /* Closing over unread input resets the peer, which may lose our last words. So wait for its end of stream. */
        connection->has_shut_down = true;
        status = uv_shutdown(&connection->shutdown, stream_of(connection), NULL);
    }
    if (status != 0) {
        abort_for(connection, uv_strerror(status));
    }
}

static void on_written(uv_write_t *request, int status)
{
    struct connection *connection = request->handle->data;
    if (status != 0) {
        abort_for(connection, uv_strerror(status));
        return;
    }
    connection->stalled_ms = 0;
    rt_buffer_truncate(&connection->wire, 0);
    flush(connection);
    if (connection->owes_drain && connection->state == OPEN && !connection_is_congested(connection)) {
        connection->owes_drain = false;
        if (connection->events->on_drain) {
            connection->events->on_drain(connection);
        }
    }
}

static void close_after_flush(struct connection *connection, const struct rt_error *reason)
{
    if (connection->state == DIALLING) {
        connection_abort(connection, reason);
    } else if (connection->state < FLUSHING) {
        connection_set_paused(connection, false);
        record_reason(connection, reason);
        enter_state(connection, FLUSHING);
        flush(connection);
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
        if (connection->requires_own_user && !local_user_check_master(descriptor_of(connection), &err)) {
            connection_abort(connection, &err);
            return;
        }
        enter_state(connection, OPEN);
        if (connection->events->on_open) {
            connection->events->on_open(connection);
        }
    }
    deliver_frames(connection);
    if (!ok) {
        close_after_flush(connection, &err);
    }
    flush(connection);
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
        abort_for(connection, count == UV_EOF ? "the other side closed the connection" : uv_strerror((int)count));
    } else if (count > 0 && connection->state < FLUSHING) {
        connection->silent_ms = 0;
        receive(connection, (const uint8_t *)bytes->base, (size_t)count);
    }
}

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
    size_t unsent = uv_stream_get_write_queue_size(stream_of(connection));
    connection->stalled_ms = unsent && unsent == connection->unsent_at_last_tick ? connection->stalled_ms + TICK_MS : 0;
    connection->unsent_at_last_tick = unsent;
    connection->silent_ms += connection->paused ? 0 : TICK_MS;
    connection->state_ms += TICK_MS;
    if (connection->state == SHAKING_HANDS && connection->state_ms > HANDSHAKE_MS) {
        abort_for(connection, "the handshake timed out");
    } else if (connection->state == FLUSHING && connection->state_ms >= FLUSH_MS) {
        connection_abort(connection, NULL);
    } else if (connection->stalled_ms > STALL_MS) {
        abort_for(connection, "the other side has stopped reading");
    } else if (connection->silence_ms_max && connection->silent_ms > connection->silence_ms_max) {
        abort_for(connection, "the other side has gone silent");
    } else if (connection->channel.outbox.size > 0) {
        flush(connection);
    } else {
        release_idle_buffers(connection);
    }
}

/* The socket is read again only once the frames that waited are out, so that its end cannot overtake them. */
static void on_resumed(uv_timer_t *timer)
{
    struct connection *connection = timer->data;
    uv_timer_start(timer, on_tick, TICK_MS, TICK_MS);
    deliver_frames(connection);
    if (!connection->paused && connection->state != CLOSING) {
        uv_read_start(stream_of(connection), on_allocate, on_read);
    }
}

void connection_set_paused(struct connection *connection, bool paused)
{
    if (connection->state != OPEN || paused == connection->paused) {
        return;
    }
    connection->paused = paused;
    if (paused) {
        uv_read_stop(stream_of(connection));
    } else {
        uv_timer_start(&connection->timer, on_resumed, 0, 0);
    }
}

static struct connection *connection_new(uv_loop_t *loop, const struct key *key, const struct connection_events *events,
                                         void *context)
{
    struct connection *connection = rt_alloc(1, sizeof *connection);
    *connection =
        (struct connection){.frame_bytes_max = CONNECTION_FRAME_BYTES_MAX, .events = events, .context = context};
    channel_init(&connection->channel, key);
    uv_timer_init(loop, &connection->timer);
    connection->timer.data = connection;
    return connection;
}

/* Returns the peer's numeric address. */
static struct address take_socket(struct connection *connection, uv_tcp_t *socket)
{
    connection->socket = socket;
    socket->data = connection;
    enter_state(connection, SHAKING_HANDS);
    uv_tcp_nodelay(socket, true);
    uv_tcp_keepalive(socket, true, KEEPALIVE_S);
    uv_read_start(stream_of(connection), on_allocate, on_read);
    uv_timer_start(&connection->timer, on_tick, TICK_MS, TICK_MS);
    struct sockaddr_storage peer = {0};
    uv_tcp_getpeername(socket, (struct sockaddr *)&peer, &(int){sizeof peer});
    connection->peer_is_loopback = address_is_loopback((struct sockaddr *)&peer);
    return address_of_socket((struct sockaddr *)&peer);
}

static void on_dialled(void *context, uv_tcp_t *socket, const struct rt_error *reason)
{
    struct connection *connection = context;
    connection->dial = NULL;
    if (!socket) {
        connection_abort(connection, reason);
        return;
    }
    take_socket(connection, socket);
    struct rt_error err;
    if (!channel_dial(&connection->channel, &err)) {
        connection_abort(connection, &err);
    }
    flush(connection);
}

struct connection *connection_dial(uv_loop_t *loop, const struct address *address, const struct key *key,
                                   const struct connection_events *events, void *context)
{
    struct connection *connection = connection_new(loop, key, events, context);
    connection->peer = address_to_text(address);
    connection->dial = dial_start(loop, address, on_dialled, connection);
    return connection;
}

struct connection *connection_open_pair_end(uv_loop_t *loop, int fd, bool is_dialler,
                                            const struct connection_events *events, void *context)
{
    struct connection *connection = connection_new(loop, NULL, events, context);
    uv_tcp_t *socket = rt_alloc(1, sizeof *socket);
    uv_tcp_init(loop, socket);
    uv_tcp_open(socket, fd);
    if (is_dialler) {
        on_dialled(connection, socket, NULL);
    } else {
        take_socket(connection, socket);
    }
    return connection;
}

void connection_adopt(uv_tcp_t *socket, const struct key *key, const struct connection_events *events, void *context,
                      struct connection_lobby *lobby)
{
    struct connection *connection = connection_new(socket->loop, key, events, context);
    struct address peer = take_socket(connection, socket);
    connection->peer = address_to_text(&peer);
    connection->lobby = lobby;
    TAILQ_INSERT_TAIL(&lobby->queue, connection, lobby_entry);
    lobby->count++;
}

void connection_send(struct connection *connection, const void *data, size_t size)
{
    assert(size <= CONNECTION_FRAME_BYTES_MAX);
    if (connection->state == OPEN) {
        channel_send(&connection->channel, data, size);
        flush(connection);
        connection->owes_drain |= connection_is_congested(connection);
    }
}

void connection_send_batched(struct connection *connection, const void *data, size_t size, bool is_followed)
{
    uint64_t now_ms = uv_now(connection->timer.loop);
    bool is_alone = now_ms - connection->batched_ms >= TICK_MS && !is_followed;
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

const char *connection_peer(const struct connection *connection)
{
    return connection->peer.text;
}

struct address connection_own_address(const struct connection *connection)
{
    struct sockaddr_storage own = {0};
    uv_tcp_getsockname(connection->socket, (struct sockaddr *)&own, &(int){sizeof own});
    return address_of_socket((struct sockaddr *)&own);
}

bool connection_peer_is_loopback(const struct connection *connection)
{
    return connection->peer_is_loopback;
}

bool connection_check_peer_user(const struct connection *connection, struct rt_error *err)
{
    return local_user_check(descriptor_of(connection), err);
}

void connection_require_own_user(struct connection *connection)
{
    connection->requires_own_user = true;
}

void connection_set_silence_limit(struct connection *connection, unsigned silence_ms)
{
    connection->silence_ms_max = silence_ms;
    connection->silent_ms = 0;
}

void connection_set_frame_limit(struct connection *connection, size_t bytes_max)
{
    connection->frame_bytes_max = RT_MIN(bytes_max, CONNECTION_FRAME_BYTES_MAX);
}
