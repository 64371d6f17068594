/* master/peers/peer.h: one connection to the farm port, which its hello gives a role. Loop thread only. */
#pragma once

#include "master/core/state.h"

/* What a peer tells the worker or client that owns it. */
struct peer_events {
    /* A failure dismisses the peer. */
    bool (*on_message)(void *owner, const struct message *message, struct rt_error *err);
    void (*on_drain)(void *owner);
    /* Once, when it is dismissed or its connection has closed. The reason may be NULL. */
    void (*on_leave)(void *owner, const struct rt_error *reason);
    /* After that, once no task holds the peer. */
    void (*on_free)(void *owner);
    bool logs_leaving;  /* or else the peer logs why it was turned away */
    bool needs_no_ping; /* the master's own child, which may not read for long */
};

struct peer {
    struct master *master;
    struct line *line;   /* NULL once closed */
    unsigned hold_count; /* tasks may outlive the connection */
    bool dismissed;      /* closed, or about to be */
    bool was_cut_off;    /* the connection broke or fell silent, with no BYE from either side */
    uint64_t opened_ms, sent_ms;
    const struct peer_events *events; /* NULL until its hello is accepted */
    void *owner;
};

/* It is the context of the line's events, and one of the master's peers until peer_on_close. */
struct peer *peer_new(struct master *master, struct line *line, const struct line_events *events);
/* Two of those events. */
void peer_on_drain(void *context);
void peer_on_close(void *context, const struct rt_error *reason);
struct peer *peer_hold(struct peer *peer);
void peer_drop(struct peer *peer);

/* These do nothing once the peer is dismissed. */
void peer_send(struct peer *peer, const struct message *message);
void peer_set_paused(struct peer *peer, bool paused);
/* Says BYE with this reason, and closes. */
void peer_dismiss(struct peer *peer, const struct rt_error *reason);
/* Likewise, with nothing in any log. */
void peer_dismiss_quietly(struct peer *peer, const struct rt_error *reason);

/* True once it is dismissed, too. */
bool peer_is_congested(const struct peer *peer);
/* Returns false. */
bool peer_fail_unexpected(const struct message *message, struct rt_error *err);
/* At a bounded rate. */
void peer_log_refusal(struct master *master, const char *address, const struct rt_error *reason);
