#include "proto/bundle/format.h"

#include "common/base/memory.h"
#include "common/scene/validate.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

struct part {
    enum bundle_section section;
    struct blob_ref ref;    /* of the bytes, wherever they are */
    struct byte_span bytes; /* in the manifest; NULL if they are a blob */
};

struct manifest {
    struct rt_settings settings;
    size_t record_bytes[SECTION_COUNT];
    struct part *parts;
    size_t part_count, part_capacity;
};

struct bundle_loader {
    bool (*get_blob)(void *context, const struct blob_ref *ref, struct rt_buffer *out, struct rt_error *err);
    void *context;
    void *group_tree; /* the same groups, for tsearch */
    struct asset_group **groups;
    size_t group_count, group_capacity;
};

static const struct {
    const char *name;
    size_t record_bytes, count_max;
    const struct asset_kind *kind;
} SECTIONS[SECTION_COUNT] = {
    [SECTION_OBJECTS] = {"objects", sizeof(struct rt_object), RT_OBJECTS_MAX, NULL},
    [SECTION_MATERIALS] = {"materials", sizeof(struct rt_material), RT_MATERIALS_MAX, NULL},
    [SECTION_TEXTURES] = {"textures", sizeof(struct rt_texture), RT_TEXTURES_MAX, NULL},
    [SECTION_LIGHTS] = {"lights", sizeof(struct rt_light), RT_LIGHTS_MAX, NULL},
    [SECTION_MESHES] = {"meshes", 0, RT_OBJECTS_MAX, &MESH_ASSETS},
    [SECTION_IMAGES] = {"images", 0, RT_TEXTURES_MAX, &IMAGE_ASSETS},
};

static struct part unpack_part(struct unpack_list *parts, enum bundle_section section)
{
    struct part part = {.section = section};
    if (unpack_next_is_list(parts)) {
        struct unpack_list pair = unpack_list(parts);
        part.ref.hash = unpack_hash(&pair);
        part.ref.size = unpack_uint(&pair, BLOB_BYTES_MAX);
    } else {
        part.bytes = unpack_bytes(parts);
        part.ref = (struct blob_ref){hash_of(part.bytes.data, part.bytes.size), part.bytes.size};
    }
    if (!part.ref.size) {
        unpack_reject(parts, "a part is empty");
    }
    return part;
}

static void unpack_section(struct manifest *manifest, struct unpack_list *fields, enum bundle_section section)
{
    struct unpack_list pair = unpack_list(fields);
    size_t record_bytes = manifest->record_bytes[section] = unpack_uint(&pair, UINT32_MAX);
    if (record_bytes > SECTIONS[section].record_bytes) {
        unpack_reject(&pair, "a record has fields of a later release");
    }
    uint64_t record_count = 0;
    for (struct unpack_list parts = unpack_list(&pair); parts.left_count;) {
        struct part part = unpack_part(&parts, section);
        if (!SECTIONS[section].kind) {
            /* No release has had records under half of today's size, and shorter ones would multiply memory. */
            if (2 * record_bytes < SECTIONS[section].record_bytes || part.ref.size % record_bytes) {
                unpack_reject(&parts, "a part does not hold whole records");
            } else if ((record_count += part.ref.size / record_bytes) > SECTIONS[section].count_max) {
                unpack_reject(&parts, "a table is over its limit");
            }
        }
        manifest->parts = rt_grow(manifest->parts, &manifest->part_capacity, manifest->part_count + 1, sizeof part);
        manifest->parts[manifest->part_count++] = part;
    }
}

/* The caller frees the parts, even after a failure. */
static bool unpack_manifest(struct manifest *out, const void *data, size_t size, struct rt_error *err)
{
    *out = (struct manifest){0};
    if (size > BUNDLE_MANIFEST_BYTES_MAX) {
        return rt_fail(err, RT_LIMIT, "a manifest of %zu bytes is over the limit of %d", size,
                       BUNDLE_MANIFEST_BYTES_MAX);
    }
    struct unpacker unpacker;
    struct unpack_list fields = unpack_begin(&unpacker, data, size);
    if (!bundle_unpack_version(&fields, err)) {
        unpack_end(&unpacker, &(struct rt_error){0});
        return false;
    }
    bundle_unpack_record(&fields, &out->settings, sizeof out->settings);
    for (enum bundle_section section = 0; section < SECTION_COUNT; section++) {
        unpack_section(out, &fields, section);
    }
    return unpack_end(&unpacker, err) || rt_wrap(err, "the scene's manifest");
}

bool bundle_list_blobs(const void *manifest, size_t size, struct blob_ref **refs, size_t *count, struct rt_error *err)
{
    struct manifest parsed;
    bool ok = unpack_manifest(&parsed, manifest, size, err);
    struct blob_ref *found = rt_alloc(parsed.part_count, sizeof *found);
    size_t found_count = 0;
    for (size_t index = 0; ok && index < parsed.part_count; index++) {
        if (!parsed.parts[index].bytes.data) {
            found[found_count++] = parsed.parts[index].ref;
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

struct bundle_loader *bundle_loader_new(bool (*get_blob)(void *context, const struct blob_ref *ref,
                                                         struct rt_buffer *out, struct rt_error *err),
                                        void *context)
{
    struct bundle_loader *loader = rt_alloc(1, sizeof *loader);
    *loader = (struct bundle_loader){.get_blob = get_blob, .context = context};
    return loader;
}

/* The same bytes might be read as meshes and as images, so the kind is part of the key. */
static int compare_groups(const void *left, const void *right)
{
    const struct asset_group *a = left, *b = right;
    return a->kind == b->kind ? hash_compare(&a->ref.hash, &b->ref.hash) : a->kind == &MESH_ASSETS ? -1 : 1;
}

static bool is_in_use(const struct asset_group *group)
{
    for (size_t index = 0; index < group->count; index++) {
        if (group->kind->is_shared(group->assets[index])) {
            return true;
        }
    }
    return false;
}

static void drop_groups(struct bundle_loader *loader, bool even_if_used)
{
    size_t kept_count = 0;
    for (size_t index = 0; index < loader->group_count; index++) {
        struct asset_group *group = loader->groups[index];
        if (!even_if_used && is_in_use(group)) {
            loader->groups[kept_count++] = group;
        } else {
            tdelete(group, &loader->group_tree, compare_groups);
            asset_group_free(group);
        }
    }
    loader->group_count = kept_count;
}

void bundle_loader_trim(struct bundle_loader *loader)
{
    drop_groups(loader, false);
}

void bundle_loader_free(struct bundle_loader *loader)
{
    if (loader) {
        drop_groups(loader, true);
        free(loader->groups);
        free(loader);
    }
}

/* A blob is read into the storage. */
static bool read_part(struct bundle_loader *loader, const struct part *part, struct rt_buffer *storage,
                      struct byte_span *out, struct rt_error *err)
{
    *out = part->bytes;
    if (out->data) {
        return true;
    }
    if (!loader->get_blob(loader->context, &part->ref, storage, err)) {
        return false;
    }
    *out = (struct byte_span){storage->data, storage->size};
    return out->size == part->ref.size ||
           rt_fail(err, RT_PROTOCOL, "a blob is not of the size that its manifest gives");
}

static struct asset_group *find_or_read_group(struct bundle_loader *loader, const struct part *part,
                                              struct rt_error *err)
{
    struct asset_group wanted = {.ref = part->ref, .kind = SECTIONS[part->section].kind};
    struct asset_group **known = tfind(&wanted, &loader->group_tree, compare_groups);
    if (known) {
        return *known;
    }
    struct asset_group *group = rt_alloc(1, sizeof *group);
    *group = wanted;
    struct rt_buffer storage = {0};
    struct byte_span bytes;
    bool ok = read_part(loader, part, &storage, &bytes, err);
    while (ok && bytes.size) {
        void *asset = group->kind->decode(&bytes, err);
        ok = asset != NULL;
        if (ok) {
            asset_group_add(group, asset);
        }
    }
    rt_buffer_release(&storage);
    if (!ok) {
        asset_group_free(group);
        return NULL;
    }
    tsearch(group, &loader->group_tree, compare_groups);
    loader->groups = rt_grow(loader->groups, &loader->group_capacity, loader->group_count + 1, sizeof(void *));
    return loader->groups[loader->group_count++] = group;
}

static bool load_assets(struct bundle_loader *loader, const struct part *part, struct rt_scene *scene,
                        struct rt_error *err)
{
    const struct asset_group *group = find_or_read_group(loader, part, err);
    if (!group) {
        return false;
    }
    bool are_meshes = part->section == SECTION_MESHES;
    if ((are_meshes ? scene->mesh_count : scene->image_count) + group->count > SECTIONS[part->section].count_max) {
        return rt_fail(err, RT_LIMIT, "over the limit of %zu", SECTIONS[part->section].count_max);
    }
    for (size_t index = 0; index < group->count; index++) {
        if (are_meshes) {
            rt_scene_add_mesh(scene, rt_mesh_hold(group->assets[index]));
        } else {
            rt_scene_add_image(scene, rt_image_hold(group->assets[index]));
        }
    }
    return true;
}

static void add_record(struct rt_scene *scene, enum bundle_section section, const uint8_t *bytes, size_t size)
{
    union {
        struct rt_object object;
        struct rt_material material;
        struct rt_texture texture;
        struct rt_light light;
    } record;
    memset(&record, 0, sizeof record);
    memcpy(&record, bytes, size);
    if (section == SECTION_OBJECTS) {
        rt_scene_add_object(scene, &record.object);
    } else if (section == SECTION_MATERIALS) {
        rt_scene_add_material(scene, &record.material);
    } else if (section == SECTION_TEXTURES) {
        rt_scene_add_texture(scene, &record.texture);
    } else {
        rt_scene_add_light(scene, &record.light);
    }
}

static bool load_records(struct bundle_loader *loader, const struct part *part, size_t record_bytes,
                         struct rt_scene *scene, struct rt_error *err)
{
    struct rt_buffer storage = {0};
    struct byte_span bytes;
    bool ok = read_part(loader, part, &storage, &bytes, err);
    for (size_t at = 0; ok && at < bytes.size; at += record_bytes) {
        add_record(scene, part->section, bytes.data + at, record_bytes);
    }
    rt_buffer_release(&storage);
    return ok;
}

bool bundle_load(struct bundle_loader *loader, const void *manifest, size_t size, struct rt_scene *out,
                 struct rt_error *err)
{
    struct manifest parsed;
    bool ok = unpack_manifest(&parsed, manifest, size, err);
    struct rt_scene scene = {.settings = parsed.settings};
    for (size_t index = 0; ok && index < parsed.part_count; index++) {
        const struct part *part = &parsed.parts[index];
        ok = SECTIONS[part->section].kind ? load_assets(loader, part, &scene, err)
                                          : load_records(loader, part, parsed.record_bytes[part->section], &scene, err);
        ok = ok || rt_wrap(err, "the scene's %s", SECTIONS[part->section].name);
    }
    free(parsed.parts);
    if (!ok || !rt_scene_validate(&scene, err)) {
        rt_scene_release(&scene);
        return false;
    }
    *out = scene;
    return true;
}
