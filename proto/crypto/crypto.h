/* proto/crypto/crypto.h: all that the protocol asks of OpenSSL, as one table.
 *
 * Loading OpenSSL takes over a millisecond, and a local render needs none of it. So rtctl has the table in a module
 * (loaded.c). The daemons link it (linked.c): neither they nor a tracing process that they start then depend on a file
 * which an upgrade replaces. */
#pragma once

#include "common/base/error.h"
#include "common/base/sink.h"

#include <openssl/sha.h>

enum { TLS_SECRET_BYTES = 32 };
/* The first byte of a handshake, and of an alert. */
enum { TLS_HANDSHAKE_BYTE = 0x16, TLS_ALERT_BYTE = 0x15 };

/* TLS 1.3 under a pre-shared secret, from bytes to bytes. No socket is involved. */
struct tls;

struct tls_functions {
    /* Copies the secret. A client's first flight is waiting at once. */
    struct tls *(*start)(const uint8_t secret[TLS_SECRET_BYTES], bool is_client, struct rt_error *err);
    void (*end)(struct tls *tls);
    /* True once the other side has proved that it holds the secret. */
    bool (*is_established)(const struct tls *tls);
    /* Takes bytes from the wire, and appends what they decrypt to. After a failure, an alert may be waiting. */
    bool (*receive)(struct tls *tls, const void *data, size_t size, struct rt_sink plain, struct rt_error *err);
    /* Appends what is waiting to go to the wire, and then these bytes, encrypted. None until it is established. */
    void (*send)(struct tls *tls, const void *data, size_t size, struct rt_sink wire);
};

struct crypto_library {
    int (*sha256_init)(SHA256_CTX *state);
    int (*sha256_update)(SHA256_CTX *state, const void *data, size_t size);
    int (*sha256_final)(uint8_t *digest, SHA256_CTX *state);
    /* False if memory has run out. */
    bool (*hmac_sha256)(const uint8_t *secret, size_t secret_size, const char *text, uint8_t *digest);
    const struct tls_functions *tls;
};

/* rtctl calls this before it hashes or connects, and before it starts threads that do. Harmless to repeat. */
bool crypto_load(struct rt_error *err);
/* Any thread. */
const struct crypto_library *crypto_library(void);
