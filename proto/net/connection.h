/* proto/net/connection.h: frames over TCP, on a libuv loop. Loop thread only.
 *
 * A frame is a 4-byte big-endian length and that many bytes. With a key, the whole stream is TLS 1.3 under that
 * pre-shared key. Without one, the dialler sends the 8 bytes "RTFARM1\n" and waits for the same from the listener.
 * A listener that has a key answers those with "RTFARMK\n", and one that has none answers TLS with "RTFARM1\n", so
 * both sides can say what is wrong. No frame passes before the handshake has succeeded.
 *
 * No function here calls an event itself: events come from the loop. */
#pragma once

#include "proto/net/address.h"
#include "proto/net/key.h"

#include <uv.h>

enum { CONNECTION_FRAME_BYTES_MAX = 64 << 20 };

struct connection;

struct connection_events {
    /* The handshake has succeeded. May be NULL. */
    void (*on_open)(struct connection *connection);
    /* The bytes are borrowed. */
    void (*on_frame)(struct connection *connection, const uint8_t *data, size_t size);
    /* The connection was congested and no longer is. May be NULL. */
    void (*on_drain)(struct connection *connection);
    /* Exactly once for each connection, opened or not, which is freed afterwards. The reason is NULL after
     * connection_close. Its code is RT_REFUSED for a missing, unwanted or wrong key, RT_PROTOCOL or RT_LIMIT for
     * garbage, and RT_IO for the network. It does not name the peer. */
    void (*on_close)(struct connection *connection, const struct rt_error *reason);
};

/* Resolves the name afresh and tries each of its addresses. The key may be NULL, and is copied. Borrows the events. */
struct connection *connection_dial(uv_loop_t *loop, const struct address *address, const struct key *key,
                                   const struct connection_events *events, void *context);

/* Takes one end of a socket pair between a parent and its child, of which one is the dialler. There is no key. */
struct connection *connection_open_pair_end(uv_loop_t *loop, int fd, bool is_dialler,
                                            const struct connection_events *events, void *context);

void *connection_context(const struct connection *connection);
void connection_set_context(struct connection *connection, void *context);
/* HOST:PORT of the other side. */
const char *connection_peer(const struct connection *connection);
/* Of this side, while it is open. */
struct address connection_own_address(const struct connection *connection);
bool connection_peer_is_loopback(const struct connection *connection);
/* For an accepted connection that is open: local_user_check of proto/net/local_user.h. */
bool connection_check_peer_user(const struct connection *connection, struct rt_error *err);
/* For a dialler that has neither a key nor an address from its user, before the loop runs on: the connection opens
 * only if local_user_check_master passes. */
void connection_require_own_user(struct connection *connection);

/* Copies one frame into the queue. Does nothing unless the connection is open. */
void connection_send(struct connection *connection, const void *data, size_t size);
/* Likewise, for one of a series, which share writes. It leaves with the next frame of connection_send, with 60 KiB of
 * others, or within a quarter of a second. After a longer gap it leaves at once, unless the caller is about to follow
 * it with another frame. */
void connection_send_batched(struct connection *connection, const void *data, size_t size, bool is_followed);
/* While this is true, send nothing bulky, and wait for on_drain. A peer that takes no byte for 30 s is dropped. */
bool connection_is_congested(const struct connection *connection);
size_t connection_queued_bytes(const struct connection *connection);
/* The inbound brake: no on_frame while paused, even for frames that have arrived, and no time-out for silence. */
void connection_set_paused(struct connection *connection, bool paused);
/* Closes the connection once no byte has arrived for about this long; 0, the default, is never. Time for which this
 * process was itself frozen does not count. */
void connection_set_silence_limit(struct connection *connection, unsigned silence_ms);
/* Lowers or restores the largest frame that the peer may send. */
void connection_set_frame_limit(struct connection *connection, size_t bytes_max);

/* Sends what is queued, for about a second at most, and closes. Only on_close follows. Harmless to repeat. */
void connection_close(struct connection *connection);
/* Closes at once, and hands this reason to on_close. Harmless to repeat. */
void connection_abort(struct connection *connection, const struct rt_error *reason);

struct listener;

/* Applies the rule of address_resolve_to_listen. Accepted connections start with this context, and have 10 s for
 * their handshake. The key may be NULL, and is copied. After a failure, run the loop before closing it. */
struct listener *listener_new(uv_loop_t *loop, const struct address *address, const struct key *key, bool insecure,
                              const struct connection_events *events, void *context, struct rt_error *err);
/* With the real port, where port 0 was asked for. */
struct address listener_address(const struct listener *listener);
/* Stops listening, and ends connections that have not opened yet. Open ones are the caller's to close. */
void listener_free(struct listener *listener);
