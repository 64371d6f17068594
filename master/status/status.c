/* libmicrohttpd on the libuv loop.
 *
 * Connections are accepted here rather than by the library, which stops accepting when it is full. Past VISITORS_MAX
 * the stalest connection is shut instead, so idle, dripping and stuck ones can never keep a newcomer out. */
#include "master/status/status.h"

#include "common/base/file.h"
#include "common/base/memory.h"
#include "master/status/body.h"
#include "master/status/exchange.h"
#include "master/status/routes.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    VISITORS_MAX = 256,
    ACCEPTS_PER_TURN = 32,
    IDLE_TIMEOUT_S = 15,
    PEM_BYTES_MAX = 1 << 20,
};

struct visitor {
    TAILQ_ENTRY(visitor) link;
    int fd;
    bool listed;
};

static void on_run_timer(uv_timer_t *timer);
static void on_idle(uv_idle_t *idler);

static void run(struct status_server *server)
{
    server->took_body = false;
    MHD_run(server->daemon);
    uv_idle_stop(&server->idler);
    MHD_UNSIGNED_LONG_LONG timeout_ms;
    if (MHD_get_timeout(server->daemon, &timeout_ms) != MHD_YES) {
        return;
    }
    /* A timeout of 0 also comes for as long as a TLS handshake waits, so only a body that moves is followed without a
     * rest. libuv fires a timer of 0 again without polling, which would starve the farm's own sockets. */
    if (!timeout_ms && server->took_body) {
        uv_idle_start(&server->idler, on_idle);
    } else {
        uv_timer_start(&server->run_timer, on_run_timer, RT_MAX(timeout_ms, 1), 0);
    }
}

static void on_idle(uv_idle_t *idler)
{
    run(idler->data);
}

static void on_run_timer(uv_timer_t *timer)
{
    run(timer->data);
}

static void on_events(uv_poll_t *poll, int status, int events)
{
    (void)status, (void)events;
    run(poll->data);
}

static void wake(struct status_server *server)
{
    uv_timer_start(&server->run_timer, on_run_timer, 0, 0);
}

static void unlist(struct status_server *server, struct visitor *visitor)
{
    if (visitor->listed) {
        TAILQ_REMOVE(&server->visitors, visitor, link);
        server->visitor_count--;
        visitor->listed = false;
    }
}

static void list_last(struct status_server *server, struct visitor *visitor)
{
    unlist(server, visitor);
    TAILQ_INSERT_TAIL(&server->visitors, visitor, link);
    server->visitor_count++;
    visitor->listed = true;
}

/* libmicrohttpd sees the end of the stream and closes the descriptor. */
static void shut_stalest(struct status_server *server)
{
    struct visitor *stalest = TAILQ_FIRST(&server->visitors);
    if (stalest) {
        shutdown(stalest->fd, SHUT_RDWR);
        unlist(server, stalest);
    }
}

static void on_connection(void *context, struct MHD_Connection *connection, void **slot,
                          enum MHD_ConnectionNotificationCode code)
{
    struct status_server *server = context;
    if (code == MHD_CONNECTION_NOTIFY_CLOSED) {
        unlist(server, *slot);
        free(*slot);
        return;
    }
    struct visitor *visitor = *slot = rt_alloc(1, sizeof *visitor);
    visitor->fd = MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
    list_last(server, visitor);
    if (server->visitor_count > VISITORS_MAX) {
        shut_stalest(server);
    }
}

static void on_listener(uv_poll_t *poll, int status, int events)
{
    (void)status, (void)events;
    struct status_server *server = poll->data;
    for (int turn = 0; turn < ACCEPTS_PER_TURN; turn++) {
        struct sockaddr_storage address;
        socklen_t size = sizeof address;
        int fd = accept4(server->listen_fd, (struct sockaddr *)&address, &size, SOCK_NONBLOCK | SOCK_CLOEXEC);
        if (fd >= 0) {
            MHD_add_connection(server->daemon, fd, (struct sockaddr *)&address, size);
            continue;
        }
        if (errno == EMFILE || errno == ENFILE || errno == ENOBUFS || errno == ENOMEM) {
            /* The socket stays readable, so rest until the next second rather than spin. */
            uv_poll_stop(&server->listener);
            shut_stalest(server);
        }
        break;
    }
    run(server);
}

static void on_second(uv_timer_t *timer)
{
    struct status_server *server = timer->data;
    throughput_sample(&server->throughput, server->master);
    if (!uv_is_active((uv_handle_t *)&server->listener)) {
        uv_poll_start(&server->listener, UV_READABLE, on_listener);
    }
}

/* Called for the headers, for each piece of the body, and then until an answer is queued. */
static enum MHD_Result on_request(void *context, struct MHD_Connection *connection, const char *path,
                                  const char *method, const char *version, const char *body, size_t *body_size,
                                  void **slot)
{
    (void)version;
    struct status_server *server = context;
    struct exchange *exchange = *slot;
    struct visitor *visitor = MHD_get_connection_info(connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context;
    if (!exchange) {
        exchange = *slot = exchange_new(server, connection);
        if (body_expect(exchange, routes_admit(exchange, method, path))) {
            return MHD_YES;
        }
    } else if (*body_size) {
        bool fits = body_take(exchange, body, *body_size);
        *body_size = 0;
        server->took_body = true;
        if (exchange->gathered_bytes) {
            list_last(server, visitor);
        }
        return fits ? MHD_YES : MHD_NO;
    } else if (!exchange->response) {
        list_last(server, visitor);
        exchange->serve(exchange);
    }
    return exchange_send_or_suspend(exchange);
}

static void on_request_end(void *context, struct MHD_Connection *connection, void **slot,
                           enum MHD_RequestTerminationCode code)
{
    (void)context, (void)connection, (void)code;
    if (*slot) {
        exchange_end(*slot);
        *slot = NULL;
    }
}

/* A path is split before it is unescaped, so that a name may hold a slash. */
static size_t keep_escaped(void *context, struct MHD_Connection *connection, char *text)
{
    (void)context, (void)connection;
    return strlen(text);
}

static void server_free(struct status_server *server)
{
    close(server->listen_fd);
    free(server->host);
    free(server->token);
    free(server);
}

static void start_handles(struct status_server *server, uv_loop_t *loop)
{
    uv_poll_init(loop, &server->listener, server->listen_fd);
    uv_poll_init(loop, &server->events, MHD_get_daemon_info(server->daemon, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd);
    uv_idle_init(loop, &server->idler);
    uv_timer_init(loop, &server->run_timer);
    uv_timer_init(loop, &server->second_timer);
    server->listener.data = server->events.data = server->run_timer.data = server->second_timer.data = server;
    server->idler.data = server;
    uv_poll_start(&server->listener, UV_READABLE, on_listener);
    uv_poll_start(&server->events, UV_READABLE, on_events);
    uv_timer_start(&server->second_timer, on_second, 0, THROUGHPUT_INTERVAL_MS);
}

static bool read_pem(struct rt_buffer *out, const char *flag, const char *path, struct rt_error *err)
{
    return !path || rt_read_file(out, path, PEM_BYTES_MAX, err) || rt_wrap(err, "%s", flag);
}

static bool start_daemon(struct status_server *server, const struct status_options *options, struct rt_error *err)
{
    struct rt_buffer certificate = {0}, key = {0};
    bool ok = read_pem(&certificate, "--status-cert", options->certificate_file, err) &&
              read_pem(&key, "--status-key", options->key_file, err);
    struct MHD_OptionItem settings[] = {
        {MHD_OPTION_CONNECTION_TIMEOUT, IDLE_TIMEOUT_S, NULL},
        {MHD_OPTION_CONNECTION_LIMIT, 2 * VISITORS_MAX, NULL}, /* room for those that are shut but not yet closed */
        {MHD_OPTION_NOTIFY_CONNECTION, (intptr_t)on_connection, server},
        {MHD_OPTION_NOTIFY_COMPLETED, (intptr_t)on_request_end, NULL},
        {MHD_OPTION_UNESCAPE_CALLBACK, (intptr_t)keep_escaped, NULL},
        {MHD_OPTION_SIGPIPE_HANDLED_BY_APP, true, NULL}, /* or else it would not use sendfile */
        {MHD_OPTION_END, 0, NULL},
    };
    struct MHD_OptionItem tls_settings[] = {
        {server->has_tls ? MHD_OPTION_HTTPS_MEM_CERT : MHD_OPTION_END, 0, certificate.data},
        {MHD_OPTION_HTTPS_MEM_KEY, 0, key.data},
        {MHD_OPTION_HTTPS_PRIORITIES, 0, "NORMAL:-VERS-ALL:+VERS-TLS1.3:+VERS-TLS1.2"},
        {MHD_OPTION_END, 0, NULL},
    };
    unsigned flags =
        MHD_USE_EPOLL | MHD_USE_NO_LISTEN_SOCKET | MHD_ALLOW_SUSPEND_RESUME | (server->has_tls ? MHD_USE_TLS : 0);
    server->daemon = ok ? MHD_start_daemon(flags, 0, NULL, NULL, on_request, server, MHD_OPTION_ARRAY, settings,
                                           MHD_OPTION_ARRAY, tls_settings, MHD_OPTION_END)
                        : NULL;
    if (ok && !server->daemon && server->has_tls) {
        rt_fail(err, RT_INVALID, "%s and %s must be a certificate and its own key, in PEM and with no password",
                options->certificate_file, options->key_file);
    } else if (ok && !server->daemon) {
        rt_fail_errno(err, "cannot start the status port");
    }
    if (key.data) {
        explicit_bzero(key.data, key.size);
    }
    rt_buffer_release(&key);
    rt_buffer_release(&certificate);
    return server->daemon != NULL;
}

struct status_server *status_start(uv_loop_t *loop, struct master *master, const struct status_options *options,
                                   struct rt_error *err)
{
    struct status_server *server = rt_alloc(1, sizeof *server);
    server->master = master;
    server->wake = wake;
    server->host = rt_strdup(options->host);
    server->token = options->token ? rt_strdup(options->token) : NULL;
    server->any_host = options->any_host;
    server->listen_fd = options->listen_fd;
    TAILQ_INIT(&server->visitors);
    server->uploads = options->uploads;
    server->has_tls = options->certificate_file != NULL;
    if (!start_daemon(server, options, err)) {
        server_free(server);
        return NULL;
    }
    start_handles(server, loop);
    return server;
}

static void on_closed(uv_handle_t *handle)
{
    struct status_server *server = handle->data;
    if (--server->open_handle_count == 0) {
        server_free(server);
    }
}

void status_stop(struct status_server *server)
{
    if (!server) {
        return;
    }
    server->stopping = true;
    while (!LIST_EMPTY(&server->suspended)) {
        exchange_abandon(LIST_FIRST(&server->suspended));
    }
    void *handles[] = {&server->listener, &server->events, &server->idler, &server->run_timer, &server->second_timer};
    server->open_handle_count = RT_COUNT_OF(handles);
    for (size_t index = 0; index < RT_COUNT_OF(handles); index++) {
        uv_close(handles[index], on_closed);
    }
    MHD_stop_daemon(server->daemon);
}
