/* proto/net/channel.h: one side of a connection's byte stream: the handshake, encryption and framing.
 *
 * Pure: bytes in, bytes and frames out. connection.h describes the stream, and puts a socket round this. */
#pragma once

#include "proto/net/framing.h"
#include "proto/net/key.h"

struct channel {
    bool is_dialler, has_key, peer_uses_tls, is_open;
    struct key key;
    struct tls *tls;
    struct rt_buffer greeting; /* the peer's, while it arrives */
    struct framing_inbox inbox;
    struct rt_buffer outbox; /* not yet encrypted */
};

/* The key may be NULL. */
void channel_init(struct channel *channel, const struct key *key);
void channel_release(struct channel *channel);
/* Makes this the side that speaks first. */
bool channel_dial(struct channel *channel, struct rt_error *err);
/* Takes bytes from the wire; frames then wait in the inbox. After a failure, the output may hold a refusal. */
bool channel_receive(struct channel *channel, const uint8_t *data, size_t size, struct rt_error *err);
void channel_send(struct channel *channel, const void *frame, size_t size);
/* Moves all that is to be sent into an empty buffer. */
void channel_take_output(struct channel *channel, struct rt_buffer *wire);
