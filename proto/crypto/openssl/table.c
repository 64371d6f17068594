/* OpenSSL's plain SHA-256 calls are deprecated in favour of EVP, whose start-up costs a short command milliseconds. */
#define OPENSSL_SUPPRESS_DEPRECATED

#include "proto/crypto/openssl/tls.h"

#include <openssl/hmac.h>
#include <string.h>

static bool hmac_sha256(const uint8_t *secret, size_t secret_size, const char *text, uint8_t *digest)
{
    return HMAC(EVP_sha256(), secret, (int)secret_size, (const uint8_t *)text, strlen(text), digest, NULL) != NULL;
}

const struct crypto_library rt_module = {SHA256_Init, SHA256_Update, SHA256_Final, hmac_sha256, &TLS_FUNCTIONS};
