/* master/peers/client.h: the master's side of a client's connection. Loop thread only.
 *
 * A client is not read while it waits for an answer or has not taken the last one, so it can queue nothing. */
#pragma once

#include "master/peers/peer.h"

struct job;

bool client_join(struct peer *peer, struct rt_error *err);
/* The connection has closed. Tasks may still hold the peer. */
void client_leave(struct client *client);
void client_free(struct client *client);
bool client_receive(struct client *client, const struct message *message, struct rt_error *err);
/* A file has been sent, or the connection has room again. */
void client_go_on(struct client *client);
void client_tick(struct client *client);

/* The client that has been doing nothing for longest, or NULL. */
struct peer *client_idlest(const struct master *master);
/* The job has changed state, or has new images. */
void clients_notice_job(struct master *master, const struct job *job);
