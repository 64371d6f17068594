#include "proto/bundle/format.h"

#include "common/base/map.h"
#include "common/base/memory.h"

#include <stdlib.h>
#include <string.h>

/* Each blob costs the master a synced file, so few bytes stay in the manifest, and small assets share a blob. A record
 * table is cut into pieces, so that one changed object among a million resends one piece. */
enum { INLINE_BYTES_MAX = 4096, SMALL_ASSET_BYTES = 16 << 10, PART_BYTES = 1 << 20 };

struct bundle_writer {
    bool (*put_blob)(void *context, const struct blob_ref *ref, struct rt_buffer *bytes, struct rt_error *err);
    void *context;
    struct rt_pool *pool;
    struct rt_map put_hashes;
    struct rt_map groups, prior_groups; /* by their assets' addresses: this scene's blobs, and the last one's */
    struct rt_buffer sections;          /* of the manifest being written, packed */
    size_t section_count;
};

/* A section's parts, packed. */
struct parts {
    struct rt_buffer packed;
    size_t count;
};

struct bundle_writer *bundle_writer_new(bool (*put_blob)(void *context, const struct blob_ref *ref,
                                                         struct rt_buffer *bytes, struct rt_error *err),
                                        void *context)
{
    struct bundle_writer *writer = rt_alloc(1, sizeof *writer);
    *writer = (struct bundle_writer){.put_blob = put_blob, .context = context};
    return writer;
}

void bundle_writer_use_pool(struct bundle_writer *writer, struct rt_pool *pool)
{
    writer->pool = pool;
}

static void release_groups(struct rt_map *groups)
{
    size_t cursor = 0;
    for (struct asset_group *group; (group = rt_map_next(groups, &cursor));) {
        asset_group_free(group);
    }
    rt_map_release(groups);
}

void bundle_writer_free(struct bundle_writer *writer)
{
    if (writer) {
        rt_map_release(&writer->put_hashes);
        release_groups(&writer->prior_groups);
        free(writer);
    }
}

/* Releases the bytes. */
static bool put_blob(struct bundle_writer *writer, struct rt_buffer *bytes, struct blob_ref *ref, struct rt_error *err)
{
    *ref = (struct blob_ref){hash_of(bytes->data, bytes->size), bytes->size};
    bool ok = true;
    if (rt_map_find(&writer->put_hashes, &ref->hash, sizeof ref->hash) == RT_NONE) {
        ok = writer->put_blob(writer->context, ref, bytes, err);
        if (ok) {
            *rt_map_entry(&writer->put_hashes, &ref->hash, sizeof ref->hash) = 0;
        }
    }
    rt_buffer_release(bytes);
    return ok;
}

static void add_ref(struct parts *parts, const struct blob_ref *ref)
{
    pack_list(&parts->packed, 2);
    pack_hash(&parts->packed, &ref->hash);
    pack_uint(&parts->packed, ref->size);
    parts->count++;
}

/* Releases the bytes. Leaves the reference zeroed if they stay in the manifest. */
static bool add_part(struct bundle_writer *writer, struct parts *parts, struct rt_buffer *bytes, struct blob_ref *ref,
                     struct rt_error *err)
{
    *ref = (struct blob_ref){0};
    if (bytes->size <= INLINE_BYTES_MAX) {
        pack_bytes(&parts->packed, bytes->data, bytes->size);
        parts->count++;
        rt_buffer_release(bytes);
        return true;
    }
    bool ok = put_blob(writer, bytes, ref, err);
    add_ref(parts, ref);
    return ok;
}

static void finish_section(struct bundle_writer *writer, uint32_t tag, struct parts *parts)
{
    if (parts->count) {
        pack_list(&writer->sections, 4);
        pack_uint(&writer->sections, tag);
        pack_bool(&writer->sections, true);
        pack_uint(&writer->sections, BUNDLE_VERSION);
        pack_list(&writer->sections, parts->count);
        rt_buffer_append(&writer->sections, parts->packed.data, parts->packed.size);
        writer->section_count++;
    }
    rt_buffer_release(&parts->packed);
}

static bool write_records(struct bundle_writer *writer, uint32_t tag, const struct rt_record_kind *kind,
                          const void *records, size_t count, struct rt_error *err)
{
    struct parts parts = {0};
    bool ok = true;
    size_t count_per_part = PART_BYTES / kind->bytes;
    for (size_t first = 0; ok && first < count; first += count_per_part) {
        struct rt_buffer bytes = {0};
        rt_rows_encode(kind, (const char *)records + first * kind->bytes, RT_MIN(count_per_part, count - first),
                       &bytes);
        ok = add_part(writer, &parts, &bytes, &(struct blob_ref){0}, err);
    }
    finish_section(writer, tag, &parts);
    return ok;
}

static struct asset_group *find_group(const struct rt_map *groups, const struct asset_group *group)
{
    return rt_map_get(groups, group->assets, group->count * sizeof *group->assets);
}

static void remember_group(struct bundle_writer *writer, const struct asset_group *group)
{
    if (find_group(&writer->groups, group)) {
        return;
    }
    struct asset_group *copy = rt_alloc(1, sizeof *copy);
    *copy = (struct asset_group){.ref = group->ref, .kind = group->kind};
    for (size_t index = 0; index < group->count; index++) {
        group->kind->hold(group->assets[index]);
        asset_group_add(copy, group->assets[index]);
    }
    rt_map_put(&writer->groups, copy->assets, copy->count * sizeof *copy->assets, copy);
}

static bool write_group(struct bundle_writer *writer, struct parts *parts, struct asset_group *group, size_t size,
                        struct rt_error *err)
{
    const struct asset_group *known = find_group(&writer->prior_groups, group);
    if (known) {
        group->ref = known->ref;
        add_ref(parts, &group->ref);
    } else {
        size_t capacity = size + size / 1024 + 16; /* what does not compress grows by its table of bands */
        struct rt_buffer bytes = {.data = rt_alloc_bulk(capacity, 1), .capacity = capacity};
        for (size_t index = 0; index < group->count; index++) {
            group->kind->encode(group->assets[index], writer->pool, &bytes);
        }
        if (!add_part(writer, parts, &bytes, &group->ref, err)) {
            return false;
        }
    }
    if (group->ref.size) {
        remember_group(writer, group);
    }
    return true;
}

/* One large asset, or a run of small ones. Returns the size before compression. */
static size_t take_group(struct asset_group *group, size_t available_count)
{
    size_t size = group->kind->raw_size(group->assets[0]);
    bool is_small = size < SMALL_ASSET_BYTES;
    for (group->count = 1; is_small && group->count < available_count && size < PART_BYTES; group->count++) {
        size_t next_size = group->kind->raw_size(group->assets[group->count]);
        if (next_size >= SMALL_ASSET_BYTES) {
            break;
        }
        size += next_size;
    }
    return size;
}

static bool write_assets(struct bundle_writer *writer, uint32_t tag, const struct asset_kind *kind,
                         const void *pointers, size_t count, struct rt_error *err)
{
    void **assets = rt_alloc(count, sizeof *assets);
    if (count) {
        memcpy(assets, pointers, count * sizeof *assets);
    }
    struct parts parts = {0};
    bool ok = true;
    for (size_t first = 0; ok && first < count;) {
        struct asset_group group = {.kind = kind, .assets = assets + first};
        size_t size = take_group(&group, count - first);
        ok = write_group(writer, &parts, &group, size, err);
        first += group.count;
    }
    finish_section(writer, tag, &parts);
    free(assets);
    return ok;
}

bool bundle_write(struct bundle_writer *writer, const struct rt_scene *scene, struct blob_ref *manifest,
                  struct rt_error *err)
{
    bool ok = write_records(writer, TAG_SETTINGS, &RT_SETTINGS_RECORD, &scene->settings, 1, err);
    for (enum rt_table table = 0; ok && table < RT_TABLE_COUNT; table++) {
        ok = write_records(writer, RT_TABLES[table].tag, RT_TABLES[table].record, rt_table_records(scene, table),
                           rt_table_count(scene, table), err);
    }
    ok = ok && write_assets(writer, TAG_MESHES, &MESH_ASSETS, scene->meshes, scene->mesh_count, err) &&
         write_assets(writer, TAG_IMAGES, &IMAGE_ASSETS, scene->images, scene->image_count, err);
    struct rt_buffer bytes = {0};
    pack_list(&bytes, 2);
    pack_uint(&bytes, BUNDLE_VERSION);
    pack_list(&bytes, writer->section_count);
    rt_buffer_append(&bytes, writer->sections.data, writer->sections.size);
    rt_buffer_release(&writer->sections);
    writer->section_count = 0;
    ok = ok && (bytes.size <= BUNDLE_MANIFEST_BYTES_MAX ||
                rt_fail(err, RT_LIMIT,
                        "the scene has too many meshes and images: its manifest is over the limit of %d "
                        "bytes",
                        BUNDLE_MANIFEST_BYTES_MAX));
    ok = ok && put_blob(writer, &bytes, manifest, err);
    rt_buffer_release(&bytes);
    release_groups(&writer->prior_groups);
    writer->prior_groups = writer->groups;
    writer->groups = (struct rt_map){0};
    return ok;
}
