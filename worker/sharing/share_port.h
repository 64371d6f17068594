/* worker/sharing/share_port.h: serves blobs to other workers, by hash, even while they still arrive.
 *
 * It serves only what has been offered to it, never the rest of the cache, which may be another farm's.
 * One port at a time in a process. Loop thread only. */
#pragma once

#include "proto/loop/work_queue.h"
#include "proto/messages/messages.h"
#include "proto/net/connection.h"
#include "worker/cache/blob_cache.h"

struct share_port;

/* Without a key, and unless the farm is insecure, both ends must be on loopback, and this user or root. */
struct share_access {
    struct address address; /* to listen on */
    const struct key *key;  /* may be NULL */
    bool is_insecure;
};

/* Borrows the cache, which it reads on the queue that writes it. */
struct share_port *share_port_open(uv_loop_t *loop, struct work_queue *disk, struct cache *cache,
                                   const struct share_access *access, struct rt_error *err);
uint16_t share_port_number(const struct share_port *port);

/* The rest do nothing with NULL. */
void share_port_close(struct share_port *port);
/* The blob is on its way, and this much of it is written or on the queue. Peers wait for the rest. */
void share_port_offer(struct share_port *port, const struct blob_ref *blob, uint64_t ready_bytes);
void share_port_withdraw(struct share_port *port, const struct hash *blob);
/* Shows those who wait that this worker lives. */
void share_port_ping(struct share_port *port);
