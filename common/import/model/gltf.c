#include "common/import/model/gltf.h"

#include "common/base/memory.h"
#include "common/import/model/reader.h"
#include "common/import/text/json_text.h"
#include "common/import/text/text.h"

#include <ctype.h>
#include <endian.h>
#include <float.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { GLB_HEADER_BYTES = 12, GLB_CHUNK_HEADER_BYTES = 8, GLB_JSON_START = GLB_HEADER_BYTES + GLB_CHUNK_HEADER_BYTES };

const cJSON *gltf_get(const cJSON *object, const char *key)
{
    return cJSON_IsObject(object) ? cJSON_GetObjectItemCaseSensitive(object, key) : NULL;
}

const cJSON *gltf_extension(const cJSON *object, const char *name)
{
    return gltf_get(gltf_get(object, "extensions"), name);
}

const cJSON *gltf_at(const struct gltf_list *list, const cJSON *index)
{
    bool known = cJSON_IsNumber(index) && index->valuedouble >= 0 && index->valuedouble < (double)list->count;
    return known ? list->items[(size_t)index->valuedouble] : NULL;
}

/* SIZE_MAX if the name lacks the mark. */
static size_t number_after(const char *name, char mark)
{
    const char *at = strchr(name, mark);
    return at ? strtoull(at + 1, NULL, 10) : SIZE_MAX;
}

const cJSON *gltf_named(const struct gltf_list *list, const char *assimp_name)
{
    size_t index = number_after(assimp_name, '[');
    return index < list->count ? list->items[index] : NULL;
}

const cJSON *gltf_named_primitive(const struct gltf *gltf, const char *assimp_name)
{
    /* One of several is called as in meshes[3]-1. */
    size_t mesh = number_after(assimp_name, '['), index = strchr(assimp_name, '-') ? number_after(assimp_name, '-') : 0;
    return mesh < gltf->meshes.count && index < gltf->primitives[mesh].count ? gltf->primitives[mesh].items[index]
                                                                             : NULL;
}

static double number_or(const cJSON *item, double fallback)
{
    return cJSON_IsNumber(item) && fabs(item->valuedouble) <= FLT_MAX ? item->valuedouble : fallback;
}

double gltf_number(const cJSON *object, const char *key, double fallback)
{
    return number_or(gltf_get(object, key), fallback);
}

double gltf_element(const cJSON *object, const char *key, int index, double fallback)
{
    return number_or(cJSON_GetArrayItem(gltf_get(object, key), index), fallback);
}

struct rt_vec3 gltf_color(const cJSON *object, const char *key, float fallback)
{
    return rt_vec3(fmaxf((float)gltf_element(object, key, 0, fallback), 0),
                   fmaxf((float)gltf_element(object, key, 1, fallback), 0),
                   fmaxf((float)gltf_element(object, key, 2, fallback), 0));
}

const char *gltf_text(const cJSON *object, const char *key)
{
    const char *text = cJSON_GetStringValue(gltf_get(object, key));
    return text ? text : "";
}

static struct gltf_list list_of(const cJSON *array)
{
    struct gltf_list list = {rt_alloc((size_t)cJSON_GetArraySize(array), sizeof *list.items), 0};
    const cJSON *item = NULL;
    cJSON_ArrayForEach(item, array) {
        list.items[list.count++] = item;
    }
    return list;
}

static void index_lists(struct gltf *gltf)
{
    gltf->nodes = list_of(gltf_get(gltf->root, "nodes"));
    gltf->meshes = list_of(gltf_get(gltf->root, "meshes"));
    gltf->materials = list_of(gltf_get(gltf->root, "materials"));
    gltf->cameras = list_of(gltf_get(gltf->root, "cameras"));
    gltf->lights = list_of(gltf_get(gltf_extension(gltf->root, "KHR_lights_punctual"), "lights"));
    gltf->textures = list_of(gltf_get(gltf->root, "textures"));
    gltf->samplers = list_of(gltf_get(gltf->root, "samplers"));
    gltf->accessors = list_of(gltf_get(gltf->root, "accessors"));
    gltf->views = list_of(gltf_get(gltf->root, "bufferViews"));
    gltf->buffers = list_of(gltf_get(gltf->root, "buffers"));
    gltf->primitives = rt_alloc(gltf->meshes.count, sizeof *gltf->primitives);
    for (size_t index = 0; index < gltf->meshes.count; index++) {
        gltf->primitives[index] = list_of(gltf_get(gltf->meshes.items[index], "primitives"));
    }
}

void gltf_release(struct gltf *gltf)
{
    for (size_t index = 0; index < gltf->meshes.count; index++) {
        free(gltf->primitives[index].items);
    }
    free(gltf->primitives);
    struct gltf_list *lists[] = {&gltf->nodes,    &gltf->meshes,   &gltf->materials, &gltf->cameras, &gltf->lights,
                                 &gltf->textures, &gltf->samplers, &gltf->accessors, &gltf->views,   &gltf->buffers};
    for (size_t index = 0; index < RT_COUNT_OF(lists); index++) {
        free(lists[index]->items);
    }
    cJSON_Delete(gltf->root);
    *gltf = (struct gltf){0};
}

static void drop(cJSON *object, const char *key)
{
    while (gltf_get(object, key)) {
        cJSON_DeleteItemFromObjectCaseSensitive(object, key);
    }
}

static void name_by_index(const cJSON *root, const char *key)
{
    size_t index = 0;
    cJSON *item = NULL;
    cJSON_ArrayForEach(item, gltf_get(root, key)) {
        char name[48];
        snprintf(name, sizeof name, "%s[%zu]", key, index++);
        drop(item, "name");
        cJSON_AddStringToObject(item, "name", name);
    }
}

static void decode_uris(const cJSON *array)
{
    const cJSON *item = NULL;
    cJSON_ArrayForEach(item, array) {
        char *to = cJSON_GetStringValue(gltf_get(item, "uri"));
        if (!to || strncmp(to, "data:", 5) == 0) {
            continue;
        }
        for (const unsigned char *from = (unsigned char *)to; *from; to++) {
            bool escaped = from[0] == '%' && isxdigit(from[1]) && isxdigit(from[2]);
            *to = (char)(escaped ? strtol((char[]){(char)from[1], (char)from[2], 0}, NULL, 16) : from[0]);
            from += escaped ? 3 : 1;
        }
        *to = 0;
    }
}

/* The order of JSON's keys means nothing, but assimp refuses TEXCOORD_1 before TEXCOORD_0. Only those we use are kept.
 */
static void order_attributes(cJSON *primitive)
{
    static const char *const used[] = {"POSITION",   "NORMAL",     "COLOR_0",    "TEXCOORD_0",
                                       "TEXCOORD_1", "TEXCOORD_2", "TEXCOORD_3", "TEXCOORD_4",
                                       "TEXCOORD_5", "TEXCOORD_6", "TEXCOORD_7"};
    cJSON *owners[] = {
        primitive, cJSON_GetObjectItemCaseSensitive(gltf_get(primitive, "extensions"), "KHR_draco_mesh_compression")};
    for (size_t owner = 0; owner < RT_COUNT_OF(owners) && cJSON_IsObject(owners[owner]); owner++) {
        cJSON *ordered = cJSON_CreateObject();
        for (size_t index = 0; index < RT_COUNT_OF(used); index++) {
            const cJSON *attribute = gltf_get(gltf_get(owners[owner], "attributes"), used[index]);
            cJSON_AddItemToObject(ordered, used[index], cJSON_Duplicate(attribute, false));
        }
        drop(owners[owner], "attributes");
        cJSON_AddItemToObject(owners[owner], "attributes", ordered);
    }
}

/* The document as assimp should see it: what we read ourselves or do not render is left out. */
static char *print_for_assimp(const cJSON *root)
{
    cJSON *copy = cJSON_Duplicate(root, true), *item = NULL, *primitive = NULL;
    name_by_index(copy, "nodes");
    name_by_index(copy, "meshes");
    name_by_index(copy, "materials");
    drop(copy, "animations");
    drop(copy, "skins");
    cJSON_ArrayForEach(item, gltf_get(copy, "nodes")) {
        drop(item, "camera");
        drop(item, "skin");
        drop(item, "extensions");
    }
    cJSON_ArrayForEach(item, gltf_get(copy, "meshes")) {
        cJSON_ArrayForEach(primitive, gltf_get(item, "primitives")) {
            drop(primitive, "targets");
            order_attributes(primitive);
        }
    }
    char *text = cJSON_PrintUnformatted(copy);
    cJSON_Delete(copy);
    if (!text) {
        rt_out_of_memory(0);
    }
    return text;
}

static uint32_t word_at(const struct rt_buffer *content, size_t offset)
{
    uint32_t word = 0;
    memcpy(&word, content->data + offset, sizeof word);
    return le32toh(word);
}

/* Leaves the JSON in text and says where the binary chunk, with its header, lies in the content. */
static bool split_glb(const struct rt_buffer *content, struct rt_buffer *text, size_t *binary_start, size_t *binary_end,
                      struct rt_error *err)
{
    if (content->size < GLB_JSON_START || word_at(content, 8) > content->size) {
        return rt_fail(err, RT_INVALID, "the file is cut off: it has %zu bytes, fewer than its header says",
                       content->size);
    }
    if (word_at(content, 4) != 2) {
        return rt_fail(err, RT_INVALID, "glTF version %u is not supported; export as glTF 2", word_at(content, 4));
    }
    size_t json_bytes = word_at(content, GLB_HEADER_BYTES), end = word_at(content, 8);
    if (GLB_JSON_START + json_bytes > end || memcmp(content->data + GLB_HEADER_BYTES + 4, "JSON", 4) != 0) {
        return rt_fail(err, RT_INVALID, "byte %d: expected a JSON chunk that fits in the file", GLB_HEADER_BYTES);
    }
    const char *json = (const char *)content->data + GLB_JSON_START;
    rt_buffer_append(text, json, strnlen(json, json_bytes));
    size_t start = (GLB_JSON_START + json_bytes + 3) / 4 * 4;
    if (start + GLB_CHUNK_HEADER_BYTES <= end && memcmp(content->data + start + 4, "BIN", 4) == 0) {
        *binary_start = start;
        *binary_end = start + GLB_CHUNK_HEADER_BYTES + word_at(content, start);
    }
    return *binary_end <= end || rt_fail(err, RT_INVALID, "byte %zu: the binary chunk runs past the file's end", start);
}

static bool pack_glb(struct rt_buffer *content, const char *json, size_t binary_start, size_t binary_end,
                     struct rt_error *err)
{
    size_t length = strlen(json), padded = (length + 3) / 4 * 4;
    size_t total = GLB_JSON_START + padded + binary_end - binary_start;
    if (total > MODEL_FILE_BYTES_MAX) {
        return rt_fail(err, RT_LIMIT, "the model is over the limit of %zu bytes", MODEL_FILE_BYTES_MAX);
    }
    uint32_t words[] = {htole32(2), htole32((uint32_t)total), htole32((uint32_t)padded)};
    struct rt_buffer packed = {0};
    rt_buffer_append(&packed, "glTF", 4);
    rt_buffer_append(&packed, words, sizeof words);
    rt_buffer_append(&packed, "JSON", 4);
    rt_buffer_append(&packed, json, length);
    rt_buffer_append(&packed, "   ", padded - length);
    rt_buffer_append(&packed, content->data + binary_start, binary_end - binary_start);
    rt_buffer_release(content);
    *content = packed;
    return true;
}

static cJSON *parse(const struct rt_buffer *content, struct rt_error *err)
{
    const char *text = rt_skip_bom(content->data ? (const char *)content->data : "");
    cJSON *root = cJSON_ParseWithOpts(text, NULL, true);
    if (rt_is_utf16(text)) {
        rt_fail(err, RT_INVALID, RT_IS_UTF16);
    } else if (!root) {
        json_explain_fault(text, err);
    }
    return root;
}

bool gltf_open(struct model_reader *reader, struct rt_buffer *content, struct rt_error *err)
{
    struct gltf *gltf = &reader->gltf;
    struct rt_buffer chunk = {0};
    size_t binary_start = 0, binary_end = 0;
    bool is_binary = content->size >= 4 && memcmp(content->data, "glTF", 4) == 0;
    if (!is_binary || split_glb(content, &chunk, &binary_start, &binary_end, err)) {
        gltf->root = parse(is_binary ? &chunk : content, err);
    }
    rt_buffer_release(&chunk);
    if (!gltf->root) {
        return false;
    }
    gltf->has_binary_chunk = binary_end > 0;
    index_lists(gltf);
    decode_uris(gltf_get(gltf->root, "buffers"));
    decode_uris(gltf_get(gltf->root, "images"));
    if (!gltf_check(reader, err)) {
        return false;
    }
    /* A file need not say which scene is the main one, and assimp then reads none. */
    if (!gltf_get(gltf->root, "scene")) {
        cJSON_AddNumberToObject(gltf->root, "scene", 0);
    }
    char *json = print_for_assimp(gltf->root);
    bool ok = !gltf->has_binary_chunk || pack_glb(content, json, binary_start, binary_end, err);
    if (!gltf->has_binary_chunk) {
        rt_buffer_truncate(content, 0);
        rt_buffer_append(content, json, strlen(json));
    }
    cJSON_free(json);
    return ok;
}
