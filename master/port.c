#include "master/port.h"

#include "common/scene/revision.h"
#include "master/api/control.h"
#include "master/clients/client.h"
#include "master/peers/worker_link.h"
#include "master/store/json.h"

#include <inttypes.h>

enum { HELLO_MS = 10000, HELLO_BYTES_MAX = 4096 };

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
        worker_link_join(peer, hello);
    }
    peer_send(peer, &(struct message){.kind = MESSAGE_WELCOME, .welcome = peer->master->identity});
    return true;
}

static bool receive(struct peer *peer, struct message *message, struct rt_error *err)
{
    return peer->events ? peer->events->on_message(peer->owner, message, err) : greet(peer, message, err);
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
        if (!peer->dismissed && !peer->events && peer != newcomer) {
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
    struct peer *peer = peer_new(master, connection);
    connection_set_frame_limit(connection, HELLO_BYTES_MAX);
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
    if (peer->events) {
        peer->events->on_drain(peer->owner);
    }
}

static void on_close(struct connection *connection, const struct rt_error *reason)
{
    struct peer *peer = connection_context(connection);
    if (peer != peer->master->stranger) {
        peer_close(peer, reason);
    } else if (reason && reason->code != RT_IO) {
        peer_log_refusal(peer->master, connection, reason);
    }
}

const struct connection_events port_events = {on_open, on_frame, on_drain, on_close};

void port_tick(struct master *master)
{
    uint64_t now_ms = master_now_ms(master);
    clients_tick(master);
    for (size_t index = 0; index < master->peers.count; index++) {
        struct peer *peer = master->peers.items[index];
        if (!peer->events && now_ms - peer->opened_ms > HELLO_MS) {
            struct rt_error reason;
            rt_fail(&reason, RT_IO, "no hello came");
            peer_dismiss(peer, &reason);
        }
        if (now_ms - peer->sent_ms >= MESSAGE_PING_MS && peer->events && !peer->events->needs_no_ping &&
            !peer_is_congested(peer)) {
            peer_send(peer, &(struct message){.kind = MESSAGE_PING});
        }
    }
}

void port_dismiss_all(struct master *master)
{
    struct rt_error reason;
    rt_fail(&reason, RT_CANCELLED, "the master is stopping");
    for (size_t index = 0; index < master->peers.count; index++) {
        peer_dismiss_quietly(master->peers.items[index], &reason);
    }
}
