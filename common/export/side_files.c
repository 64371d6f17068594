#include "common/base/file.h"
#include "common/base/memory.h"
#include "common/codecs/encode.h"
#include "common/codecs/exr.h"
#include "common/export/parts.h"
#include "common/scene/records.h"

#include <stdio.h>
#include <stdlib.h>

enum { NAME_BYTES = 48 };

bool export_side_file(const struct exporter *exporter, const char *name, const struct rt_buffer *content,
                      struct rt_error *err)
{
    char *path = rt_format("%s/%s", exporter->side_folder, name);
    bool ok = rt_make_folder(exporter->side_folder, 0777, err) &&
              rt_write_file(path, content->data, content->size, RT_WRITE_FAST, err);
    free(path);
    return ok;
}

void export_side_path(struct exporter *exporter, const char *key, const char *name)
{
    char *path = rt_format("%s/%s", rt_path_last_part(exporter->side_folder), name);
    layout_text(&exporter->json, key, path);
    free(path);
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

bool export_mesh_is_plain(const struct rt_mesh *mesh)
{
    bool is_plain = !mesh->tangents && !mesh->tints;
    for (size_t set = 1; set < RT_UV_SETS_MAX; set++) {
        is_plain = is_plain && !mesh->uvs[set];
    }
    return is_plain;
}

bool export_mesh_file(struct exporter *exporter, uint32_t index, struct rt_error *err)
{
    const struct rt_mesh *mesh = exporter->scene->meshes[index];
    struct rt_buffer content = {0};
    bool is_plain = export_mesh_is_plain(mesh);
    char name[NAME_BYTES];
    snprintf(name, sizeof name, "mesh_%u.%s", index + 1, is_plain ? "ply" : "rtmesh");
    export_side_path(exporter, is_plain ? "_plyFile" : "_meshFile", name);
    if (is_plain) {
        encode_ply(mesh, &content);
        layout_flag(&exporter->json, "_vertexColors", mesh->colors);
    } else {
        rt_buffer_printf(&content, MESH_FILE_MAGIC);
        rt_mesh_feed(mesh, rt_buffer_feed(&content));
    }
    bool ok = export_side_file(exporter, name, &content, err);
    rt_buffer_release(&content);
    return ok;
}

static size_t component_count(const struct rt_image *image)
{
    return image->format == RT_TEXELS_RGBA_FLOAT ? 4 : 3;
}

static void fill_row(void *context, uint32_t channel_index, uint32_t y, float *out)
{
    const struct rt_image *image = context;
    const float *row = (const float *)image->texels + (size_t)y * image->width * component_count(image);
    for (size_t x = 0; x < image->width; x++) {
        const float *texel = row + x * component_count(image);
        /* EXR's alpha is premultiplied. */
        bool is_covered = component_count(image) == 3 || channel_index == 3 || texel[3] <= 0 || texel[3] >= 1;
        out[x] = is_covered ? texel[channel_index] : texel[channel_index] * texel[3];
    }
}

static bool encode_exr(const struct rt_image *image, struct rt_buffer *out, struct rt_error *err)
{
    static const struct rt_exr_channel CHANNELS[] = {{.name = "R"}, {.name = "G"}, {.name = "B"}, {.name = "A"}};
    struct rt_exr_source source = {.width = image->width,
                                   .height = image->height,
                                   .channels = CHANNELS,
                                   .channel_count = component_count(image),
                                   .fill_row = fill_row,
                                   .context = (void *)image};
    struct rt_sink sink = rt_buffer_sink(out);
    return rt_exr_write(&source, &sink, err);
}

static bool encode_image(const struct rt_image *image, struct rt_buffer *out, struct rt_error *err)
{
    if (rt_image_has_floats(image)) {
        return encode_exr(image, out, err);
    }
    struct rt_picture picture = {image->width, image->height, 4, image->texels};
    if (image->format == RT_TEXELS_RGBA16) {
        rt_encode_deep_png(&picture, out);
    } else {
        rt_encode_picture(&picture, RT_FORMAT_PNG, out);
    }
    return true;
}

static bool write_image(const struct exporter *exporter, uint32_t index, const char *name, struct rt_error *err)
{
    struct rt_buffer content = {0};
    bool ok =
        encode_image(exporter->scene->images[index], &content, err) && export_side_file(exporter, name, &content, err);
    rt_buffer_release(&content);
    return ok;
}

static const char *extension_of(const struct exporter *exporter, uint32_t image_index)
{
    return rt_image_has_floats(exporter->scene->images[image_index]) ? "exr" : "png";
}

bool export_image_file(struct exporter *exporter, uint32_t index, struct rt_error *err)
{
    char name[NAME_BYTES];
    snprintf(name, sizeof name, "image_%u.%s", index + 1, extension_of(exporter, index));
    export_side_path(exporter, "_data", name);
    return write_image(exporter, index, name, err);
}

/* A reader goes by an image's content, so tiles of other formats may share the first one's extension. */
bool export_tile_files(struct exporter *exporter, uint32_t texture_index, struct rt_error *err)
{
    const struct rt_texture *textures = exporter->scene->textures, *tile = &textures[texture_index];
    const char *extension = extension_of(exporter, tile->image_index);
    char name[NAME_BYTES];
    snprintf(name, sizeof name, "tiles_%u.<UDIM>.%s", texture_index + 1, extension);
    export_side_path(exporter, "_data", name);
    for (; tile; tile = tile->next_tile ? &textures[tile->next_tile] : NULL) {
        snprintf(name, sizeof name, "tiles_%u.%u.%s", texture_index + 1, tile->udim_tile, extension);
        if (!write_image(exporter, tile->image_index, name, err)) {
            return false;
        }
    }
    return true;
}
