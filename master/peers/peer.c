#include "master/peers/peer.h"

#include "common/base/log.h"
#include "common/base/memory.h"
#include "common/scene/revision.h"
#include "master/peers/client.h"
#include "master/peers/worker.h"
#include "master/store/json.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    HELLO_MS = 10000,
    HELLO_BYTES_MAX = 4096,
    REFUSALS_LOGGED_MAX = 20, /* in a second, so that strangers cannot fill the log */
};

struct peer *peer_hold(struct peer *peer)
{
    peer->hold_count++;
    return peer;
}

void peer_drop(struct peer *peer)
{
    if (--peer->hold_count == 0) {
        transfer_release(&peer->transfer);
        if (peer->client) {
            client_free(peer->client);
        }
        free(peer);
    }
}

void peer_send(struct peer *peer, const struct message *message)
{
    if (peer->dismissed) {
        return;
    }
    struct rt_buffer bytes = {0};
    message_encode(message, &bytes);
    connection_send(peer->connection, bytes.data, bytes.size);
    rt_buffer_release(&bytes);
    peer->sent_ms = master_now_ms(peer->master);
}

void peer_set_paused(struct peer *peer, bool paused)
{
    if (!peer->dismissed) {
        connection_set_paused(peer->connection, paused);
    }
}

bool peer_is_congested(const struct peer *peer)
{
    return peer->dismissed || connection_is_congested(peer->connection);
}

bool peer_fail_unexpected(const struct message *message, struct rt_error *err)
{
    return rt_fail(err, RT_PROTOCOL, "a %s message was not expected", message_kind_name(message->kind));
}

static void log_refusal(struct master *master, const struct connection *connection, const struct rt_error *reason)
{
    uint64_t second = master_now_ms(master) / 1000;
    master->refusal_count = second == master->refusal_second ? master->refusal_count + 1 : 1;
    master->refusal_second = second;
    if (master->refusal_count <= REFUSALS_LOGGED_MAX) {
        rt_log_warning("refused %s: %s%s", connection_peer(connection), reason->message,
                       master->refusal_count == REFUSALS_LOGGED_MAX ? " (no more are logged this second)" : "");
    }
}

static void say_bye(struct peer *peer, const struct rt_error *reason)
{
    if (!peer->dismissed) {
        peer_send(peer, &(struct message){.kind = MESSAGE_BYE, .error = *reason});
        peer->dismissed = true;
        connection_close(peer->connection);
    }
}

void peer_dismiss(struct peer *peer, const struct rt_error *reason)
{
    if (peer->dismissed) {
        return;
    }
    if (peer->worker) {
        worker_leave(peer->worker, reason);
    } else {
        log_refusal(peer->master, peer->connection, reason);
    }
    say_bye(peer, reason);
}

static bool check_versions(const struct message_hello *hello, struct rt_error *err)
{
    if (hello->protocol_version != MESSAGE_PROTOCOL_VERSION) {
        return rt_fail(err, RT_REFUSED,
                       "the master speaks protocol version %d and its peer version %" PRIu32
                       "; install the same release of rtfarm on both",
                       MESSAGE_PROTOCOL_VERSION, hello->protocol_version);
    }
    return hello->role != ROLE_WORKER || hello->renderer_revision == RT_RENDERER_REVISION ||
           rt_fail(err, RT_REFUSED,
                   "the master has renderer revision %d and worker %s revision %" PRIu32
                   "; install the same release of rtfarm on both",
                   RT_RENDERER_REVISION, hello->name, hello->renderer_revision);
}

static bool greet(struct peer *peer, struct message *message, struct rt_error *err)
{
    struct message_hello *hello = &message->hello;
    if (message->kind != MESSAGE_HELLO) {
        return peer_fail_unexpected(message, err);
    }
    if (!check_versions(hello, err)) {
        peer->master->metrics.workers_refused++;
        return false;
    }
    if (hello->role == ROLE_CLIENT && !client_join(peer, err)) {
        return false;
    }
    if (hello->role == ROLE_WORKER) {
        json_mend_text(hello->name);
        json_mend_text(hello->isa);
        worker_join(peer, hello);
    }
    peer_send(peer, &(struct message){.kind = MESSAGE_WELCOME, .welcome = peer->master->identity});
    return true;
}

static bool receive(struct peer *peer, struct message *message, struct rt_error *err)
{
    if (peer->worker) {
        return worker_receive(peer->worker, message, err);
    }
    return peer->client ? client_receive(peer->client, message, err) : greet(peer, message, err);
}

static void on_frame(struct connection *connection, const uint8_t *data, size_t size)
{
    struct peer *peer = connection_context(connection);
    struct message message;
    struct rt_error err;
    if (!message_decode(&message, data, size, &err) || !receive(peer, &message, &err)) {
        peer_dismiss(peer, &err);
    }
}

/* The peer that has been silent longest makes way, unless all are workers or busy clients. */
static void make_room(struct master *master, struct peer *newcomer)
{
    struct peer *victim = client_idlest(master);
    for (size_t index = 0; index < master->peers.count; index++) {
        struct peer *peer = master->peers.items[index];
        if (!peer->dismissed && !peer->worker && !peer->client && peer != newcomer) {
            victim = peer;
            break;
        }
    }
    struct rt_error reason;
    rt_fail(&reason, RT_IO, "the master is out of file descriptors; raise its ulimit -n");
    peer_dismiss(victim ? victim : newcomer, &reason);
}

static void on_open(struct connection *connection)
{
    struct master *master = ((struct peer *)connection_context(connection))->master;
    uint64_t now_ms = master_now_ms(master);
    struct peer *peer = rt_alloc(1, sizeof *peer);
    *peer = (struct peer){
        .master = master, .connection = connection, .hold_count = 1, .opened_ms = now_ms, .sent_ms = now_ms};
    connection_set_context(connection, peer);
    connection_set_frame_limit(connection, HELLO_BYTES_MAX);
    rt_list_append(&master->peers, peer);
    struct rt_error refusal;
    if (!control_admits_all_users(master) && !connection_check_peer_user(connection, &refusal)) {
        peer_dismiss(peer, &refusal);
    } else if (master->peers.count > master->peer_count_max) {
        make_room(master, peer);
    }
}

static void on_drain(struct connection *connection)
{
    struct peer *peer = connection_context(connection);
    transfer_go_on(peer);
    if (peer->client) {
        client_go_on(peer->client);
    }
}

static void on_close(struct connection *connection, const struct rt_error *reason)
{
    struct peer *peer = connection_context(connection);
    if (peer->worker) {
        worker_leave(peer->worker, reason);
    } else if (reason && reason->code != RT_IO) {
        log_refusal(peer->master, connection, reason);
    }
    if (!peer->connection) {
        return;
    }
    peer->dismissed = true;
    peer->connection = NULL;
    if (peer->client) {
        client_leave(peer->client);
    }
    rt_list_remove(&peer->master->peers, peer);
    peer_drop(peer);
}

const struct connection_events peer_events = {on_open, on_frame, on_drain, on_close};

void peers_tick(struct master *master)
{
    uint64_t now_ms = master_now_ms(master);
    for (size_t index = 0; index < master->peers.count; index++) {
        struct peer *peer = master->peers.items[index];
        if (peer->dismissed) {
            continue;
        }
        if (peer->client) {
            client_tick(peer->client);
        } else if (!peer->worker && now_ms - peer->opened_ms > HELLO_MS) {
            struct rt_error reason;
            rt_fail(&reason, RT_IO, "no hello came");
            peer_dismiss(peer, &reason);
        }
        if (now_ms - peer->sent_ms >= MESSAGE_PING_MS && (peer->worker || peer->client) && !peer_is_congested(peer)) {
            peer_send(peer, &(struct message){.kind = MESSAGE_PING});
        }
    }
}

void peers_dismiss_all(struct master *master)
{
    struct rt_error reason;
    rt_fail(&reason, RT_CANCELLED, "the master is stopping");
    for (size_t index = 0; index < master->peers.count; index++) {
        say_bye(master->peers.items[index], &reason);
    }
}
