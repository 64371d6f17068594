#include "worker/link/uplink.h"

#include "common/base/log.h"
#include "common/base/memory.h"
#include "common/base/random.h"
#include "common/scene/revision.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The pause doubles from the first figure to the second, and up to half of it is left out at random, so that a
 * thousand workers do not all come back in the same instant. */
enum { REDIAL_MS_MIN = 50, REDIAL_MS_MAX = 2000 };
/* A connection that fails sooner than this does not reset the pause. */
enum { STABLE_MS = 1000 };

struct uplink {
    const struct uplink_config *config;
    const struct uplink_events *events;
    void *context;
    uv_timer_t timer;
    struct connection *connection;
    uint64_t instance_id, joined_ms;
    unsigned redial_ms;
    bool joined, has_ever_joined, closing;
    struct rt_error last_failure; /* a failure that repeats is logged once */
    struct rt_buffer scratch;
};

static void send_now(struct uplink *uplink, const struct message *message)
{
    rt_buffer_truncate(&uplink->scratch, 0);
    message_encode(message, &uplink->scratch);
    connection_send(uplink->connection, uplink->scratch.data, uplink->scratch.size);
}

static void on_open(struct connection *connection)
{
    struct uplink *uplink = connection_context(connection);
    const struct uplink_config *config = uplink->config;
    struct message message = {.kind = MESSAGE_HELLO,
                              .hello = {.protocol_version = MESSAGE_PROTOCOL_VERSION,
                                        .role = ROLE_WORKER,
                                        .renderer_revision = RT_RENDERER_REVISION,
                                        .thread_count = config->thread_count,
                                        .instance_id = uplink->instance_id,
                                        .can_denoise = config->can_denoise}};
    snprintf(message.hello.name, sizeof message.hello.name, "%s", config->name);
    snprintf(message.hello.isa, sizeof message.hello.isa, "%s", config->isa_name);
    connection_set_silence_limit(connection, MESSAGE_SILENCE_MS);
    send_now(uplink, &message);
}

static bool handle(struct uplink *uplink, const struct message *message, struct rt_error *err)
{
    if (message->kind == MESSAGE_BYE) {
        bool passing = message->error.code == RT_IO || message->error.code == RT_CANCELLED;
        return rt_fail(err, passing || uplink->joined ? RT_IO : RT_REFUSED, "%s", message->error.message);
    }
    if (message->kind == MESSAGE_PING) {
        return true;
    }
    if (uplink->joined) {
        return uplink->events->on_message(uplink->context, message, err);
    }
    if (message->kind != MESSAGE_WELCOME) {
        return rt_fail(err, RT_PROTOCOL, "it sent %s before its welcome", message_kind_name(message->kind));
    }
    uplink->joined = uplink->has_ever_joined = true;
    uplink->joined_ms = uv_now(uplink->timer.loop);
    uplink->last_failure = (struct rt_error){0};
    rt_log_info("joined the master at %s%s", connection_peer(uplink->connection),
                uplink->config->key ? " over TLS" : "");
    struct address own_address = connection_own_address(uplink->connection);
    uplink->events->on_joined(uplink->context, &message->welcome, &own_address);
    return true;
}

static void on_frame(struct connection *connection, const uint8_t *data, size_t size)
{
    struct message message;
    struct rt_error err;
    if (!message_decode(&message, data, size, &err) || !handle(connection_context(connection), &message, &err)) {
        connection_abort(connection, &err);
    }
}

static void on_drain(struct connection *connection)
{
    struct uplink *uplink = connection_context(connection);
    uplink->events->on_drain(uplink->context);
}

static void on_timer_closed(uv_handle_t *handle)
{
    struct uplink *uplink = handle->data;
    rt_buffer_release(&uplink->scratch);
    free(uplink);
}

static void on_redial(uv_timer_t *timer);

static void schedule_redial(struct uplink *uplink)
{
    unsigned pause_ms = rt_jitter(uplink->redial_ms);
    uplink->redial_ms = RT_MIN(2 * uplink->redial_ms, REDIAL_MS_MAX);
    uv_timer_start(&uplink->timer, on_redial, pause_ms, 0);
}

static void on_close(struct connection *connection, const struct rt_error *reason)
{
    struct uplink *uplink = connection_context(connection);
    const char *peer = connection_peer(connection);
    uplink->connection = NULL;
    if (uplink->closing) {
        uv_close((uv_handle_t *)&uplink->timer, on_timer_closed);
        return;
    }
    if (uplink->joined) {
        uplink->joined = false;
        rt_log_warning("lost the master at %s: %s; dialling again", peer, reason->message);
        if (uv_now(uplink->timer.loop) - uplink->joined_ms >= STABLE_MS) {
            uplink->redial_ms = REDIAL_MS_MIN;
        }
        uplink->events->on_lost(uplink->context);
    } else if (reason->code == RT_REFUSED && !uplink->has_ever_joined) {
        struct rt_error refusal = *reason;
        rt_wrap(&refusal, "refused by the master at %s", peer);
        uplink->events->on_refused(uplink->context, &refusal);
        return;
    } else if (strcmp(reason->message, uplink->last_failure.message) != 0) {
        uplink->last_failure = *reason;
        rt_log_warning("%s the master at %s: %s; will keep trying",
                       reason->code == RT_REFUSED ? "refused by" : "cannot reach", peer, reason->message);
    }
    schedule_redial(uplink);
}

static void on_redial(uv_timer_t *timer)
{
    static const struct connection_events events = {on_open, on_frame, on_drain, on_close};
    struct uplink *uplink = timer->data;
    uplink->connection = connection_dial(timer->loop, &uplink->config->master, uplink->config->key, &events, uplink);
    if (!uplink->config->key && !uplink->config->is_master_named) {
        connection_require_own_user(uplink->connection);
    }
}

struct uplink *uplink_new(uv_loop_t *loop, const struct uplink_config *config, const struct uplink_events *events,
                          void *context)
{
    struct uplink *uplink = rt_alloc(1, sizeof *uplink);
    *uplink = (struct uplink){.config = config, .events = events, .context = context, .redial_ms = REDIAL_MS_MIN};
    uplink->instance_id = rt_random_u64();
    uv_timer_init(loop, &uplink->timer);
    uplink->timer.data = uplink;
    on_redial(&uplink->timer);
    return uplink;
}

void uplink_close(struct uplink *uplink, const char *farewell)
{
    struct message bye = {.kind = MESSAGE_BYE};
    rt_fail(&bye.error, RT_CANCELLED, "%s", farewell);
    uplink_send(uplink, &bye);
    uplink->closing = true;
    if (uplink->connection) {
        connection_close(uplink->connection);
    } else {
        uv_close((uv_handle_t *)&uplink->timer, on_timer_closed);
    }
}

void uplink_set_paused(struct uplink *uplink, bool paused)
{
    if (uplink->joined) {
        connection_set_paused(uplink->connection, paused);
    }
}

void uplink_send(struct uplink *uplink, const struct message *message)
{
    if (uplink->joined) {
        send_now(uplink, message);
    }
}

void uplink_send_tile(struct uplink *uplink, struct rt_bytes message, bool is_last)
{
    if (uplink->joined) {
        connection_send_batched(uplink->connection, message.data, message.size, is_last);
    }
}

bool uplink_is_congested(const struct uplink *uplink)
{
    return uplink->joined && connection_is_congested(uplink->connection);
}

bool uplink_is_local(const struct uplink *uplink)
{
    return uplink->joined && connection_peer_is_loopback(uplink->connection);
}
