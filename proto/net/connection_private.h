/* proto/net/connection_private.h: what the listener and the switchboard need beyond connection.h. */
#pragma once

#include "common/base/buffer.h"
#include "proto/net/connection.h"

#include <sys/queue.h>

/* Accepted connections that have not opened yet, oldest first. A connection takes itself off. */
struct connection_lobby {
    TAILQ_HEAD(, connection) queue;
    size_t count;
};

/* Takes an accepted socket that is a heap block of its own. */
void connection_adopt(uv_tcp_t *socket, const struct key *key, const struct connection_events *events, void *context,
                      struct connection_lobby *lobby);
/* From here on it has these events and this context, and what arrives goes to on_bytes, which takes it, in place of
 * on_frame. Whoever cuts the bytes into frames applies the limit. */
void connection_hand_over(struct connection *connection, const struct connection_events *events,
                          void (*on_bytes)(struct connection *connection, struct rt_buffer bytes), void *context);

/* Another listener on the same socket, for another loop, before either loop runs. */
struct listener *listener_share(const struct listener *first, uv_loop_t *loop, void *context, struct rt_error *err);
/* For one of so many that share a socket. */
void listener_divide_lobby(struct listener *listener, unsigned listener_count);
