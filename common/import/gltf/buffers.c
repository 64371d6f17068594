#include "common/import/gltf/buffers.h"

#include "common/base/file.h"
#include "common/base/memory.h"
#include "common/base/module.h"
#include "common/import/gltf/modules/base64.h"
#include "common/import/limits.h"
#include "common/import/model/model.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static const struct rt_bytes NO_BYTES = {0};

bool gltf_is_data_uri(const char *uri)
{
    return strncasecmp(uri, "data:", 5) == 0;
}

static struct rt_bytes unescaped(struct gltf *gltf, const char *text)
{
    uint8_t *bytes = gltf_keep(gltf, rt_alloc(strlen(text) + 1, 1)), *to = bytes;
    for (const unsigned char *from = (const unsigned char *)text; *from; to++) {
        bool is_escape = from[0] == '%' && isxdigit(from[1]) && isxdigit(from[2]);
        *to = is_escape ? (uint8_t)strtol((char[]){(char)from[1], (char)from[2], 0}, NULL, 16) : from[0];
        from += is_escape ? 3 : 1;
    }
    return (struct rt_bytes){bytes, (size_t)(to - bytes)};
}

const char *gltf_uri_file_name(struct gltf *gltf, const char *uri)
{
    return (const char *)unescaped(gltf, strncasecmp(uri, "file://", 7) == 0 ? uri + 7 : uri).data;
}

struct rt_bytes gltf_data_uri_bytes(struct gltf *gltf, const cJSON *uri)
{
    const char *text = uri->valuestring, *comma = strchr(text, ',');
    if (!comma) {
        gltf_fail(gltf, uri, "a data URI needs a comma before its data");
        return NO_BYTES;
    }
    if (comma - text < 7 || strncasecmp(comma - 7, ";base64", 7) != 0) {
        return unescaped(gltf, comma + 1);
    }
    const struct base64_module *base64 = rt_module_load("base64", gltf->err);
    if (!base64) {
        gltf_blame(gltf, uri);
        return NO_BYTES;
    }
    const char *coded = strchr(comma, '%') ? (const char *)unescaped(gltf, comma + 1).data : comma + 1;
    size_t length = strlen(coded), size = 0;
    uint8_t *bytes = gltf_keep(gltf, rt_alloc_bulk(length / 4 * 3 + 3, 1));
    if (!base64->decode(coded, length, bytes, &size)) {
        gltf_fail(gltf, uri, "its data is not valid base64, or is cut off");
        return NO_BYTES;
    }
    return (struct rt_bytes){bytes, size};
}

/* A file that many buffers name is read, and counted towards the model's size, once. */
static struct rt_bytes file_bytes(struct gltf *gltf, uint32_t index, const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0) {
        rt_fail_errno(gltf->err, "%s", path);
        return NO_BYTES;
    }
    uint64_t key[] = {status.st_dev, status.st_ino};
    uint32_t *first = rt_map_entry(&gltf->buffer_files, key, sizeof key);
    if (*first != RT_NONE) {
        return gltf->buffer_bytes[*first];
    }
    struct rt_buffer content = {0};
    bool ok = rt_read_file(&content, path, RT_MODEL_FILE_BYTES_MAX, gltf->err);
    rt_buffer_extend(&content, 0);
    gltf_keep(gltf, content.data);
    gltf->allowed_bytes += (uint64_t)GLTF_GROWTH_MAX * content.size;
    *first = index;
    return ok ? (struct rt_bytes){content.data, content.size} : NO_BYTES;
}

static struct rt_bytes read_buffer(struct gltf *gltf, uint32_t index)
{
    const cJSON *buffer = gltf->buffers.items[index];
    const char *uri = gltf_text(gltf, buffer, "uri"), *name = "its data";
    size_t length = gltf_whole(gltf, gltf_need(gltf, buffer, "byteLength"));
    struct rt_bytes bytes = index == 0 ? gltf->binary_chunk : NO_BYTES;
    if (gltf->has_failed) {
        return NO_BYTES;
    }
    if (gltf_is_data_uri(uri)) {
        bytes = gltf_data_uri_bytes(gltf, gltf_get(buffer, "uri"));
    } else if (*uri) {
        name = gltf_uri_file_name(gltf, uri);
        char *path = rt_model_find_file(gltf->source, name, NULL, gltf->err);
        bytes = path ? file_bytes(gltf, index, path) : NO_BYTES;
        free(path);
    } else if (!bytes.data) {
        gltf_fail(gltf, buffer, "has no uri, and is not the binary chunk of a .glb");
    }
    if (!bytes.data) {
        gltf_blame(gltf, buffer);
    } else if (bytes.size < length) {
        gltf_fail(gltf, buffer, "%.200s is cut off: it has %zu bytes, not %zu", name, bytes.size, length);
    }
    return gltf->has_failed ? NO_BYTES : bytes;
}

struct rt_bytes gltf_buffer_range(struct gltf *gltf, const cJSON *owner)
{
    size_t offset = gltf_whole(gltf, gltf_get(owner, "byteOffset"));
    size_t length = gltf_whole(gltf, gltf_need(gltf, owner, "byteLength"));
    uint32_t index = gltf_index(gltf, gltf_need(gltf, owner, "buffer"), &gltf->buffers);
    if (index == RT_NONE) {
        return NO_BYTES;
    }
    struct rt_bytes *buffer = &gltf->buffer_bytes[index];
    *buffer = buffer->data ? *buffer : read_buffer(gltf, index);
    if (offset + length > buffer->size) {
        gltf_fail(gltf, owner, "%zu bytes from byte %zu do not fit in its buffer", length, offset);
    }
    return gltf->has_failed ? NO_BYTES : (struct rt_bytes){buffer->data + offset, length};
}

struct rt_bytes gltf_view_bytes(struct gltf *gltf, const cJSON *link)
{
    uint32_t index = gltf_index(gltf, link, &gltf->views);
    if (index == RT_NONE) {
        return NO_BYTES;
    }
    if (!gltf->view_bytes[index].data) {
        const cJSON *view = gltf->views.items[index], *packed = gltf_extension(gltf, view, "KHR_meshopt_compression");
        packed = packed ? packed : gltf_extension(gltf, view, "EXT_meshopt_compression");
        gltf->view_bytes[index] = packed ? gltf_meshopt_unpack(gltf, packed) : gltf_buffer_range(gltf, view);
    }
    return gltf->view_bytes[index];
}
