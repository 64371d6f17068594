/* OpenSSL's plain SHA-256 calls are deprecated in favour of EVP, whose start-up costs a short command milliseconds. */
#define OPENSSL_SUPPRESS_DEPRECATED

#include "proto/encoding/hash.h"

#include "common/base/memory.h"

#include <openssl/crypto.h>
#include <openssl/sha.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct hasher {
    SHA256_CTX state;
};

struct hasher *hasher_new(void)
{
    struct hasher *hasher = rt_alloc(1, sizeof *hasher);
    SHA256_Init(&hasher->state);
    return hasher;
}

void hasher_add(struct hasher *hasher, const void *data, size_t size)
{
    SHA256_Update(&hasher->state, data, size);
}

struct hash hasher_finish(struct hasher *hasher)
{
    struct hash hash;
    SHA256_Final(hash.bytes, &hasher->state);
    return hash;
}

void hasher_free(struct hasher *hasher)
{
    free(hasher);
}

struct hash hash_of(const void *data, size_t size)
{
    struct hasher hasher;
    SHA256_Init(&hasher.state);
    hasher_add(&hasher, data, size);
    return hasher_finish(&hasher);
}

int hash_compare(const void *a, const void *b)
{
    return memcmp(a, b, HASH_BYTES);
}

bool hash_equal(const struct hash *a, const struct hash *b)
{
    return hash_compare(a, b) == 0;
}

struct hash_text hash_to_text(const struct hash *hash)
{
    struct hash_text out;
    for (size_t index = 0; index < HASH_BYTES; index++) {
        snprintf(out.text + 2 * index, 3, "%02x", hash->bytes[index]);
    }
    return out;
}

bool hash_from_text(struct hash *out, const char *text)
{
    return strlen(text) == HASH_TEXT_BYTES - 1 && OPENSSL_hexstr2buf_ex(out->bytes, HASH_BYTES, NULL, text, 0) == 1;
}
