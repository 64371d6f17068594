#include "proto/bundle/format.h"

#include "common/base/memory.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

/* Each blob costs the master a synced file, so few bytes stay in the manifest, and small assets share a blob. A record
 * table is cut into pieces, so that one changed object among a million resends one piece. */
enum { INLINE_BYTES_MAX = 4096, SMALL_ASSET_BYTES = 16 << 10, PART_BYTES = 1 << 20 };

struct bundle_writer {
    bool (*put_blob)(void *context, const struct blob_ref *ref, struct rt_buffer *bytes, struct rt_error *err);
    void *context;
    void *put_hashes;            /* a tsearch tree of struct hash */
    void *groups, *prior_groups; /* trees of struct asset_group: this scene's blobs, and the last one's */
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

static void free_group(void *group)
{
    asset_group_free(group);
}

void bundle_writer_free(struct bundle_writer *writer)
{
    if (writer) {
        tdestroy(writer->put_hashes, free);
        tdestroy(writer->prior_groups, free_group);
        free(writer);
    }
}

/* Releases the bytes. */
static bool put_blob(struct bundle_writer *writer, struct rt_buffer *bytes, struct blob_ref *ref, struct rt_error *err)
{
    *ref = (struct blob_ref){hash_of(bytes->data, bytes->size), bytes->size};
    bool ok = true;
    if (!tfind(&ref->hash, &writer->put_hashes, hash_compare)) {
        ok = writer->put_blob(writer->context, ref, bytes, err);
        if (ok) {
            tsearch(memcpy(rt_alloc(1, sizeof ref->hash), &ref->hash, sizeof ref->hash), &writer->put_hashes,
                    hash_compare);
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

static void finish_section(struct rt_buffer *manifest, size_t record_bytes, struct parts *parts)
{
    pack_list(manifest, 2);
    pack_uint(manifest, record_bytes);
    pack_list(manifest, parts->count);
    rt_buffer_append(manifest, parts->packed.data, parts->packed.size);
    rt_buffer_release(&parts->packed);
}

static bool write_records(struct bundle_writer *writer, struct rt_buffer *manifest, const void *records, size_t count,
                          size_t record_bytes, struct rt_error *err)
{
    struct parts parts = {0};
    bool ok = true;
    size_t count_per_part = PART_BYTES / record_bytes;
    for (size_t first = 0; ok && first < count; first += count_per_part) {
        struct rt_buffer bytes = {0};
        rt_buffer_append(&bytes, (const char *)records + first * record_bytes,
                         RT_MIN(count_per_part, count - first) * record_bytes);
        ok = add_part(writer, &parts, &bytes, &(struct blob_ref){0}, err);
    }
    finish_section(manifest, record_bytes, &parts);
    return ok;
}

/* Equal means the same assets in the same order. */
static int compare_groups(const void *left, const void *right)
{
    const struct asset_group *a = left, *b = right;
    return a->count != b->count ? (a->count > b->count) - (a->count < b->count)
                                : memcmp(a->assets, b->assets, a->count * sizeof *a->assets);
}

static void remember_group(struct bundle_writer *writer, const struct asset_group *group)
{
    if (tfind(group, &writer->groups, compare_groups)) {
        return;
    }
    struct asset_group *copy = rt_alloc(1, sizeof *copy);
    *copy = (struct asset_group){.ref = group->ref, .kind = group->kind};
    for (size_t index = 0; index < group->count; index++) {
        group->kind->hold(group->assets[index]);
        asset_group_add(copy, group->assets[index]);
    }
    tsearch(copy, &writer->groups, compare_groups);
}

static bool write_group(struct bundle_writer *writer, struct parts *parts, struct asset_group *group, size_t size,
                        struct rt_error *err)
{
    struct asset_group **known = tfind(group, &writer->prior_groups, compare_groups);
    if (known) {
        group->ref = (*known)->ref;
        add_ref(parts, &group->ref);
    } else {
        struct rt_buffer bytes = {.data = rt_alloc_bulk(size + 1, 1), .capacity = size + 1};
        for (size_t index = 0; index < group->count; index++) {
            group->kind->encode(group->assets[index], &bytes);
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

/* One large asset, or a run of small ones. Returns the encoded size. */
static size_t take_group(struct asset_group *group, size_t available_count)
{
    size_t size = group->kind->encoded_size(group->assets[0]);
    bool is_small = size < SMALL_ASSET_BYTES;
    for (group->count = 1; is_small && group->count < available_count && size < PART_BYTES; group->count++) {
        size_t next_size = group->kind->encoded_size(group->assets[group->count]);
        if (next_size >= SMALL_ASSET_BYTES) {
            break;
        }
        size += next_size;
    }
    return size;
}

static bool write_assets(struct bundle_writer *writer, struct rt_buffer *manifest, const struct asset_kind *kind,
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
    finish_section(manifest, 0, &parts);
    free(assets);
    return ok;
}

bool bundle_write(struct bundle_writer *writer, const struct rt_scene *scene, struct blob_ref *manifest,
                  struct rt_error *err)
{
    struct rt_buffer bytes = {0};
    pack_list(&bytes, 2 + SECTION_COUNT);
    pack_uint(&bytes, BUNDLE_VERSION);
    pack_bytes(&bytes, &scene->settings, sizeof scene->settings);
    bool ok = write_records(writer, &bytes, scene->objects, scene->object_count, sizeof *scene->objects, err) &&
              write_records(writer, &bytes, scene->materials, scene->material_count, sizeof *scene->materials, err) &&
              write_records(writer, &bytes, scene->textures, scene->texture_count, sizeof *scene->textures, err) &&
              write_records(writer, &bytes, scene->lights, scene->light_count, sizeof *scene->lights, err) &&
              write_assets(writer, &bytes, &MESH_ASSETS, scene->meshes, scene->mesh_count, err) &&
              write_assets(writer, &bytes, &IMAGE_ASSETS, scene->images, scene->image_count, err);
    ok = ok && (bytes.size <= BUNDLE_MANIFEST_BYTES_MAX ||
                rt_fail(err, RT_LIMIT,
                        "the scene has too many meshes and images: its manifest is over the limit of %d "
                        "bytes",
                        BUNDLE_MANIFEST_BYTES_MAX));
    ok = ok && put_blob(writer, &bytes, manifest, err);
    rt_buffer_release(&bytes);
    tdestroy(writer->prior_groups, free_group);
    writer->prior_groups = writer->groups;
    writer->groups = NULL;
    return ok;
}
