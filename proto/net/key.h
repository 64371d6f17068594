/* proto/net/key.h: the farm's shared secret.
 *
 * A key file is one line, "rtfarm-key-v1:" and 64 hex digits. Blank lines, lines that start with #, surrounding
 * space, a BOM and letter case do not matter. No message ever quotes the file's content. */
#pragma once

#include "common/base/error.h"
#include "proto/encoding/hash.h"

enum { KEY_BYTES = 32, KEY_TOKEN_BYTES = HASH_TEXT_BYTES };

struct key {
    uint8_t secret[KEY_BYTES];
};

/* Writes a random key with mode 0600. Never replaces a file. */
bool key_generate(const char *path, struct rt_error *err);
/* Warns if every user of the machine may read the file. */
bool key_load(struct key *out, const char *path, struct rt_error *err);
/* The status port's token, as text. It does not reveal the key. */
void key_token(const struct key *key, char out[KEY_TOKEN_BYTES]);
