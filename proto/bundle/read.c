#include "proto/bundle/format.h"

#include "common/base/map.h"
#include "common/base/memory.h"
#include "common/scene/validate.h"

#include <stdlib.h>

struct bundle_loader {
    bool (*get_blob)(void *context, const struct blob_ref *ref, struct rt_buffer *out, struct rt_error *err);
    void *context;
    struct rt_pool *pool;
    struct rt_map groups_by_key;
    struct asset_group **groups;
    size_t group_count, group_capacity;
};

/* The same bytes might be read as meshes and as images, so the kind is part of the key. */
struct group_key {
    struct hash hash;
    const struct asset_kind *kind;
};

struct bundle_loader *bundle_loader_new(bool (*get_blob)(void *context, const struct blob_ref *ref,
                                                         struct rt_buffer *out, struct rt_error *err),
                                        void *context)
{
    struct bundle_loader *loader = rt_alloc(1, sizeof *loader);
    *loader = (struct bundle_loader){.get_blob = get_blob, .context = context};
    return loader;
}

void bundle_loader_use_pool(struct bundle_loader *loader, struct rt_pool *pool)
{
    loader->pool = pool;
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
            rt_map_remove(&loader->groups_by_key, &(struct group_key){group->ref.hash, group->kind},
                          sizeof(struct group_key));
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
        rt_map_release(&loader->groups_by_key);
        free(loader->groups);
        free(loader);
    }
}

/* A blob is read into the storage. */
static bool read_part(struct bundle_loader *loader, const struct part *part, struct rt_buffer *storage,
                      struct rt_bytes *out, struct rt_error *err)
{
    *out = part->bytes;
    if (out->data) {
        return true;
    }
    if (!loader->get_blob(loader->context, &part->blob, storage, err)) {
        return false;
    }
    *out = (struct rt_bytes){storage->data, storage->size};
    return out->size == part->blob.size ||
           rt_fail(err, RT_PROTOCOL, "a blob is not of the size that its manifest gives");
}

static struct hash part_hash(const struct part *part)
{
    return part->bytes.data ? hash_of(part->bytes.data, part->bytes.size) : part->blob.hash;
}

static struct asset_group *find_or_read_group(struct bundle_loader *loader, const struct part *part,
                                              struct rt_error *err)
{
    struct group_key key = {part_hash(part), part->section == SECTION_MESHES ? &MESH_ASSETS : &IMAGE_ASSETS};
    struct asset_group *group = rt_map_get(&loader->groups_by_key, &key, sizeof key);
    if (group) {
        return group;
    }
    group = rt_alloc(1, sizeof *group);
    *group = (struct asset_group){.ref.hash = key.hash, .kind = key.kind};
    struct rt_buffer storage = {0};
    struct rt_bytes bytes = {0};
    bool ok = read_part(loader, part, &storage, &bytes, err);
    while (ok && bytes.size) {
        void *asset = group->kind->decode(&bytes, loader->pool, err);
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
    rt_map_put(&loader->groups_by_key, &key, sizeof key, group);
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
    size_t count_max = are_meshes ? RT_OBJECTS_MAX : RT_TEXTURES_MAX;
    if ((are_meshes ? scene->mesh_count : scene->image_count) + group->count > count_max) {
        return rt_fail(err, RT_LIMIT, "over the limit of %zu", count_max);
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

static bool add_records(struct rt_scene *scene, enum rt_table table, uint32_t version, struct rt_bytes bytes,
                        struct rt_error *err)
{
    const struct rt_table_kind *kind = &RT_TABLES[table];
    struct rt_rows rows;
    return bundle_open_rows(&rows, version, kind->record, bytes, err) &&
           (rt_table_count(scene, table) + rows.count <= kind->count_max ||
            rt_fail(err, RT_LIMIT, "over the limit of %u", kind->count_max)) &&
           (!rows.count ||
            bundle_decode_rows(version, kind->record, &rows, rt_table_extend(scene, table, rows.count), err));
}

static bool load_part(struct bundle_loader *loader, const struct part *part, uint32_t version, struct rt_scene *scene,
                      struct rt_error *err)
{
    if (part->section == SECTION_UNKNOWN) {
        return true;
    }
    if (part->section == SECTION_MESHES || part->section == SECTION_IMAGES) {
        return load_assets(loader, part, scene, err) ||
               rt_wrap(err, "the scene's %s", part->section == SECTION_MESHES ? "meshes" : "images");
    }
    bool is_table = part->section < RT_TABLE_COUNT;
    struct rt_buffer storage = {0};
    struct rt_bytes bytes;
    bool ok = read_part(loader, part, &storage, &bytes, err) &&
              (is_table ? add_records(scene, part->section, version, bytes, err)
                        : bundle_decode_record(version, &RT_SETTINGS_RECORD, bytes, &scene->settings, err));
    rt_buffer_release(&storage);
    return ok || rt_wrap(err, "the scene's %s", is_table ? RT_TABLES[part->section].name : "settings");
}

static bool names_exist(const struct rt_scene *scene, struct rt_error *err)
{
    uint32_t count = scene->name_word_count;
    bool ok = !count || scene->name_words[count - 1] >> 24 == 0;
    for (uint32_t index = 0; index < scene->object_count; index++) {
        ok &= scene->objects[index].name <= count;
    }
    for (uint32_t index = 0; index < scene->material_count; index++) {
        ok &= scene->materials[index].name <= count;
    }
    return ok || rt_fail(err, RT_INVALID, "the scene lacks a name that it uses");
}

bool bundle_visit_names(struct bundle_loader *loader, const void *manifest, size_t size, rt_on_matte_name *on_name,
                        void *context, struct rt_error *err)
{
    struct manifest parsed;
    bool ok = manifest_unpack(&parsed, manifest, size, err);
    struct rt_scene scene = {0};
    uint32_t visited[RT_MATTE_KIND_COUNT] = {0};
    for (size_t index = 0; ok && index < parsed.part_count; index++) {
        const struct part *part = &parsed.parts[index];
        ok = part->section != RT_TABLE_NAMES || load_part(loader, part, parsed.version, &scene, err);
    }
    for (size_t index = 0; ok && index < parsed.part_count; index++) {
        const struct part *part = &parsed.parts[index];
        if (part->section == RT_TABLE_OBJECTS || part->section == RT_TABLE_MATERIALS) {
            ok = load_part(loader, part, parsed.version, &scene, err) && names_exist(&scene, err);
        }
        if (ok) {
            rt_matte_visit_names(&scene, visited, on_name, context);
            visited[RT_MATTE_OBJECT] += scene.object_count;
            visited[RT_MATTE_MATERIAL] += scene.material_count;
            scene.object_count = scene.material_count = 0;
        }
    }
    free(parsed.parts);
    rt_scene_release(&scene);
    return ok;
}

bool bundle_load(struct bundle_loader *loader, const void *manifest, size_t size, struct rt_scene *out,
                 struct rt_error *err)
{
    struct manifest parsed;
    bool ok = manifest_unpack(&parsed, manifest, size, err);
    struct rt_scene scene = {0};
    rt_record_set_defaults(&RT_SETTINGS_RECORD, &scene.settings);
    for (size_t index = 0; ok && index < parsed.part_count; index++) {
        ok = load_part(loader, &parsed.parts[index], parsed.version, &scene, err);
    }
    free(parsed.parts);
    if (!ok || !rt_scene_validate(&scene, err)) {
        rt_scene_release(&scene);
        return false;
    }
    *out = scene;
    return true;
}

bool bundle_load_table(struct bundle_loader *loader, const void *manifest, size_t size, enum rt_table table,
                       struct rt_scene *scene, struct rt_error *err)
{
    struct manifest parsed;
    bool ok = manifest_unpack(&parsed, manifest, size, err);
    for (size_t index = 0; ok && index < parsed.part_count; index++) {
        ok =
            parsed.parts[index].section != table || load_part(loader, &parsed.parts[index], parsed.version, scene, err);
    }
    free(parsed.parts);
    return ok && rt_table_validate(scene, table, err);
}

bool bundle_hash_table(const void *manifest, size_t size, enum rt_table table, struct hash *out, struct rt_error *err)
{
    struct manifest parsed;
    bool ok = manifest_unpack(&parsed, manifest, size, err);
    struct hasher *hasher = hasher_new();
    for (size_t index = 0; ok && index < parsed.part_count; index++) {
        if (parsed.parts[index].section == table) {
            struct hash hash = part_hash(&parsed.parts[index]);
            hasher_add(hasher, &hash, sizeof hash);
        }
    }
    *out = hasher_finish(hasher);
    hasher_free(hasher);
    free(parsed.parts);
    return ok;
}
