#include "common/base/memory.h"
#include "common/import/model/files.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* assimp recurses down the tree. */
enum { NODE_DEPTH_MAX = 1000 };
/* Lower modes are points and lines, and higher ones strips and fans. */
enum { MODE_TRIANGLES = 4 };
enum { COMPONENT_BYTE = 5120, COMPONENT_FLOAT = 5126 };

static bool is_listed(const char *name, const char *const *list)
{
    while (*list && strcmp(*list, name) != 0) {
        list++;
    }
    return *list;
}

static bool check_extensions(struct model_reader *reader, struct rt_error *err)
{
    static const char *const supported[] = {"KHR_draco_mesh_compression",
                                            "KHR_lights_punctual",
                                            "KHR_materials_emissive_strength",
                                            "KHR_materials_ior",
                                            "KHR_materials_unlit",
                                            "KHR_materials_transmission",
                                            "KHR_materials_pbrSpecularGlossiness",
                                            "KHR_materials_volume",
                                            "KHR_texture_transform",
                                            NULL};
    static const char *const unreadable[] = {"KHR_mesh_quantization", "EXT_meshopt_compression",
                                             "KHR_meshopt_compression", NULL};
    const cJSON *item = NULL;
    cJSON_ArrayForEach(item, gltf_get(reader->gltf.root, "extensionsRequired")) {
        if (cJSON_IsString(item) && is_listed(item->valuestring, unreadable)) {
            return rt_fail(err, RT_INVALID, "extensionsRequired: %s is not supported; export without it",
                           item->valuestring);
        }
    }
    cJSON_ArrayForEach(item, gltf_get(reader->gltf.root, "extensionsUsed")) {
        if (cJSON_IsString(item) && !is_listed(item->valuestring, supported)) {
            model_warn(reader, "the extension %.100s is not supported, and is ignored", item->valuestring);
        }
    }
    return true;
}

static bool is_count(double value)
{
    return value >= 0 && value <= UINT32_MAX && value == floor(value);
}

static bool check_buffer_files(const struct model_reader *reader, struct rt_error *err)
{
    bool ok = true;
    for (size_t index = 0; ok && index < reader->gltf.buffers.count; index++) {
        const char *uri = gltf_text(reader->gltf.buffers.items[index], "uri");
        if (!*uri || strncmp(uri, "data:", 5) == 0) {
            continue;
        }
        double length = gltf_number(reader->gltf.buffers.items[index], "byteLength", 0);
        char *path = model_find_file(reader, uri, err);
        struct stat status;
        ok = path && (stat(path, &status) == 0 || rt_fail_errno(err, "%s", path));
        if (ok && (double)status.st_size < length) {
            ok = rt_fail(err, RT_INVALID, "%s is cut off: it has %lld bytes, not %.0f", path, (long long)status.st_size,
                         length);
        }
        ok = ok || rt_wrap(err, "buffers[%zu]", index);
        free(path);
    }
    return ok;
}

static bool fail_reference(const cJSON *owner, const char *key, struct rt_error *err)
{
    return cJSON_IsNumber(gltf_get(owner, key))
               ? rt_fail(err, RT_INVALID, "there is no %s %g", key, gltf_get(owner, key)->valuedouble)
               : rt_fail(err, RT_INVALID, "%s is missing, or is not a bare number", key);
}

static bool check_views(const struct gltf *gltf, struct rt_error *err)
{
    for (size_t index = 0; index < gltf->views.count; index++) {
        const cJSON *view = gltf->views.items[index], *buffer = gltf_at(&gltf->buffers, gltf_get(view, "buffer"));
        double offset = gltf_number(view, "byteOffset", 0), length = gltf_number(view, "byteLength", -1);
        if (!buffer) {
            return fail_reference(view, "buffer", err) || rt_wrap(err, "bufferViews[%zu]", index);
        }
        if (!is_count(offset) || !is_count(length) || offset + length > gltf_number(buffer, "byteLength", 0)) {
            return rt_fail(err, RT_INVALID, "bufferViews[%zu]: %.0f bytes from byte %.0f do not fit in its buffer",
                           index, length, offset);
        }
    }
    return true;
}

/* 0 for a type that glTF does not have. */
static double element_bytes(const cJSON *accessor, const char *type)
{
    static const char *const types[] = {"SCALAR", "VEC2", "VEC3", "VEC4", "MAT2", "MAT3", "MAT4"};
    static const int widths[] = {1, 2, 3, 4, 4, 9, 16}, component_bytes[] = {1, 1, 2, 2, 0, 4, 4};
    double component = gltf_number(accessor, "componentType", 0);
    for (size_t index = 0; index < RT_COUNT_OF(types); index++) {
        if (strcmp(type, types[index]) == 0 && component >= COMPONENT_BYTE && component <= COMPONENT_FLOAT) {
            return widths[index] * component_bytes[(int)component - COMPONENT_BYTE];
        }
    }
    return 0;
}

/* The user of a view is an accessor, or the indices or values of a sparse one. */
static bool check_span(const struct gltf *gltf, const cJSON *user, double count, double bytes, struct rt_error *err)
{
    const cJSON *view = gltf_at(&gltf->views, gltf_get(user, "bufferView"));
    if (!view) {
        return fail_reference(user, "bufferView", err);
    }
    double offset = gltf_number(user, "byteOffset", 0), stride = fmax(gltf_number(view, "byteStride", 0), bytes);
    if (!is_count(offset) || !is_count(count) ||
        offset + (count - 1) * stride + bytes > gltf_number(view, "byteLength", 0)) {
        return rt_fail(err, RT_INVALID, "%.0f elements from byte %.0f do not fit in its bufferView", count, offset);
    }
    return true;
}

static bool check_accessor(const struct gltf *gltf, const cJSON *accessor, struct rt_error *err)
{
    double count = gltf_number(accessor, "count", -1), bytes = element_bytes(accessor, gltf_text(accessor, "type"));
    if (count > RT_VERTICES_MAX) {
        return rt_fail(err, RT_LIMIT, "a count of %.0f is over the limit of %d", count, RT_VERTICES_MAX);
    }
    if (!is_count(count) || bytes == 0) {
        return rt_fail(err, RT_INVALID, "expected a count, a type and a componentType");
    }
    const cJSON *sparse = gltf_get(accessor, "sparse"), *indices = gltf_get(sparse, "indices");
    double sparse_count = gltf_number(sparse, "count", -1);
    return (!gltf_get(accessor, "bufferView") || check_span(gltf, accessor, count, bytes, err)) &&
           (!sparse || (check_span(gltf, indices, sparse_count, element_bytes(indices, "SCALAR"), err) &&
                        check_span(gltf, gltf_get(sparse, "values"), sparse_count, bytes, err)));
}

static bool check_primitive(struct model_reader *reader, const cJSON *primitive, struct rt_error *err)
{
    static const char *const vectors[] = {"POSITION", "NORMAL", NULL};
    const struct gltf *gltf = &reader->gltf;
    const cJSON *attribute = NULL, *attributes = gltf_get(primitive, "attributes");
    const cJSON *positions = gltf_at(&gltf->accessors, gltf_get(attributes, "POSITION"));
    if (!cJSON_IsObject(attributes)) {
        return rt_fail(err, RT_INVALID, "a primitive has no attributes");
    }
    cJSON_ArrayForEach(attribute, attributes) {
        const cJSON *accessor = gltf_at(&gltf->accessors, attribute);
        if (!accessor || !positions || gltf_number(accessor, "count", 0) != gltf_number(positions, "count", 0)) {
            return rt_fail(err, RT_INVALID, "%.40s: expected an accessor with one element for each POSITION",
                           attribute->string);
        }
        bool holds_floats = gltf_number(accessor, "componentType", 0) == COMPONENT_FLOAT;
        if (is_listed(attribute->string, vectors) &&
            (!holds_floats || strcmp(gltf_text(accessor, "type"), "VEC3") != 0)) {
            return rt_fail(err, RT_INVALID, "%s: expected an accessor of type VEC3 that holds floats",
                           attribute->string);
        }
        if (strncmp(attribute->string, "TEXCOORD", 8) == 0 && !holds_floats) {
            model_warn(reader, "texture coordinates stored as integers are not supported; textures will be misplaced");
        }
    }
    const cJSON *indices = gltf_get(primitive, "indices");
    if (indices && strcmp(gltf_text(gltf_at(&gltf->accessors, indices), "type"), "SCALAR") != 0) {
        return rt_fail(err, RT_INVALID, "indices: expected an accessor of type SCALAR");
    }
    if (gltf_get(primitive, "targets")) {
        model_warn(reader, "morph targets are not supported; meshes keep their base shape");
    }
    return true;
}

static double vertex_count_of(const struct gltf *gltf, const cJSON *primitive)
{
    return gltf_number(gltf_at(&gltf->accessors, gltf_get(gltf_get(primitive, "attributes"), "POSITION")), "count", 0);
}

static double triangle_count_of(const struct gltf *gltf, const cJSON *primitive)
{
    const cJSON *indices = gltf_at(&gltf->accessors, gltf_get(primitive, "indices"));
    double count = gltf_number(indices, "count", vertex_count_of(gltf, primitive));
    double mode = gltf_number(primitive, "mode", MODE_TRIANGLES);
    return mode < MODE_TRIANGLES ? 0 : mode == MODE_TRIANGLES ? floor(count / 3) : fmax(count - 2, 0);
}

bool gltf_check_face_count(const struct gltf *gltf, const char *assimp_name, unsigned face_count, struct rt_error *err)
{
    const cJSON *primitive = gltf_named_primitive(gltf, assimp_name);
    double lost_count = triangle_count_of(gltf, primitive) - face_count;
    return lost_count <= 0 || rt_fail(err, RT_INVALID, "%.0f triangles have an index past its %.0f vertices",
                                      lost_count, vertex_count_of(gltf, primitive));
}

static bool check_meshes(struct model_reader *reader, struct rt_error *err)
{
    const struct gltf *gltf = &reader->gltf;
    for (size_t index = 0; index < gltf->accessors.count; index++) {
        if (!check_accessor(gltf, gltf->accessors.items[index], err)) {
            return rt_wrap(err, "accessors[%zu]", index);
        }
    }
    size_t index = 0;
    double triangle_count = 0, vertex_count = 0;
    const cJSON *mesh = NULL, *primitive = NULL;
    cJSON_ArrayForEach(mesh, gltf_get(gltf->root, "meshes")) {
        cJSON_ArrayForEach(primitive, gltf_get(mesh, "primitives")) {
            if (!check_primitive(reader, primitive, err)) {
                return rt_wrap(err, "meshes[%zu]", index);
            }
            triangle_count += triangle_count_of(gltf, primitive);
            vertex_count += vertex_count_of(gltf, primitive);
        }
        index++;
    }
    if (triangle_count > RT_TRIANGLES_MAX) {
        return rt_fail(err, RT_LIMIT, "%.0f triangles are over the limit of %d", triangle_count, RT_TRIANGLES_MAX);
    }
    /* assimp gives each primitive its own copy of the vertices that it shares with others. */
    if (vertex_count > RT_VERTICES_MAX) {
        return rt_fail(err, RT_LIMIT, "%.0f vertices, counted for each primitive, are over the limit of %d",
                       vertex_count, RT_VERTICES_MAX);
    }
    return triangle_count > 0 || rt_fail(err, RT_INVALID, MODEL_NO_FACES);
}

/* assimp skips a list of the wrong length, and a null, which programs write for NaN. */
static bool check_transform(const cJSON *node, struct rt_error *err)
{
    static const struct {
        const char *key;
        int count;
    } lists[] = {{"translation", 3}, {"rotation", 4}, {"scale", 3}, {"matrix", 16}};
    for (size_t index = 0; index < RT_COUNT_OF(lists); index++) {
        const cJSON *list = gltf_get(node, lists[index].key);
        bool is_sound = cJSON_GetArraySize(list) == lists[index].count;
        for (int at = 0; is_sound && at < lists[index].count; at++) {
            is_sound = !isnan(gltf_element(node, lists[index].key, at, NAN));
        }
        if (list && !is_sound) {
            return rt_fail(err, RT_INVALID, "%s: expected %d finite numbers", lists[index].key, lists[index].count);
        }
    }
    return true;
}

/* Visits each node once, so neither a cycle nor a node with many parents can multiply the work. */
static bool check_subtrees(const struct gltf *gltf, const cJSON *indices, bool *seen, int depth, struct rt_error *err)
{
    const cJSON *index = NULL;
    cJSON_ArrayForEach(index, indices) {
        const cJSON *node = gltf_at(&gltf->nodes, index);
        if (!node) {
            return rt_fail(err, RT_INVALID, "there is no node %g", index->valuedouble);
        }
        if (seen[index->valueint]) {
            return rt_fail(err, RT_INVALID, "nodes[%d] has two parents, or is its own ancestor", index->valueint);
        }
        if (depth >= NODE_DEPTH_MAX) {
            return rt_fail(err, RT_LIMIT, "nodes[%d] is nested over the limit of %d deep", index->valueint,
                           NODE_DEPTH_MAX);
        }
        if (!check_transform(node, err)) {
            return rt_wrap(err, "nodes[%d]", index->valueint);
        }
        seen[index->valueint] = true;
        if (!check_subtrees(gltf, gltf_get(node, "children"), seen, depth + 1, err)) {
            return false;
        }
    }
    return true;
}

static bool check_tree(struct model_reader *reader, struct rt_error *err)
{
    const struct gltf *gltf = &reader->gltf;
    const cJSON *scenes = gltf_get(gltf->root, "scenes"), *chosen = gltf_get(gltf->root, "scene");
    int index = cJSON_IsNumber(chosen) ? chosen->valueint : 0;
    const cJSON *scene = cJSON_GetArrayItem(scenes, index);
    if (!scene) {
        return rt_fail(err, RT_INVALID, "there is no scenes[%d] to render", index);
    }
    if (cJSON_GetArraySize(scenes) > 1) {
        model_warn(reader, "of its %d scenes, only scenes[%d] is rendered", cJSON_GetArraySize(scenes), index);
    }
    bool *seen = rt_alloc(gltf->nodes.count, sizeof *seen);
    bool ok = check_subtrees(gltf, gltf_get(scene, "nodes"), seen, 0, err);
    free(seen);
    return ok;
}

bool gltf_check(struct model_reader *reader, struct rt_error *err)
{
    const cJSON *root = reader->gltf.root;
    const char *version = gltf_text(gltf_get(root, "asset"), "version");
    if (version[0] != '2') {
        return rt_fail(err, RT_INVALID, "asset.version: expected glTF 2, not \"%.20s\"", version);
    }
    if (cJSON_GetArraySize(gltf_get(root, "animations"))) {
        model_warn(reader, "animations are not supported; the model is rendered at rest");
    }
    if (cJSON_GetArraySize(gltf_get(root, "skins"))) {
        model_warn(reader, "skins are not supported; meshes keep their bind pose");
    }
    return check_extensions(reader, err) && check_buffer_files(reader, err) && check_views(&reader->gltf, err) &&
           check_meshes(reader, err) && check_tree(reader, err);
}
