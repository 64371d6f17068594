#include "master/peers/peer.h"

#include "common/base/log.h"
#include "common/base/memory.h"

#include <stdlib.h>

enum { REFUSALS_LOGGED_MAX = 20 }; /* in a second, so that strangers cannot fill the log */

struct peer *peer_new(struct master *master, struct line *line, const struct line_events *events)
{
    uint64_t now_ms = master_now_ms(master);
    struct peer *peer = rt_alloc(1, sizeof *peer);
    *peer = (struct peer){.master = master, .line = line, .hold_count = 1, .opened_ms = now_ms, .sent_ms = now_ms};
    line_attend(line, events, peer);
    rt_list_append(&master->peers, peer);
    return peer;
}

struct peer *peer_hold(struct peer *peer)
{
    peer->hold_count++;
    return peer;
}

void peer_drop(struct peer *peer)
{
    if (--peer->hold_count == 0) {
        if (peer->events) {
            peer->events->on_free(peer->owner);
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
    line_send(peer->line, &bytes);
    peer->sent_ms = master_now_ms(peer->master);
}

void peer_set_paused(struct peer *peer, bool paused)
{
    if (!peer->dismissed) {
        line_set_paused(peer->line, paused);
    }
}

bool peer_is_congested(const struct peer *peer)
{
    return peer->dismissed || line_is_congested(peer->line);
}

bool peer_fail_unexpected(const struct message *message, struct rt_error *err)
{
    return rt_fail(err, RT_PROTOCOL, "a %s message was not expected", message_kind_name(message->kind));
}

void peer_log_refusal(struct master *master, const char *address, const struct rt_error *reason)
{
    uint64_t second = master_now_ms(master) / 1000;
    master->refusal_count = second == master->refusal_second ? master->refusal_count + 1 : 1;
    master->refusal_second = second;
    if (master->refusal_count <= REFUSALS_LOGGED_MAX) {
        rt_log_warning("refused %s: %s%s", address, reason->message,
                       master->refusal_count == REFUSALS_LOGGED_MAX ? " (no more are logged this second)" : "");
    }
}

static bool logs_own_leaving(const struct peer *peer)
{
    return peer->events && peer->events->logs_leaving;
}

static void leave(struct peer *peer, const struct rt_error *reason)
{
    peer->dismissed = true;
    if (peer->events) {
        peer->events->on_leave(peer->owner, reason);
    }
}

static void say_bye(struct peer *peer, const struct rt_error *reason)
{
    peer_send(peer, &(struct message){.kind = MESSAGE_BYE, .error = *reason});
    line_close(peer->line);
}

void peer_dismiss(struct peer *peer, const struct rt_error *reason)
{
    if (peer->dismissed) {
        return;
    }
    if (!logs_own_leaving(peer)) {
        peer_log_refusal(peer->master, line_peer(peer->line), reason);
    }
    say_bye(peer, reason);
    leave(peer, reason);
}

void peer_dismiss_quietly(struct peer *peer, const struct rt_error *reason)
{
    if (!peer->dismissed) {
        say_bye(peer, reason);
        leave(peer, NULL);
    }
}

void peer_on_drain(void *context)
{
    const struct peer *peer = context;
    if (peer->events) {
        peer->events->on_drain(peer->owner);
    }
}

void peer_on_close(void *context, const struct rt_error *reason)
{
    struct peer *peer = context;
    if (!peer->dismissed) {
        peer->was_cut_off = reason && reason->code == RT_IO;
        if (reason && !peer->was_cut_off && !logs_own_leaving(peer)) {
            peer_log_refusal(peer->master, line_peer(peer->line), reason);
        }
        leave(peer, reason);
    }
    peer->line = NULL;
    rt_list_remove(&peer->master->peers, peer);
    peer_drop(peer);
}
