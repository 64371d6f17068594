#include "proto/encoding/hash.h"

#include "common/base/file.h"
#include "common/base/memory.h"
#include "proto/crypto/crypto.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct hasher {
    SHA256_CTX state;
};

struct hasher *hasher_new(void)
{
    struct hasher *hasher = rt_alloc(1, sizeof *hasher);
    crypto_library()->sha256_init(&hasher->state);
    return hasher;
}

void hasher_add(struct hasher *hasher, const void *data, size_t size)
{
    crypto_library()->sha256_update(&hasher->state, data, size);
}

struct hash hasher_finish(struct hasher *hasher)
{
    struct hash hash;
    crypto_library()->sha256_final(hash.bytes, &hasher->state);
    return hash;
}

void hasher_free(struct hasher *hasher)
{
    free(hasher);
}

struct hash hash_of(const void *data, size_t size)
{
    struct hasher hasher;
    crypto_library()->sha256_init(&hasher.state);
    hasher_add(&hasher, data, size);
    return hasher_finish(&hasher);
}

static void add_piece(void *hasher, const void *data, size_t size)
{
    hasher_add(hasher, data, size);
}

bool hash_of_file(struct hash *out, int fd, uint64_t size)
{
    struct hasher hasher;
    crypto_library()->sha256_init(&hasher.state);
    bool ok = rt_read_in_pieces(fd, size, add_piece, &hasher);
    *out = hasher_finish(&hasher);
    return ok;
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
    if (strspn(text, "0123456789abcdefABCDEF") != HASH_TEXT_BYTES - 1 || text[HASH_TEXT_BYTES - 1]) {
        return false;
    }
    for (size_t index = 0; index < HASH_BYTES; index++) {
        out->bytes[index] = (uint8_t)strtoul((char[]){text[2 * index], text[2 * index + 1], 0}, NULL, 16);
    }
    return true;
}
