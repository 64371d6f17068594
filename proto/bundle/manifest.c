/* A manifest's list of parts, and the records in them, in whichever version they were stored. */
#include "proto/bundle/format1.h"

#include "common/base/memory.h"

#include <inttypes.h>
#include <stdlib.h>

uint32_t bundle_unpack_version(struct unpack_list *fields, struct rt_error *err)
{
    uint64_t version = unpack_uint(fields, UINT64_MAX);
    if (version == 0) {
        unpack_reject(fields, "it has no version");
    }
    if (version <= BUNDLE_VERSION) {
        return version ? (uint32_t)version : BUNDLE_VERSION;
    }
    rt_fail(err, RT_PROTOCOL, "the scene is in format %" PRIu64 ", and rtfarm %s reads up to %d: upgrade it", version,
            RTFARM_VERSION, BUNDLE_VERSION);
    return 0;
}

void manifest_unpack_parts(struct manifest *manifest, uint32_t section, struct unpack_list *parts, size_t count)
{
    for (size_t index = 0; index < count && !parts->unpacker->problem; index++) {
        struct part part = {.section = section};
        if (unpack_next_is_list(parts)) {
            struct unpack_list pair = unpack_list(parts);
            part.blob.hash = unpack_hash(&pair);
            part.blob.size = unpack_uint(&pair, BLOB_BYTES_MAX);
        } else {
            part.bytes = unpack_bytes(parts);
        }
        if (!part.blob.size && !part.bytes.size) {
            unpack_reject(parts, "a part is empty");
        }
        manifest->parts = rt_grow(manifest->parts, &manifest->part_capacity, manifest->part_count + 1, sizeof part);
        manifest->parts[manifest->part_count++] = part;
    }
}

static uint32_t section_of(uint64_t tag)
{
    for (enum rt_table table = 0; table < RT_TABLE_COUNT; table++) {
        if (RT_TABLES[table].tag == tag) {
            return table;
        }
    }
    return tag >= TAG_SETTINGS && tag <= TAG_IMAGES ? SECTION_SETTINGS + (tag - TAG_SETTINGS) : SECTION_UNKNOWN;
}

static bool unpack_sections(struct manifest *manifest, struct unpack_list *fields, struct rt_error *err)
{
    for (struct unpack_list sections = unpack_list(fields); sections.left_count && !fields->unpacker->problem;) {
        struct unpack_list section = unpack_list(&sections);
        uint64_t tag = unpack_uint(&section, UINT32_MAX);
        bool is_required = unpack_bool(&section);
        uint64_t first_version = unpack_uint(&section, UINT32_MAX);
        if (section_of(tag) == SECTION_UNKNOWN && is_required) {
            return rt_fail(err, RT_PROTOCOL,
                           "the scene needs section %" PRIu64 " of format %" PRIu64
                           ", which rtfarm %s lacks: upgrade it",
                           tag, first_version, RTFARM_VERSION);
        }
        struct unpack_list parts = unpack_list(&section);
        manifest_unpack_parts(manifest, section_of(tag), &parts, parts.left_count);
    }
    return true;
}

bool manifest_unpack(struct manifest *out, const void *data, size_t size, struct rt_error *err)
{
    *out = (struct manifest){0};
    if (size > BUNDLE_MANIFEST_BYTES_MAX) {
        return rt_fail(err, RT_LIMIT, "a manifest of %zu bytes is over the limit of %d", size,
                       BUNDLE_MANIFEST_BYTES_MAX);
    }
    struct unpacker unpacker;
    struct unpack_list fields = unpack_begin(&unpacker, data, size);
    out->version = bundle_unpack_version(&fields, err);
    if (out->version == 1) {
        format1_unpack_sections(out, &fields);
    } else if (!out->version || !unpack_sections(out, &fields, err)) {
        unpack_end(&unpacker, &(struct rt_error){0});
        return false;
    }
    return unpack_end(&unpacker, err) || rt_wrap(err, "the scene's manifest");
}

bool bundle_list_blobs(const void *manifest, size_t size, struct blob_ref **refs, size_t *count, struct rt_error *err)
{
    struct manifest parsed;
    bool ok = manifest_unpack(&parsed, manifest, size, err);
    struct blob_ref *found = rt_alloc(parsed.part_count, sizeof *found);
    size_t found_count = 0;
    for (size_t index = 0; ok && index < parsed.part_count; index++) {
        if (!parsed.parts[index].bytes.data) {
            found[found_count++] = parsed.parts[index].blob;
        }
    }
    free(parsed.parts);
    qsort(found, found_count, sizeof *found, hash_compare);
    *count = 0;
    for (size_t index = 0; ok && index < found_count; index++) {
        if (!*count || !hash_equal(&found[*count - 1].hash, &found[index].hash)) {
            found[(*count)++] = found[index];
        } else if (found[*count - 1].size != found[index].size) {
            ok = rt_fail(err, RT_PROTOCOL, "the scene's manifest gives one blob two sizes");
        }
    }
    if (!ok) {
        free(found);
        found = NULL;
        *count = 0;
    }
    *refs = found;
    return ok;
}

bool bundle_open_rows(struct rt_rows *out, uint32_t version, const struct rt_record_kind *kind, struct rt_bytes bytes,
                      struct rt_error *err)
{
    return version == 1 ? format1_open_rows(out, kind, bytes, err) : rt_rows_open(out, bytes.data, bytes.size, err);
}

bool bundle_decode_rows(uint32_t version, const struct rt_record_kind *kind, const struct rt_rows *rows, void *records,
                        struct rt_error *err)
{
    bool ok = rt_rows_decode(kind, rows, records, err);
    for (size_t index = 0; ok && version == 1 && index < rows->count; index++) {
        format1_upgrade(kind, (char *)records + index * kind->bytes);
    }
    return ok;
}

bool bundle_decode_record(uint32_t version, const struct rt_record_kind *kind, struct rt_bytes bytes, void *record,
                          struct rt_error *err)
{
    struct rt_rows rows;
    return bundle_open_rows(&rows, version, kind, bytes, err) &&
           (rows.count == 1 || rt_fail(err, RT_PROTOCOL, "expected one %s record, not %zu", kind->name, rows.count)) &&
           bundle_decode_rows(version, kind, &rows, record, err);
}
