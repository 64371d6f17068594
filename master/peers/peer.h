/* master/peers/peer.h: one connection to the farm port, which its hello makes a worker's or a client's. Loop thread
 * only. */
#pragma once

#include "master/master.h"
#include "master/peers/transfer.h"

struct peer {
    struct master *master;
    struct connection *connection; /* NULL once closed */
    unsigned hold_count;           /* tasks may outlive the connection */
    bool dismissed;                /* closed, or about to be */
    uint64_t opened_ms, sent_ms;
    struct worker *worker;
    struct client *client;
    struct transfer transfer;
};

/* For a listener whose context is the master's stranger. */
extern const struct connection_events peer_events;

struct peer *peer_hold(struct peer *peer);
void peer_drop(struct peer *peer);

/* These do nothing once the peer is dismissed. */
void peer_send(struct peer *peer, const struct message *message);
void peer_set_paused(struct peer *peer, bool paused);
/* Says BYE with this reason, logs it, and closes. */
void peer_dismiss(struct peer *peer, const struct rt_error *reason);
/* True once it is dismissed, too. */
bool peer_is_congested(const struct peer *peer);
/* Returns false. */
bool peer_fail_unexpected(const struct message *message, struct rt_error *err);

void peers_tick(struct master *master);
void peers_dismiss_all(struct master *master);
