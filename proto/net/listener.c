#include "proto/net/connection_private.h"

#include "common/base/memory.h"
#include "proto/net/dial.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/resource.h>

enum { BACKLOG = 4096, LOBBY_COUNT_MAX = 4096 };

struct listener {
    uv_tcp_t socket;
    struct key key;
    bool has_key;
    const struct connection_events *events;
    void *context;
    struct connection_lobby lobby;
    size_t lobby_count_max;
};

/* Strangers who connect and say nothing must not use up the descriptors that workers need. */
static void make_room(struct listener *listener)
{
    if (listener->lobby.count >= listener->lobby_count_max) {
        struct rt_error reason;
        rt_fail(&reason, RT_IO, "too many connections are waiting for their handshake");
        connection_abort(TAILQ_FIRST(&listener->lobby.queue), &reason);
    }
}

/* Out of descriptors, libuv turns the waiting peers away itself, and goes on listening. */
static void on_connection(uv_stream_t *server, int status)
{
    struct listener *listener = server->data;
    if (status != 0) {
        return;
    }
    uv_tcp_t *socket = rt_alloc(1, sizeof *socket);
    uv_tcp_init(server->loop, socket);
    if (uv_accept(server, (uv_stream_t *)socket) != 0) {
        dial_discard_socket(socket);
        return;
    }
    make_room(listener);
    connection_adopt(socket, listener->has_key ? &listener->key : NULL, listener->events, listener->context,
                     &listener->lobby);
}

static struct listener *listener_alloc(uv_loop_t *loop, const struct key *key, const struct connection_events *events,
                                       void *context)
{
    struct rlimit descriptors = {0};
    getrlimit(RLIMIT_NOFILE, &descriptors);
    struct listener *listener = rt_alloc(1, sizeof *listener);
    *listener = (struct listener){.key = key ? *key : (struct key){{0}},
                                  .has_key = key != NULL,
                                  .events = events,
                                  .context = context,
                                  .lobby_count_max = RT_MIN(descriptors.rlim_cur / 2 + 1, LOBBY_COUNT_MAX)};
    TAILQ_INIT(&listener->lobby.queue);
    uv_tcp_init(loop, &listener->socket);
    listener->socket.data = listener;
    return listener;
}

/* The status is that of getting its socket. Frees the listener if it fails. */
static struct listener *start_listening(struct listener *listener, int status, const struct address *address,
                                        struct rt_error *err)
{
    status = status ? status : uv_listen((uv_stream_t *)&listener->socket, BACKLOG, on_connection);
    if (status != 0) {
        rt_fail(err, RT_IO, "cannot listen on %s: %s", address_to_text(address).text, uv_strerror(status));
        listener_free(listener);
        return NULL;
    }
    return listener;
}

struct listener *listener_new(uv_loop_t *loop, const struct address *address, const struct key *key, bool insecure,
                              const struct connection_events *events, void *context, struct rt_error *err)
{
    struct sockaddr_storage resolved;
    if (!address_resolve_to_listen(&resolved, address, key || insecure, err)) {
        return NULL;
    }
    struct listener *listener = listener_alloc(loop, key, events, context);
    return start_listening(listener, uv_tcp_bind(&listener->socket, (struct sockaddr *)&resolved, 0), address, err);
}

struct listener *listener_share(const struct listener *first, uv_loop_t *loop, void *context, struct rt_error *err)
{
    struct listener *listener = listener_alloc(loop, first->has_key ? &first->key : NULL, first->events, context);
    struct address address = listener_address(first);
    uv_os_fd_t fd = -1;
    uv_fileno((const uv_handle_t *)&first->socket, &fd);
    fd = fcntl(fd, F_DUPFD_CLOEXEC, 0);
    int status = fd < 0 ? uv_translate_sys_error(errno) : uv_tcp_open(&listener->socket, fd);
    return start_listening(listener, status, &address, err);
}

void listener_divide_lobby(struct listener *listener, unsigned listener_count)
{
    listener->lobby_count_max = RT_MAX(listener->lobby_count_max / listener_count, 1);
}

struct address listener_address(const struct listener *listener)
{
    struct sockaddr_storage own = {0};
    uv_tcp_getsockname(&listener->socket, (struct sockaddr *)&own, &(int){sizeof own});
    return address_of_socket((struct sockaddr *)&own);
}

static void on_closed(uv_handle_t *handle)
{
    free(handle->data);
}

void listener_free(struct listener *listener)
{
    if (!listener) {
        return;
    }
    while (listener->lobby.count) {
        connection_abort(TAILQ_FIRST(&listener->lobby.queue), NULL);
    }
    uv_close((uv_handle_t *)&listener->socket, on_closed);
}
