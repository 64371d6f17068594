#include "proto/messages/messages.h"

#include <endian.h>
#include <string.h>

enum field_type {
    FIELD_END,
    FIELD_U32,
    FIELD_U64,
    FIELD_I64,
    FIELD_TEXT,
    FIELD_BYTES,
    FIELD_HASH,
    FIELD_HASHES,       /* struct message_hashes, as one bin */
    FIELD_TILE_INDICES, /* of struct message_lease, as one bin of little-endian 32-bit numbers */
};

struct field {
    enum field_type type;
    size_t offset;
    uint64_t bound; /* the largest number, or a text's capacity */
};

enum { FIELD_COUNT_MAX = 8 };

struct layout {
    const char *name;
    struct field fields[FIELD_COUNT_MAX + 1];
};

/* clang-format off */
#define FIELD(type, member, bound) {type, offsetof(struct message, member), bound}
/* clang-format on */
#define UP_TO(member, max) FIELD(FIELD_U32, member, max)
#define U32(member) UP_TO(member, UINT32_MAX)
#define U64(member) FIELD(FIELD_U64, member, UINT64_MAX)
#define I64(member) FIELD(FIELD_I64, member, 0)
#define TEXT(member) FIELD(FIELD_TEXT, member, sizeof((struct message *)0)->member)
#define BYTES(member, max) FIELD(FIELD_BYTES, member, max)
#define HASH(member) FIELD(FIELD_HASH, member, 0)
#define BLOB_SIZE(member) FIELD(FIELD_U64, member, BLOB_BYTES_MAX)
#define SHARED_BLOB HASH(sharing.blob.hash), BLOB_SIZE(sharing.blob.size)
#define TILE_FIELDS                                                                                                    \
    U64(tile.lease_id), U32(tile.tile_index), U32(tile.checksum), U64(tile.ray_count), U64(tile.thread_ns),            \
        BYTES(tile.pixels, UINT32_MAX)

_Static_assert(sizeof(enum rt_code) == sizeof(uint32_t), "an error's code travels as a FIELD_U32");

static const struct layout layouts[MESSAGE_KIND_COUNT] = {
    [MESSAGE_HELLO] = {"hello",
                       {U32(hello.protocol_version), UP_TO(hello.role, ROLE_CLIENT), U32(hello.renderer_revision),
                        U32(hello.thread_count), TEXT(hello.name), TEXT(hello.isa), U64(hello.instance_id),
                        UP_TO(hello.can_denoise, 1)}},
    [MESSAGE_BYE] = {"bye", {U32(error.code), TEXT(error.message)}},
    [MESSAGE_WELCOME] = {"welcome", {TEXT(welcome.state_id), TEXT(welcome.run_id), UP_TO(welcome.is_insecure, 1)}},
    [MESSAGE_PING] = {.name = "ping"},
    [MESSAGE_FILE] = {"file", {HASH(file.hash), BLOB_SIZE(file.size), TEXT(file.name)}},
    [MESSAGE_CHUNK] = {"chunk", {BYTES(chunk, MESSAGE_CHUNK_BYTES_MAX)}},
    [MESSAGE_LEASE] = {"lease",
                       {U64(lease.lease_id), U64(lease.job_id), HASH(lease.scene.hash), BLOB_SIZE(lease.scene.size),
                        BYTES(lease.camera, CAMERA_ENCODED_BYTES_MAX), UP_TO(lease.tile_side, RT_TILE_SIDE_MAX),
                        FIELD(FIELD_TILE_INDICES, lease, 0)}},
    [MESSAGE_REVOKE] = {"revoke", {U64(lease_id)}},
    [MESSAGE_TILE] = {"tile", {TILE_FIELDS}},
    [MESSAGE_LEASE_END] = {"lease_end",
                           {U64(lease_end.lease_id), UP_TO(lease_end.outcome, LEASE_OUT_OF_MEMORY),
                            U64(lease_end.stages.fetch_ns), U64(lease_end.stages.load_ns),
                            U64(lease_end.stages.build_ns), U64(lease_end.stages.trace_ns), TEXT(lease_end.reason),
                            U64(lease_end.stages.pose_ns)}},
    [MESSAGE_HEARTBEAT] = {"heartbeat", {UP_TO(heartbeat.phase, PHASE_COUNT - 1), U64(heartbeat.work_count)}},
    [MESSAGE_GET_BLOB] = {"get_blob", {HASH(blob), BLOB_SIZE(blob_offset)}},
    [MESSAGE_NO_BLOB] = {"no_blob", {HASH(blob)}},
    [MESSAGE_SUBMIT] = {"submit",
                        {TEXT(submit.token), TEXT(submit.name), I64(submit.priority),
                         UP_TO(submit.tile_side, RT_TILE_SIDE_MAX), U64(submit.replace_job_id)}},
    [MESSAGE_OFFER] = {"offer", {FIELD(FIELD_HASHES, blobs, 0)}},
    [MESSAGE_WANT] = {"want", {FIELD(FIELD_HASHES, blobs, 0)}},
    [MESSAGE_FRAME] = {"frame",
                       {HASH(frame.scene.hash), BLOB_SIZE(frame.scene.size),
                        BYTES(frame.camera, CAMERA_ENCODED_BYTES_MAX)}},
    [MESSAGE_COMMIT] = {.name = "commit"},
    [MESSAGE_ACCEPTED] = {"accepted", {U64(job_id)}},
    [MESSAGE_REQUEST] = {"request",
                         {UP_TO(request.verb, REQUEST_VERB_COUNT - 1), U64(request.job_id), TEXT(request.name),
                          I64(request.value), U32(request.states), U32(request.offset), U32(request.limit)}},
    [MESSAGE_REPLY] = {"reply", {BYTES(json, UINT32_MAX)}},
    [MESSAGE_ERROR] = {"error", {U32(error.code), TEXT(error.message)}},
    [MESSAGE_FETCH] = {"fetch", {U64(fetch.job_id), TEXT(fetch.name), UP_TO(fetch.form, FORM_LOOK)}},
    [MESSAGE_WATCH] = {"watch",
                       {U64(watch.job_id), UP_TO(watch.send_images, 1), U32(watch.skip_count),
                        UP_TO(watch.no_wait, 1)}},
    [MESSAGE_PROGRESS] = {"progress", {BYTES(json, UINT32_MAX)}},
    [MESSAGE_WARNING] = {"warning", {TEXT(warning)}},
    [MESSAGE_INPUT] = {"input", {TEXT(input)}},
    [MESSAGE_DENOISE] = {"denoise",
                         {U64(denoise.lease_id), U64(denoise.job_id), BYTES(denoise.camera, CAMERA_ENCODED_BYTES_MAX),
                          UP_TO(denoise.tile_side, RT_TILE_SIDE_MAX), U32(denoise.patch_index)}},
    [MESSAGE_PIECE] = {"piece", {TILE_FIELDS}},
    [MESSAGE_SHARE] = {"share", {UP_TO(sharing.port, UINT16_MAX)}},
    [MESSAGE_SEEK] = {"seek", {SHARED_BLOB}},
    [MESSAGE_SOURCE] = {"source", {SHARED_BLOB, U64(sharing.source_id), TEXT(sharing.address)}},
    [MESSAGE_DIGESTS] = {"digests", {SHARED_BLOB, BYTES(sharing.digests, UINT32_MAX)}},
    [MESSAGE_SEEK_END] = {"seek_end", {SHARED_BLOB, UP_TO(sharing.has_blob, 1)}},
    [MESSAGE_SOURCE_FAILED] = {"source_failed", {SHARED_BLOB, U64(sharing.source_id)}},
    [MESSAGE_RECEIVED] = {"received", {U64(sharing.received_bytes), U64(sharing.peer_bytes)}},
};

static void pack_tile_indices(struct rt_buffer *out, const struct message_lease *lease)
{
    uint32_t indices[MESSAGE_LEASE_TILES_MAX];
    for (uint32_t index = 0; index < lease->tile_count; index++) {
        indices[index] = htole32(lease->tile_indices[index]);
    }
    pack_bytes(out, indices, lease->tile_count * sizeof indices[0]);
}

static void unpack_tile_indices(struct unpack_list *list, struct message_lease *lease)
{
    struct rt_bytes bytes = unpack_bytes(list);
    if (bytes.size == 0 || bytes.size % sizeof(uint32_t) || bytes.size > sizeof lease->tile_indices ||
        lease->tile_side == 0) {
        unpack_reject(list, "a lease with no tiles, or too many");
        return;
    }
    lease->tile_count = (uint32_t)(bytes.size / sizeof(uint32_t));
    memcpy(lease->tile_indices, bytes.data, bytes.size);
    for (uint32_t index = 0; index < lease->tile_count; index++) {
        lease->tile_indices[index] = le32toh(lease->tile_indices[index]);
    }
}

static struct rt_bytes unpack_bounded_bytes(struct unpack_list *list, uint64_t size_max)
{
    struct rt_bytes bytes = unpack_bytes(list);
    if (bytes.size > size_max) {
        unpack_reject(list, "too many bytes in a field");
    }
    return bytes;
}

static struct message_hashes unpack_hashes(struct unpack_list *list)
{
    struct rt_bytes bytes = unpack_bounded_bytes(list, MESSAGE_HASHES_MAX * sizeof(struct hash));
    if (bytes.size % sizeof(struct hash)) {
        unpack_reject(list, "a cut-off hash");
    }
    return (struct message_hashes){(const struct hash *)bytes.data, bytes.size / sizeof(struct hash)};
}

static void pack_field(struct rt_buffer *out, enum field_type type, const void *value)
{
    const struct rt_bytes *bytes = value;
    const struct message_hashes *hashes = value;
    switch (type) {
    case FIELD_U32:
        pack_uint(out, *(const uint32_t *)value);
        break;
    case FIELD_U64:
        pack_uint(out, *(const uint64_t *)value);
        break;
    case FIELD_I64:
        pack_int(out, *(const int64_t *)value);
        break;
    case FIELD_TEXT:
        pack_text(out, value);
        break;
    case FIELD_BYTES:
        pack_bytes(out, bytes->data, bytes->size);
        break;
    case FIELD_HASH:
        pack_hash(out, value);
        break;
    case FIELD_HASHES:
        pack_bytes(out, hashes->hashes, hashes->count * sizeof(struct hash));
        break;
    case FIELD_TILE_INDICES:
        pack_tile_indices(out, value);
        break;
    case FIELD_END:
        break;
    }
}

static void unpack_field(struct unpack_list *list, const struct field *field, void *value)
{
    switch (field->type) {
    case FIELD_U32:
        *(uint32_t *)value = (uint32_t)unpack_uint(list, field->bound);
        break;
    case FIELD_U64:
        *(uint64_t *)value = unpack_uint(list, field->bound);
        break;
    case FIELD_I64:
        *(int64_t *)value = unpack_int(list, INT64_MIN, INT64_MAX);
        break;
    case FIELD_TEXT:
        unpack_text(list, value, field->bound);
        break;
    case FIELD_BYTES:
        *(struct rt_bytes *)value = unpack_bounded_bytes(list, field->bound);
        break;
    case FIELD_HASH:
        *(struct hash *)value = unpack_hash(list);
        break;
    case FIELD_HASHES:
        *(struct message_hashes *)value = unpack_hashes(list);
        break;
    case FIELD_TILE_INDICES:
        unpack_tile_indices(list, value);
        break;
    case FIELD_END:
        break;
    }
}

void message_encode(const struct message *message, struct rt_buffer *out)
{
    const struct field *fields = layouts[message->kind].fields;
    size_t count = 0;
    while (fields[count].type != FIELD_END) {
        count++;
    }
    pack_list(out, 1 + count);
    pack_uint(out, message->kind);
    for (size_t index = 0; index < count; index++) {
        pack_field(out, fields[index].type, (const char *)message + fields[index].offset);
    }
}

bool message_decode(struct message *out, const void *data, size_t size, struct rt_error *err)
{
    struct unpacker unpacker;
    struct unpack_list list = unpack_begin(&unpacker, data, size);
    memset(out, 0, sizeof *out);
    out->kind = (enum message_kind)unpack_uint(&list, MESSAGE_KIND_COUNT - 1);
    for (const struct field *field = layouts[out->kind].fields; field->type != FIELD_END; field++) {
        unpack_field(&list, field, (char *)out + field->offset);
        if (out->kind == MESSAGE_HELLO && out->hello.protocol_version != MESSAGE_PROTOCOL_VERSION) {
            break;
        }
    }
    return unpack_end(&unpacker, err) || rt_wrap(err, "a malformed message");
}

const char *message_kind_name(enum message_kind kind)
{
    return layouts[kind].name;
}

const char *job_state_name(enum job_state state)
{
    static const char *const names[JOB_STATE_COUNT] = {"queued", "running", "paused", "done", "failed", "cancelled"};
    return names[state];
}

const char *worker_phase_name(enum worker_phase phase)
{
    static const char *const names[PHASE_COUNT] = {"idle", "fetching", "loading", "building", "tracing", "denoising"};
    return names[phase];
}
