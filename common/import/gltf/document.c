/* The container, the top-level lists and the extensions that a file declares. */
#include "common/import/gltf/document.h"

#include "common/base/memory.h"
#include "common/import/gltf/accessor.h"
#include "common/import/model/model.h"
#include "common/import/text/json_text.h"
#include "common/import/text/text.h"

#include <stdlib.h>
#include <string.h>

enum { GLB_HEADER_BYTES = 12, CHUNK_HEADER_BYTES = 8, GLB_JSON_START = GLB_HEADER_BYTES + CHUNK_HEADER_BYTES };

static const char *const READ_EXTENSIONS[] = {
    "EXT_mesh_gpu_instancing",
    "EXT_meshopt_compression",
    "EXT_texture_webp",
    "KHR_animation_pointer",
    "KHR_draco_mesh_compression",
    "KHR_lights_punctual",
    "KHR_materials_anisotropy",
    "KHR_materials_clearcoat",
    "KHR_materials_diffuse_transmission",
    "KHR_materials_dispersion",
    "KHR_materials_emissive_strength",
    "KHR_materials_ior",
    "KHR_materials_iridescence",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_sheen",
    "KHR_materials_specular",
    "KHR_materials_transmission",
    "KHR_materials_unlit",
    "KHR_materials_variants",
    "KHR_materials_volume",
    "KHR_mesh_quantization",
    "KHR_meshopt_compression",
    "KHR_node_visibility",
    "KHR_texture_transform",
};

/* How the names start of those that leave the picture as it is: metadata, sound, physics and interaction, and second
 * forms of a texture or mesh that the file also holds plainly unless it requires them. */
static const char *const HARMLESS_EXTENSIONS[] = {
    "AGI_",
    "EXT_instance_features",
    "EXT_mesh_features",
    "EXT_mesh_manifold",
    "EXT_structural_metadata",
    "EXT_texture_astc",
    "EXT_texture_avif",
    "KHR_audio",
    "KHR_collision_shapes",
    "KHR_implicit_shapes",
    "KHR_interactivity",
    "KHR_node_hoverability",
    "KHR_node_selectability",
    "KHR_physics_",
    "KHR_texture_basisu",
    "KHR_xmp",
    "MSFT_audio",
    "MSFT_lod",
    "MSFT_packing_",
    "MSFT_texture_dds",
    "OMI_",
};

void *gltf_keep(struct gltf *gltf, void *block)
{
    gltf->blocks = rt_grow(gltf->blocks, &gltf->block_capacity, gltf->block_count + 1, sizeof *gltf->blocks);
    return gltf->blocks[gltf->block_count++] = block;
}

static size_t word_at(const char *bytes, size_t offset)
{
    uint32_t word;
    memcpy(&word, bytes + offset, sizeof word);
    return word;
}

/* The JSON chunk, with a 0 byte after it; or NULL. */
static const char *split_glb(struct gltf *gltf)
{
    char *bytes = gltf->source->text;
    size_t size = gltf->source->size;
    if (size < GLB_JSON_START || word_at(bytes, 8) > size) {
        gltf_fail(gltf, NULL, "the file is cut off: it has %zu bytes, fewer than its header says", size);
        return NULL;
    }
    size_t end = word_at(bytes, 8), json_end = GLB_JSON_START + word_at(bytes, GLB_HEADER_BYTES);
    size_t chunk = (json_end + 3) / 4 * 4, start = chunk + CHUNK_HEADER_BYTES;
    if (word_at(bytes, 4) != 2) {
        gltf_fail(gltf, NULL, "glTF version %zu is not supported; export as glTF 2", word_at(bytes, 4));
    } else if (json_end > end || memcmp(bytes + GLB_HEADER_BYTES + 4, "JSON", 4) != 0) {
        gltf_fail(gltf, NULL, "byte %d: expected a JSON chunk that fits in the file", GLB_HEADER_BYTES);
    } else if (start <= end && memcmp(bytes + chunk + 4, "BIN", 4) == 0) {
        gltf->binary_chunk = (struct rt_bytes){(const uint8_t *)bytes + start, word_at(bytes, chunk)};
        if (start + gltf->binary_chunk.size > end) {
            gltf_fail(gltf, NULL, "byte %zu: the binary chunk runs past the file's end", chunk);
        }
    }
    if (gltf->has_failed) {
        return NULL;
    }
    bytes[json_end] = 0;
    return bytes + GLB_JSON_START;
}

static bool parse(struct gltf *gltf, const char *text)
{
    if (rt_is_utf16(text)) {
        return gltf_fail(gltf, NULL, RT_IS_UTF16);
    }
    text = rt_skip_bom(text);
    gltf->root = cJSON_ParseWithOpts(text, NULL, true);
    if (!gltf->root) {
        json_explain_fault(text, gltf->err);
        return gltf_blame(gltf, NULL);
    }
    return true;
}

static bool check_key_counts(struct gltf *gltf, const cJSON *owner)
{
    size_t key_count = 0;
    for (const cJSON *child = owner->child; child; child = child->next) {
        if (child->string && ++key_count > GLTF_KEYS_MAX) {
            rt_fail(gltf->err, RT_LIMIT, "its keys are over the limit of %d", GLTF_KEYS_MAX);
            return gltf_blame(gltf, owner);
        }
        bool is_unread = child->string && strcmp(child->string, "extras") == 0;
        if (child->child && !is_unread && !check_key_counts(gltf, child)) {
            return false;
        }
    }
    return true;
}

static bool check_version(struct gltf *gltf)
{
    const cJSON *asset = gltf_need(gltf, gltf->root, "asset"), *version = gltf_need(gltf, asset, "version");
    const char *text = gltf_text(gltf, asset, "version"), *least = gltf_text(gltf, asset, "minVersion");
    if (text[0] != '2' || (text[1] && text[1] != '.')) {
        gltf_fail(gltf, version, "expected glTF 2, not \"%.20s\"", text);
    } else if (*least && strtod(least, NULL) > 2) {
        gltf_fail(gltf, asset, "needs a reader of glTF %.20s; export as glTF 2.0", least);
    }
    return !gltf->has_failed;
}

static bool is_read(const char *name)
{
    for (size_t index = 0; index < RT_COUNT_OF(READ_EXTENSIONS); index++) {
        if (strcmp(name, READ_EXTENSIONS[index]) == 0) {
            return true;
        }
    }
    return false;
}

static bool is_harmless(const char *name)
{
    for (size_t index = 0; index < RT_COUNT_OF(HARMLESS_EXTENSIONS); index++) {
        if (strncmp(name, HARMLESS_EXTENSIONS[index], strlen(HARMLESS_EXTENSIONS[index])) == 0) {
            return true;
        }
    }
    return false;
}

static bool check_extensions(struct gltf *gltf)
{
    const cJSON *required = gltf_array(gltf, gltf->root, "extensionsRequired"), *item = NULL;
    const cJSON *used = gltf_array(gltf, gltf->root, "extensionsUsed");
    cJSON_ArrayForEach(item, required) {
        if (cJSON_IsString(item) && !is_read(item->valuestring)) {
            return gltf_fail(gltf, required, "%.100s is not supported; export without it", item->valuestring);
        }
    }
    cJSON_ArrayForEach(item, used) {
        if (cJSON_IsString(item) && !is_read(item->valuestring) && !is_harmless(item->valuestring)) {
            rt_model_warn(gltf->source, "the extension %.100s is not supported, and is ignored", item->valuestring);
        }
    }
    return !gltf->has_failed;
}

struct gltf_list gltf_list_of(struct gltf *gltf, const cJSON *owner, const char *key, const char *item_name)
{
    const cJSON *array = gltf_array(gltf, owner, key), *item = NULL;
    struct gltf_list list = {item_name, gltf_keep(gltf, rt_alloc(cJSON_GetArraySize(array), sizeof *list.items)), 0};
    cJSON_ArrayForEach(item, array) {
        list.items[list.count++] = item;
        if (!cJSON_IsObject(item)) {
            gltf_fail(gltf, item, "expected an object");
        }
    }
    return list;
}

static bool index_lists(struct gltf *gltf)
{
    const cJSON *root = gltf->root;
    gltf->accessors = gltf_list_of(gltf, root, "accessors", "accessor");
    gltf->animations = gltf_list_of(gltf, root, "animations", "animation");
    gltf->buffers = gltf_list_of(gltf, root, "buffers", "buffer");
    gltf->views = gltf_list_of(gltf, root, "bufferViews", "bufferView");
    gltf->cameras = gltf_list_of(gltf, root, "cameras", "camera");
    gltf->images = gltf_list_of(gltf, root, "images", "image");
    gltf->lights = gltf_list_of(gltf, gltf_extension(gltf, root, "KHR_lights_punctual"), "lights", "light");
    gltf->materials = gltf_list_of(gltf, root, "materials", "material");
    gltf->meshes = gltf_list_of(gltf, root, "meshes", "mesh");
    gltf->nodes = gltf_list_of(gltf, root, "nodes", "node");
    gltf->samplers = gltf_list_of(gltf, root, "samplers", "sampler");
    gltf->scenes = gltf_list_of(gltf, root, "scenes", "scene");
    gltf->skins = gltf_list_of(gltf, root, "skins", "skin");
    gltf->textures = gltf_list_of(gltf, root, "textures", "texture");
    gltf->variants = gltf_list_of(gltf, gltf_extension(gltf, root, "KHR_materials_variants"), "variants", "variant");
    gltf->buffer_bytes = gltf_keep(gltf, rt_alloc(gltf->buffers.count, sizeof *gltf->buffer_bytes));
    gltf->view_bytes = gltf_keep(gltf, rt_alloc(gltf->views.count, sizeof *gltf->view_bytes));
    gltf->open_accessors = gltf_keep(gltf, rt_alloc(gltf->accessors.count, sizeof *gltf->open_accessors));
    return !gltf->has_failed;
}

bool gltf_open(struct gltf *gltf, const struct rt_source *source, struct rt_error *err)
{
    *gltf = (struct gltf){
        .source = source, .err = err, .allowed_bytes = GLTF_FREE_BYTES + (uint64_t)GLTF_GROWTH_MAX * source->size};
    const char *text = source->size ? source->text : "";
    text = strncmp(text, "glTF", 4) == 0 ? split_glb(gltf) : text;
    return text && parse(gltf, text) && check_key_counts(gltf, gltf->root) && check_version(gltf) &&
           check_extensions(gltf) && index_lists(gltf);
}

void gltf_release(struct gltf *gltf)
{
    for (size_t index = 0; index < gltf->block_count; index++) {
        free(gltf->blocks[index]);
    }
    free((void *)gltf->blocks);
    rt_map_release(&gltf->buffer_files);
    cJSON_Delete(gltf->root);
    *gltf = (struct gltf){0};
}
