/* master/clients/client.h: the master's side of a client's connection. Loop thread only.
 *
 * A client is not read while it waits for an answer or has not taken the last one, so it can queue nothing. */
#pragma once

#include "master/peers/peer.h"

bool client_join(struct peer *peer, struct rt_error *err);
/* Sends progress, and dismisses those that have timed out. */
void clients_tick(struct master *master);
/* The client that has been doing nothing for longest, or NULL. */
struct peer *client_idlest(const struct master *master);
/* The job has changed state, or has new images. */
void clients_notice_job(struct master *master, const struct job *job);
