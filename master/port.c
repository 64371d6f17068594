#include "master/port.h"

#include "common/base/memory.h"
#include "common/scene/revision.h"
#include "master/clients/client.h"
#include "master/peers/worker_link.h"
#include "master/store/json.h"

#include <inttypes.h>
#include <sys/resource.h>

enum { HELLO_MS = 10000, HELLO_BYTES_MAX = 4096 };
enum {
    DESCRIPTORS_RESERVED = 64,    /* for the disk, the status port and the first socket thread */
    DESCRIPTORS_PER_THREAD = 512, /* fewer connections than this never need another */
    SOCKET_THREADS_MAX = 8,
};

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

static void on_frame(void *context, const uint8_t *data, size_t size)
{
    struct peer *peer = context;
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

static void on_open(void *context, struct line *line, const struct rt_error *refusal)
{
    static const struct line_events events = {on_frame, peer_on_drain, peer_on_close};
    struct master *master = context;
    struct peer *peer = peer_new(master, line, &events);
    line_set_frame_limit(line, HELLO_BYTES_MAX);
    if (refusal) {
        peer_dismiss(peer, refusal);
    } else if (master->peers.count > master->peer_count_max) {
        make_room(master, peer);
    }
}

static void on_refused(void *master, const char *address, const struct rt_error *reason)
{
    peer_log_refusal(master, address, reason);
}

static size_t raise_descriptor_limit(void)
{
    struct rlimit limit = {0};
    getrlimit(RLIMIT_NOFILE, &limit);
    limit.rlim_cur = limit.rlim_max;
    setrlimit(RLIMIT_NOFILE, &limit);
    getrlimit(RLIMIT_NOFILE, &limit);
    return limit.rlim_cur;
}

bool port_open(struct master *master, struct rt_error *err)
{
    static const struct switchboard_events events = {on_open, on_refused};
    const struct master_options *options = &master->options;
    size_t descriptor_count = raise_descriptor_limit();
    size_t wanted_count = RT_MIN(options->memory.film_thread_count / 2, descriptor_count / DESCRIPTORS_PER_THREAD);
    struct switchboard_options port = {options->listen, options->key, options->insecure,
                                       (unsigned)RT_MAX(RT_MIN(wanted_count, SOCKET_THREADS_MAX), 1)};
    size_t reserved_count = DESCRIPTORS_RESERVED + (port.thread_count - 1) * SWITCHBOARD_THREAD_DESCRIPTORS;
    master->peer_count_max = descriptor_count - RT_MIN(reserved_count, descriptor_count * 3 / 4);
    master->switchboard = switchboard_new(master->loop, &port, &events, master, err);
    return master->switchboard || rt_wrap(err, "--listen");
}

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

void port_close(struct master *master)
{
    switchboard_stop(master->switchboard);
    struct rt_error reason;
    rt_fail(&reason, RT_CANCELLED, "the master is stopping");
    for (size_t index = 0; index < master->peers.count; index++) {
        peer_dismiss_quietly(master->peers.items[index], &reason);
    }
}
