/* The ways in which a connection gets its socket, and what that tells of both ends. */
#include "proto/net/connection/state.h"

#include "common/base/memory.h"
#include "proto/net/dial.h"
#include "proto/net/local_user.h"

enum { KEEPALIVE_S = 60 };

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
    connection_enter(connection, SHAKING_HANDS);
    uv_tcp_nodelay(socket, true);
    uv_tcp_keepalive(socket, true, KEEPALIVE_S);
    connection_start_reading(connection);
    connection_start_ticking(connection);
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
    connection_flush(connection);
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
    return local_user_check(connection_descriptor(connection), err);
}

void connection_require_own_user(struct connection *connection)
{
    connection->requires_own_user = true;
}
