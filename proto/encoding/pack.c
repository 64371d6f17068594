#include "proto/encoding/pack.h"

#include "common/base/memory.h"

#include <msgpack.h>
#include <string.h>

enum { ZONE_CHUNK_BYTES = 768 };

static int append(void *buffer, const char *data, size_t size)
{
    rt_buffer_append(buffer, data, size);
    return 0;
}

#define PACKER(out) (&(msgpack_packer){(out), append})

void pack_list(struct rt_buffer *out, size_t count)
{
    msgpack_pack_array(PACKER(out), count);
}

void pack_uint(struct rt_buffer *out, uint64_t value)
{
    msgpack_pack_uint64(PACKER(out), value);
}

void pack_int(struct rt_buffer *out, int64_t value)
{
    msgpack_pack_int64(PACKER(out), value);
}

void pack_bool(struct rt_buffer *out, bool value)
{
    (value ? msgpack_pack_true : msgpack_pack_false)(PACKER(out));
}

void pack_text(struct rt_buffer *out, const char *text)
{
    msgpack_pack_str_with_body(PACKER(out), text, text ? strlen(text) : 0);
}

void pack_bytes(struct rt_buffer *out, const void *data, size_t size)
{
    msgpack_pack_bin_with_body(PACKER(out), data, size);
}

void pack_hash(struct rt_buffer *out, const struct hash *hash)
{
    pack_bytes(out, hash->bytes, HASH_BYTES);
}

/* What follows a value's first byte. Its length is fixed_length plus a big-endian number of length_bytes. */
struct layout {
    enum { LAYOUT_UNUSED, LAYOUT_BYTES, LAYOUT_VALUES } unit;
    unsigned fixed_length, length_bytes;
};

static struct layout layout_of(uint8_t first)
{
    if (first <= 0x7f || first >= 0xe0 || first == 0xc0 || first == 0xc2 || first == 0xc3) {
        return (struct layout){LAYOUT_BYTES, 0, 0}; /* small integers, nil and booleans */
    }
    if (first >= 0x90 && first <= 0xbf) {
        return first < 0xa0 ? (struct layout){LAYOUT_VALUES, first & 15, 0}
                            : (struct layout){LAYOUT_BYTES, first & 31, 0};
    }
    if ((first >= 0xc4 && first <= 0xc6) || (first >= 0xd9 && first <= 0xdb)) {
        return (struct layout){LAYOUT_BYTES, 0, 1U << (first - (first < 0xd9 ? 0xc4 : 0xd9))}; /* bin and str */
    }
    if (first >= 0xca && first <= 0xd3) {
        return (struct layout){LAYOUT_BYTES, 1U << (first & 3), 0}; /* floats and integers */
    }
    if (first == 0xdc || first == 0xdd) {
        return (struct layout){LAYOUT_VALUES, 0, first == 0xdc ? 2 : 4};
    }
    return (struct layout){LAYOUT_UNUSED, 0, 0}; /* maps and extensions */
}

/* msgpack-c allocates for a list's declared count before it reads one value, so the counts are checked first. */
static const char *measure(const uint8_t *data, size_t size)
{
    size_t at = 0;
    for (uint64_t declared_count = 1, read_count = 0; read_count < declared_count; read_count++) {
        if (at == size) {
            return "it is cut short";
        }
        struct layout layout = layout_of(data[at++]);
        if (layout.unit == LAYOUT_UNUSED) {
            return "it holds a kind of value that rtfarm does not use";
        }
        if (layout.length_bytes > size - at) {
            return "it is cut short";
        }
        uint64_t length = layout.fixed_length;
        for (unsigned byte = 0; byte < layout.length_bytes; byte++) {
            length = length << 8 | data[at++];
        }
        if (length > size - at) {
            return "it is cut short";
        }
        if (layout.unit == LAYOUT_BYTES) {
            at += length;
        } else if ((declared_count += length) > UNPACK_VALUES_MAX) {
            return "it holds too many values";
        }
    }
    return at == size ? NULL : "bytes follow its end";
}

struct unpack_list unpack_begin(struct unpacker *unpacker, const void *data, size_t size)
{
    *unpacker = (struct unpacker){.problem = measure(data, size)};
    msgpack_object root = {0};
    if (!unpacker->problem) {
        unpacker->zone = msgpack_zone_new(ZONE_CHUNK_BYTES);
        if (!unpacker->zone) {
            rt_out_of_memory(ZONE_CHUNK_BYTES);
        }
        if (msgpack_unpack(data, size, NULL, unpacker->zone, &root) != MSGPACK_UNPACK_SUCCESS) {
            unpacker->problem = "it is nested too deeply";
        }
    }
    return unpack_list(&(struct unpack_list){unpacker, &root, 1});
}

bool unpack_end(struct unpacker *unpacker, struct rt_error *err)
{
    msgpack_zone_free(unpacker->zone);
    unpacker->zone = NULL;
    return !unpacker->problem || rt_fail(err, RT_PROTOCOL, "malformed data: %s", unpacker->problem);
}

void unpack_reject(struct unpack_list *list, const char *problem)
{
    if (!list->unpacker->problem) {
        list->unpacker->problem = problem;
    }
    list->left_count = 0;
}

/* NULL after any error, which also ends loops over the list. */
static const msgpack_object_union *take(struct unpack_list *list, msgpack_object_type type)
{
    if (list->unpacker->problem || !list->left_count) {
        unpack_reject(list, "a field is missing");
        return NULL;
    }
    if (list->next->type != type) {
        unpack_reject(list, "a field has the wrong type");
        return NULL;
    }
    list->left_count--;
    return &list->next++->via;
}

static bool require(struct unpack_list *list, bool condition, const char *problem)
{
    if (!condition) {
        unpack_reject(list, problem);
    }
    return condition;
}

struct unpack_list unpack_list(struct unpack_list *list)
{
    const msgpack_object_union *value = take(list, MSGPACK_OBJECT_ARRAY);
    return (struct unpack_list){list->unpacker, value ? value->array.ptr : NULL, value ? value->array.size : 0};
}

bool unpack_next_is_list(const struct unpack_list *list)
{
    return list->left_count && list->next->type == MSGPACK_OBJECT_ARRAY;
}

uint64_t unpack_uint(struct unpack_list *list, uint64_t max)
{
    const msgpack_object_union *value = take(list, MSGPACK_OBJECT_POSITIVE_INTEGER);
    return value && require(list, value->u64 <= max, "a number is out of range") ? value->u64 : 0;
}

int64_t unpack_int(struct unpack_list *list, int64_t min, int64_t max)
{
    bool negative = list->left_count && list->next->type == MSGPACK_OBJECT_NEGATIVE_INTEGER;
    const msgpack_object_union *value =
        take(list, negative ? MSGPACK_OBJECT_NEGATIVE_INTEGER : MSGPACK_OBJECT_POSITIVE_INTEGER);
    bool fits = value && negative == (value->i64 < 0) && value->i64 >= min && value->i64 <= max;
    return require(list, fits, "a number is out of range") ? value->i64 : 0;
}

bool unpack_bool(struct unpack_list *list)
{
    const msgpack_object_union *value = take(list, MSGPACK_OBJECT_BOOLEAN);
    return value && value->boolean;
}

void unpack_text(struct unpack_list *list, char *out, size_t capacity)
{
    const msgpack_object_union *value = take(list, MSGPACK_OBJECT_STR);
    *out = 0;
    if (value && value->str.size && require(list, value->str.size < capacity, "a text is too long") &&
        require(list, !memchr(value->str.ptr, 0, value->str.size), "a text holds a zero byte")) {
        *(char *)mempcpy(out, value->str.ptr, value->str.size) = 0;
    }
}

struct rt_bytes unpack_bytes(struct unpack_list *list)
{
    const msgpack_object_union *value = take(list, MSGPACK_OBJECT_BIN);
    return value && value->bin.size ? (struct rt_bytes){(const uint8_t *)value->bin.ptr, value->bin.size}
                                    : (struct rt_bytes){(const uint8_t *)"", 0};
}

struct hash unpack_hash(struct unpack_list *list)
{
    struct hash hash = {0};
    struct rt_bytes bytes = unpack_bytes(list);
    if (require(list, bytes.size == HASH_BYTES, "a hash has the wrong length")) {
        memcpy(hash.bytes, bytes.data, HASH_BYTES);
    }
    return hash;
}
