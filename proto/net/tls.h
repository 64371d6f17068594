/* proto/net/tls.h: TLS 1.3 under a pre-shared key, from buffers to buffers. No socket is involved. */
#pragma once

#include "common/base/buffer.h"
#include "proto/net/key.h"

/* The first byte of a handshake, and of an alert. */
enum { TLS_HANDSHAKE_BYTE = 0x16, TLS_ALERT_BYTE = 0x15 };

struct tls;

/* Copies the key. A client's first flight is waiting at once. */
struct tls *tls_new(const struct key *key, bool is_client, struct rt_error *err);
void tls_free(struct tls *tls);
/* True once the other side has proved that it holds the key. */
bool tls_is_established(const struct tls *tls);
/* Takes bytes from the wire, and appends what they decrypt to. After a failure, an alert may be waiting. */
bool tls_receive(struct tls *tls, const void *data, size_t size, struct rt_buffer *plain, struct rt_error *err);
/* Appends what is waiting to go to the wire, and then these bytes, encrypted. None until it is established. */
void tls_send(struct tls *tls, const void *data, size_t size, struct rt_buffer *wire);
