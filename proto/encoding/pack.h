/* proto/encoding/pack.h: msgpack in and out, safe on bytes from anywhere.
 *
 * A document is one array whose fields are known by position. A reader ignores fields past those it asks for, so a
 * later version may append some. Errors stick: after the first, every read gives zero, and unpack_end reports it.
 *
 *     pack_list(out, 2);                  struct unpacker unpacker;
 *     pack_uint(out, id);                 struct unpack_list fields = unpack_begin(&unpacker, data, size);
 *     pack_text(out, name);               id = unpack_uint(&fields, UINT32_MAX);
 *                                         unpack_text(&fields, name, sizeof name);
 *                                         return unpack_end(&unpacker, err);
 */
#pragma once

#include "common/base/buffer.h"
#include "proto/encoding/hash.h"

/* Over all of a document's lists. Bulk numbers travel as bytes. */
enum { UNPACK_VALUES_MAX = 1 << 21 };

/* The next count values are the list's. */
void pack_list(struct rt_buffer *out, size_t count);
void pack_uint(struct rt_buffer *out, uint64_t value);
void pack_int(struct rt_buffer *out, int64_t value);
void pack_bool(struct rt_buffer *out, bool value);
/* NULL counts as the empty text. */
void pack_text(struct rt_buffer *out, const char *text);
void pack_bytes(struct rt_buffer *out, const void *data, size_t size);
void pack_hash(struct rt_buffer *out, const struct hash *hash);

struct unpacker {
    struct msgpack_zone *zone;
    const char *problem; /* the first one, or NULL */
};

struct unpack_list {
    struct unpacker *unpacker;
    const struct msgpack_object *next;
    uint32_t left_count; /* values not yet read; 0 in a list that was got after an error */
};

/* Borrows the bytes. Always pair it with unpack_end. */
struct unpack_list unpack_begin(struct unpacker *unpacker, const void *data, size_t size);
/* Fails with RT_PROTOCOL if anything was wrong. Spans stay valid for as long as the document's bytes do. */
bool unpack_end(struct unpacker *unpacker, struct rt_error *err);
/* Records a problem that the caller found. The text is a literal. */
void unpack_reject(struct unpack_list *list, const char *problem);

struct unpack_list unpack_list(struct unpack_list *list);
uint64_t unpack_uint(struct unpack_list *list, uint64_t max);
int64_t unpack_int(struct unpack_list *list, int64_t min, int64_t max);
bool unpack_bool(struct unpack_list *list);
/* Copies and terminates. Text that does not fit, or holds a zero byte, is an error. */
void unpack_text(struct unpack_list *list, char *out, size_t capacity);
struct rt_bytes unpack_bytes(struct unpack_list *list);
struct hash unpack_hash(struct unpack_list *list);
/* Whether the next value is a list, for a field that has two forms. */
bool unpack_next_is_list(const struct unpack_list *list);
