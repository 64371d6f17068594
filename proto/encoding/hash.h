/* proto/encoding/hash.h: SHA-256, which names blobs and vouches for finished images. Any thread. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { HASH_BYTES = 32, HASH_TEXT_BYTES = 2 * HASH_BYTES + 1 };

struct hash {
    uint8_t bytes[HASH_BYTES];
};

struct hash_text {
    char text[HASH_TEXT_BYTES]; /* lower-case hex */
};

struct hash hash_of(const void *data, size_t size);
/* Of so many bytes from the file's position on. False with errno set if they cannot be read. */
bool hash_of_file(struct hash *out, int fd, uint64_t size);
bool hash_equal(const struct hash *a, const struct hash *b);
/* For qsort and bsearch, over hashes or structs that start with one. */
int hash_compare(const void *a, const void *b);
struct hash_text hash_to_text(const struct hash *hash);
/* False unless the text is exactly 64 hex digits. */
bool hash_from_text(struct hash *out, const char *text);

/* For bytes that come in pieces. */
struct hasher;

struct hasher *hasher_new(void);
void hasher_add(struct hasher *hasher, const void *data, size_t size);
/* Call once, and then only hasher_free. */
struct hash hasher_finish(struct hasher *hasher);
void hasher_free(struct hasher *hasher);
