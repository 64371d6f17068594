/* master/peers/worker_link.h: the master's side of a worker's connection. Loop thread only. */
#pragma once

#include "master/peers/peer.h"

/* Makes the peer a worker's, until it leaves. */
void worker_link_join(struct peer *peer, const struct message_hello *hello);
