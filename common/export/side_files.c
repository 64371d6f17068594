#include "common/base/file.h"
#include "common/base/memory.h"
#include "common/codecs/encode.h"
#include "common/codecs/exr.h"
#include "common/export/parts.h"

#include <stdlib.h>

/* Takes the content. */
static bool write_side_file(struct exporter *exporter, const char *key, const char *stem, uint32_t index,
                            const char *extension, struct rt_buffer *content, struct rt_error *err)
{
    char *path = rt_format("%s/%s_%u%s", exporter->side_folder, stem, index + 1, extension);
    layout_text(&exporter->json, key, path + (rt_path_last_part(exporter->side_folder) - exporter->side_folder));
    bool ok = rt_make_folder(exporter->side_folder, 0777, err) &&
              rt_write_file(path, content->data, content->size, RT_WRITE_FAST, err);
    free(path);
    rt_buffer_release(content);
    return ok;
}

static void encode_ply(const struct rt_mesh *mesh, struct rt_buffer *out)
{
    rt_buffer_printf(out,
                     "ply\nformat binary_%s_endian 1.0\nelement vertex %u\n"
                     "property float x\nproperty float y\nproperty float z\n%s%s%s"
                     "element face %u\nproperty list uchar uint vertex_indices\nend_header\n",
                     __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? "little" : "big", mesh->vertex_count,
                     mesh->normals ? "property float nx\nproperty float ny\nproperty float nz\n" : "",
                     mesh->uvs[0] ? "property float u\nproperty float v\n" : "",
                     mesh->colors ? "property uchar red\nproperty uchar green\nproperty uchar blue\n" : "",
                     mesh->triangle_count);
    for (uint32_t index = 0; index < mesh->vertex_count; index++) {
        rt_buffer_append(out, &mesh->positions[index], sizeof *mesh->positions);
        if (mesh->normals) {
            rt_buffer_append(out, &mesh->normals[index], sizeof *mesh->normals);
        }
        if (mesh->uvs[0]) {
            rt_buffer_append(out, mesh->uvs[0][index], sizeof *mesh->uvs[0]);
        }
        if (mesh->colors) {
            rt_buffer_append(out, mesh->colors[index], 3);
        }
    }
    for (uint32_t index = 0; index < mesh->triangle_count; index++) {
        rt_buffer_append(out, "\3", 1);
        rt_buffer_append(out, mesh->triangles[index], sizeof *mesh->triangles);
    }
}

bool export_mesh_file(struct exporter *exporter, const char *key, uint32_t index, struct rt_error *err)
{
    struct rt_buffer content = {0};
    encode_ply(exporter->scene->meshes[index], &content);
    return write_side_file(exporter, key, "mesh", index, ".ply", &content, err);
}

static bool encode_exr(const struct rt_image *image, struct rt_buffer *out, struct rt_error *err)
{
    size_t count = (size_t)image->width * image->height;
    float *values = rt_alloc_bulk(3 * count, sizeof *values);
    for (size_t index = 0; index < 3 * count; index++) {
        values[index % 3 * count + index / 3] = ((const float *)image->texels)[index];
    }
    const struct rt_exr_plane planes[] = {{"B", values + 2 * count}, {"G", values + count}, {"R", values}};
    bool ok = rt_exr_encode(planes, RT_COUNT_OF(planes), image->width, image->height, out, err);
    free(values);
    return ok;
}

bool export_image_file(struct exporter *exporter, const char *key, uint32_t index, struct rt_error *err)
{
    const struct rt_image *image = exporter->scene->images[index];
    struct rt_buffer content = {0};
    if (image->format == RT_TEXELS_RGBA8) {
        rt_encode_picture(&(struct rt_picture){image->width, image->height, 4, image->texels}, RT_FORMAT_PNG, &content);
        return write_side_file(exporter, key, "image", index, ".png", &content, err);
    }
    return encode_exr(image, &content, err) && write_side_file(exporter, key, "image", index, ".exr", &content, err);
}
