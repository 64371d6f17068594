/* Tangents, linear colours and further texture coordinates: as lists in a Mesh, or in a mesh file. */
#include "common/import/course/course.h"

#include "common/base/file.h"
#include "common/scene/stored_assets.h"

#include <stdlib.h>
#include <string.h>

#define MESH_FILE_BYTES_MAX ((size_t)16 << 30)

static const char *const UV_LISTS[RT_UV_SETS_MAX] = {"TexCoordData",  "TexCoordData1", "TexCoordData2",
                                                     "TexCoordData3", "TexCoordData4", "TexCoordData5",
                                                     "TexCoordData6", "TexCoordData7"};

bool vertex_extras_are_given(const struct element *owner)
{
    bool is_given = element_find(owner, "TangentData") || element_find(owner, "TintData");
    for (size_t set = 1; set < RT_UV_SETS_MAX; set++) {
        is_given = is_given || element_find(owner, UV_LISTS[set]);
    }
    return is_given;
}

static void *read_list(struct reading *reading, const struct element *element, size_t width, uint32_t vertex_count)
{
    size_t count;
    float *values = vertices_read_list(reading, element, width, &count);
    if (values && count != vertex_count) {
        reading_fail(reading, element, "has values for %zu vertices, but VertexData has %u", count, vertex_count);
        free(values);
        return NULL;
    }
    return values;
}

void vertex_extras_read(struct reading *reading, const struct element *owner, struct rt_mesh *mesh)
{
    mesh->tangents = read_list(reading, element_find(owner, "TangentData"), 4, mesh->vertex_count);
    mesh->tints = read_list(reading, element_find(owner, "TintData"), 4, mesh->vertex_count);
    for (size_t set = 0; set < RT_UV_SETS_MAX; set++) {
        mesh->uvs[set] = read_list(reading, element_find(owner, UV_LISTS[set]), 2, mesh->vertex_count);
    }
}

static struct rt_mesh *decode(const uint8_t *data, size_t size, struct rt_error *err)
{
    size_t magic_bytes = sizeof MESH_FILE_MAGIC - 1;
    if (size < magic_bytes || memcmp(data, MESH_FILE_MAGIC, magic_bytes) != 0) {
        rt_fail(err, RT_INVALID, "is not a mesh file, which starts with \"rtmesh1\"");
        return NULL;
    }
    struct rt_bytes bytes = {data + magic_bytes, size - magic_bytes};
    struct rt_mesh *mesh = rt_mesh_take(&bytes, err);
    if (mesh && bytes.size) {
        rt_fail(err, RT_INVALID, "has %zu bytes after its last triangle", bytes.size);
        rt_mesh_drop(mesh);
        return NULL;
    }
    return mesh;
}

struct rt_mesh *mesh_file_load(const char *path, struct rt_error *err)
{
    struct rt_buffer file = {0};
    struct rt_mesh *mesh = NULL;
    if (rt_read_file(&file, path, MESH_FILE_BYTES_MAX, err) && !(mesh = decode(file.data, file.size, err))) {
        rt_wrap(err, "%s", path);
    }
    rt_buffer_release(&file);
    return mesh;
}
