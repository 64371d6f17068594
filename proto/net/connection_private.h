/* proto/net/connection_private.h: what the listener needs of a connection. */
#pragma once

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
