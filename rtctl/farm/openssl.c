/* Loads OpenSSL at the first call into it, instead of at rtctl's start.
 *
 * Relocating libcrypto takes over a millisecond, a tenth of a one-sample `rtctl render`, which never calls it. This
 * file defines every OpenSSL function that proto/ uses, so the linker's --as-needed drops both libraries, and rtctl
 * stays one file that uses the system's OpenSSL. The compiler holds each definition to OpenSSL's own header. A
 * function missing here costs only that millisecond, and tests/cli/test_usage.py names it. */
#define OPENSSL_SUPPRESS_DEPRECATED

#include "common/base/log.h"

#include <dlfcn.h>
#include <openssl/err.h>
#include <openssl/hmac.h>
#include <openssl/sha.h>
#include <openssl/ssl.h>
#include <stdatomic.h>
#include <stdlib.h>

#define SONAME(library) library ".so." OPENSSL_MSTR(OPENSSL_SHLIB_VERSION)

/* libcrypto comes first and by name, because a tarball's run path does not reach libssl's own needs. */
static void *find(const char *name)
{
    void *crypto = dlopen(SONAME("libcrypto"), RTLD_LAZY);
    void *function = crypto ? dlsym(crypto, name) : NULL;
    void *ssl = crypto && !function ? dlopen(SONAME("libssl"), RTLD_LAZY) : NULL;
    function = ssl ? dlsym(ssl, name) : function;
    if (!function) {
        rt_log_error("the farm's commands need OpenSSL: %s", dlerror());
        exit(1);
    }
    return function;
}

/* NOLINTBEGIN(bugprone-macro-parentheses, readability-inconsistent-declaration-parameter-name) */

/* Hidden, so that OpenSSL's calls to itself do not come through here. */
#define FORWARD(type, name, parameters, arguments)                                                                     \
    __attribute__((visibility("hidden"))) type name parameters                                                         \
    {                                                                                                                  \
        static void *_Atomic function;                                                                                 \
        if (!function) {                                                                                               \
            function = find(#name);                                                                                    \
        }                                                                                                              \
        return ((__typeof__(&(name)))function)arguments;                                                               \
    }

/* clang-format off */
FORWARD(size_t, BIO_ctrl_pending, (BIO *a), (a))
FORWARD(int, BIO_free, (BIO *a), (a))
FORWARD(BIO *, BIO_new, (const BIO_METHOD *a), (a))
FORWARD(int, BIO_read, (BIO *a, void *b, int c), (a, b, c))
FORWARD(const BIO_METHOD *, BIO_s_mem, (void), ())
FORWARD(int, BIO_write, (BIO *a, const void *b, int c), (a, b, c))
FORWARD(int, CRYPTO_memcmp, (const void *a, const void *b, size_t c), (a, b, c))
FORWARD(void, ERR_clear_error, (void), ())
FORWARD(unsigned long, ERR_peek_last_error, (void), ())
FORWARD(const char *, ERR_reason_error_string, (unsigned long a), (a))
FORWARD(const EVP_MD *, EVP_sha256, (void), ())
FORWARD(unsigned char *, HMAC,
        (const EVP_MD *a, const void *b, int c, const unsigned char *d, size_t e, unsigned char *f, unsigned *g),
        (a, b, c, d, e, f, g))
FORWARD(int, OPENSSL_hexstr2buf_ex, (unsigned char *a, size_t b, size_t *c, const char *d, char e), (a, b, c, d, e))
FORWARD(int, SHA256_Final, (unsigned char *a, SHA256_CTX *b), (a, b))
FORWARD(int, SHA256_Init, (SHA256_CTX *a), (a))
FORWARD(int, SHA256_Update, (SHA256_CTX *a, const void *b, size_t c), (a, b, c))
FORWARD(const SSL_CIPHER *, SSL_CIPHER_find, (SSL *a, const unsigned char *b), (a, b))
FORWARD(long, SSL_CTX_ctrl, (SSL_CTX *a, int b, long c, void *d), (a, b, c, d))
FORWARD(void, SSL_CTX_free, (SSL_CTX *a), (a))
FORWARD(SSL_CTX *, SSL_CTX_new, (const SSL_METHOD *a), (a))
FORWARD(int, SSL_CTX_set_ciphersuites, (SSL_CTX *a, const char *b), (a, b))
FORWARD(int, SSL_CTX_set_num_tickets, (SSL_CTX *a, size_t b), (a, b))
FORWARD(void, SSL_CTX_set_psk_find_session_callback, (SSL_CTX *a, SSL_psk_find_session_cb_func b), (a, b))
FORWARD(void, SSL_CTX_set_psk_use_session_callback, (SSL_CTX *a, SSL_psk_use_session_cb_func b), (a, b))
FORWARD(void, SSL_SESSION_free, (SSL_SESSION *a), (a))
FORWARD(SSL_SESSION *, SSL_SESSION_new, (void), ())
FORWARD(int, SSL_SESSION_set1_master_key, (SSL_SESSION *a, const unsigned char *b, size_t c), (a, b, c))
FORWARD(int, SSL_SESSION_set_cipher, (SSL_SESSION *a, const SSL_CIPHER *b), (a, b))
FORWARD(int, SSL_SESSION_set_protocol_version, (SSL_SESSION *a, int b), (a, b))
FORWARD(int, SSL_connect, (SSL *a), (a))
FORWARD(int, SSL_do_handshake, (SSL *a), (a))
FORWARD(void, SSL_free, (SSL *a), (a))
FORWARD(int, SSL_get_error, (const SSL *a, int b), (a, b))
FORWARD(void *, SSL_get_ex_data, (const SSL *a, int b), (a, b))
FORWARD(BIO *, SSL_get_rbio, (const SSL *a), (a))
FORWARD(BIO *, SSL_get_wbio, (const SSL *a), (a))
FORWARD(SSL *, SSL_new, (SSL_CTX *a), (a))
FORWARD(int, SSL_read, (SSL *a, void *b, int c), (a, b, c))
FORWARD(int, SSL_session_reused, (const SSL *a), (a))
FORWARD(void, SSL_set_accept_state, (SSL *a), (a))
FORWARD(void, SSL_set_bio, (SSL *a, BIO *b, BIO *c), (a, b, c))
FORWARD(int, SSL_set_ex_data, (SSL *a, int b, void *c), (a, b, c))
FORWARD(void, SSL_set_verify, (SSL *a, int b, SSL_verify_cb c), (a, b, c))
FORWARD(int, SSL_write, (SSL *a, const void *b, int c), (a, b, c))
FORWARD(const SSL_METHOD *, TLS_method, (void), ())
/* clang-format on */

/* NOLINTEND(bugprone-macro-parentheses, readability-inconsistent-declaration-parameter-name) */
