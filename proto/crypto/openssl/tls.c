#include "proto/crypto/openssl/tls.h"

#include "common/base/memory.h"

#include <openssl/err.h>
#include <openssl/ssl.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum { RECORD_BYTES = 16384 };
static const char IDENTITY[] = "rtfarm", SUITE_NAME[] = "TLS_AES_128_GCM_SHA256";
static const char GROUP_NAME[] = "X25519"; /* Offering the default list costs each side 1.6 ms a handshake. */
static const uint8_t SUITE_ID[] = {0x13, 0x01};

struct tls {
    SSL *ssl;
    uint8_t secret[TLS_SECRET_BYTES];
    bool established;
};

static SSL_CTX *shared_context;

static SSL_SESSION *session_new(SSL *ssl)
{
    const struct tls *tls = SSL_get_app_data(ssl);
    SSL_SESSION *session = SSL_SESSION_new();
    if (!session || !SSL_SESSION_set1_master_key(session, tls->secret, sizeof tls->secret) ||
        !SSL_SESSION_set_cipher(session, SSL_CIPHER_find(ssl, SUITE_ID)) ||
        !SSL_SESSION_set_protocol_version(session, TLS1_3_VERSION)) {
        SSL_SESSION_free(session);
        return NULL;
    }
    return session;
}

static int on_use_session(SSL *ssl, const EVP_MD *digest, const uint8_t **identity, size_t *size, SSL_SESSION **session)
{
    (void)digest;
    *identity = (const uint8_t *)IDENTITY;
    *size = strlen(IDENTITY);
    return (*session = session_new(ssl)) != NULL;
}

static int on_find_session(SSL *ssl, const uint8_t *identity, size_t size, SSL_SESSION **session)
{
    *session = size == strlen(IDENTITY) && memcmp(identity, IDENTITY, size) == 0 ? session_new(ssl) : NULL;
    return 1;
}

static void make_shared_context(void)
{
    SSL_CTX *context = SSL_CTX_new(TLS_method());
    if (!context || !SSL_CTX_set_min_proto_version(context, TLS1_3_VERSION) ||
        !SSL_CTX_set_ciphersuites(context, SUITE_NAME) || !SSL_CTX_set1_groups_list(context, GROUP_NAME) ||
        !SSL_CTX_set_num_tickets(context, 0)) {
        SSL_CTX_free(context);
        return;
    }
    SSL_CTX_set_session_cache_mode(context, SSL_SESS_CACHE_OFF);
    SSL_CTX_set_mode(context, SSL_MODE_RELEASE_BUFFERS);
    SSL_CTX_set_psk_use_session_callback(context, on_use_session);
    SSL_CTX_set_psk_find_session_callback(context, on_find_session);
    shared_context = context;
}

static const char *last_reason(void)
{
    const char *reason = ERR_reason_error_string(ERR_peek_last_error());
    return reason ? reason : "no reason given";
}

static struct tls *start(const uint8_t secret[TLS_SECRET_BYTES], bool is_client, struct rt_error *err)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_shared_context);
    SSL *ssl = shared_context ? SSL_new(shared_context) : NULL;
    BIO *incoming = BIO_new(BIO_s_mem()), *outgoing = BIO_new(BIO_s_mem());
    struct tls *tls = calloc(1, sizeof *tls);
    if (!ssl || !incoming || !outgoing || !tls) {
        rt_fail(err, RT_IO, "cannot set up TLS: %s", last_reason());
        BIO_free(incoming);
        BIO_free(outgoing);
        SSL_free(ssl);
        free(tls);
        return NULL;
    }
    tls->ssl = ssl;
    memcpy(tls->secret, secret, sizeof tls->secret);
    SSL_set_bio(ssl, incoming, outgoing);
    SSL_set_app_data(ssl, tls);
    if (is_client) {
        /* With no CA loaded, this refuses every certificate, so only the key can vouch for a server. */
        SSL_set_verify(ssl, SSL_VERIFY_PEER, NULL);
        ERR_clear_error();
        SSL_connect(ssl);
    } else {
        SSL_set_accept_state(ssl);
    }
    return tls;
}

static void end(struct tls *tls)
{
    SSL_free(tls->ssl);
    free(tls);
}

static bool is_established(const struct tls *tls)
{
    return tls->established;
}

static bool refuse(struct rt_error *err)
{
    int reason = ERR_GET_REASON(ERR_peek_last_error());
    if (reason == SSL_R_BINDER_DOES_NOT_VERIFY || reason == SSL_R_SSLV3_ALERT_ILLEGAL_PARAMETER ||
        reason == SSL_R_TLSV1_ALERT_DECRYPT_ERROR) {
        return rt_fail(err, RT_REFUSED, "wrong key: the two sides hold different keys; give both the same --key-file");
    }
    return rt_fail(err, RT_REFUSED, "the other side did not prove that it holds the key (TLS: %s)", last_reason());
}

static bool shake_hands(struct tls *tls, struct rt_error *err)
{
    ERR_clear_error();
    int result = SSL_do_handshake(tls->ssl);
    if (result != 1) {
        return SSL_get_error(tls->ssl, result) == SSL_ERROR_WANT_READ || refuse(err);
    }
    tls->established = SSL_session_reused(tls->ssl);
    return tls->established || refuse(err);
}

static bool decrypt(struct tls *tls, struct rt_sink plain, struct rt_error *err)
{
    for (;;) {
        uint8_t record[RECORD_BYTES];
        ERR_clear_error();
        int count = SSL_read(tls->ssl, record, sizeof record);
        if (count <= 0) {
            int status = SSL_get_error(tls->ssl, count);
            if (status == SSL_ERROR_ZERO_RETURN) {
                return rt_fail(err, RT_IO, "the other side closed the connection");
            }
            return status == SSL_ERROR_WANT_READ || rt_fail(err, RT_PROTOCOL, "broken TLS stream: %s", last_reason());
        }
        rt_sink_append(&plain, record, (size_t)count);
    }
}

static bool receive(struct tls *tls, const void *data, size_t size, struct rt_sink plain, struct rt_error *err)
{
    if (size && BIO_write(SSL_get_rbio(tls->ssl), data, (int)size) != (int)size) {
        return rt_fail(err, RT_NO_MEMORY, "out of memory for a TLS record");
    }
    return (tls->established || shake_hands(tls, err)) && (!tls->established || decrypt(tls, plain, err));
}

static void take_waiting(struct tls *tls, struct rt_sink *wire)
{
    BIO *outgoing = SSL_get_wbio(tls->ssl);
    char *bytes;
    long size = BIO_get_mem_data(outgoing, &bytes);
    if (size > 0) {
        rt_sink_append(wire, bytes, (size_t)size);
        (void)BIO_reset(outgoing);
    }
}

static void send_encrypted(struct tls *tls, const void *data, size_t size, struct rt_sink wire)
{
    take_waiting(tls, &wire);
    /* A record at a time keeps the memory BIO small. A write fails only on a stream that receive has refused. */
    for (size_t done = 0; done < size && tls->established; done += RECORD_BYTES) {
        ERR_clear_error();
        SSL_write(tls->ssl, (const uint8_t *)data + done, (int)RT_MIN(size - done, RECORD_BYTES));
        take_waiting(tls, &wire);
    }
}

const struct tls_functions TLS_FUNCTIONS = {start, end, is_established, receive, send_encrypted};
