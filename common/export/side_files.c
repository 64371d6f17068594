#include "common/base/file.h"
#include "common/base/memory.h"
#include "common/codecs/encode.h"
#include "common/codecs/exr.h"
#include "common/export/parts.h"
#include "common/scene/records.h"

#include <stdlib.h>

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

/* Takes the name and the content. */
static bool write_side_file(const struct exporter *exporter, char *name, struct rt_buffer *content,
                            struct rt_error *err)
{
    bool ok = export_side_file(exporter, name, content, err);
    free(name);
    rt_buffer_release(content);
    return ok;
}

/* Returns the name. */
static char *refer_to(struct exporter *exporter, const char *key, char *name)
{
    export_side_path(exporter, key, name);
    return name;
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

static void append(void *buffer, const void *data, size_t size)
{
    rt_buffer_append(buffer, data, size);
}

bool export_mesh_file(struct exporter *exporter, uint32_t index, struct rt_error *err)
{
    const struct rt_mesh *mesh = exporter->scene->meshes[index];
    struct rt_buffer content = {0};
    char *name;
    if (export_mesh_is_plain(mesh)) {
        encode_ply(mesh, &content);
        name = refer_to(exporter, "_plyFile", rt_format("mesh_%u.ply", index + 1));
        layout_flag(&exporter->json, "_vertexColors", mesh->colors);
    } else {
        rt_buffer_printf(&content, MESH_FILE_MAGIC);
        rt_mesh_feed(mesh, (struct rt_feed){append, &content});
        name = refer_to(exporter, "_meshFile", rt_format("mesh_%u.rtmesh", index + 1));
    }
    return write_side_file(exporter, name, &content, err);
}

static bool has_floats(const struct rt_image *image)
{
    return image->format == RT_TEXELS_RGB_FLOAT || image->format == RT_TEXELS_RGBA_FLOAT;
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

/* Takes the name. */
static bool write_image(const struct exporter *exporter, const struct rt_image *image, char *name, struct rt_error *err)
{
    struct rt_buffer content = {0};
    if (!has_floats(image)) {
        struct rt_picture picture = {image->width, image->height, 4, image->texels};
        if (image->format == RT_TEXELS_RGBA16) {
            rt_encode_deep_png(&picture, &content);
        } else {
            rt_encode_picture(&picture, RT_FORMAT_PNG, &content);
        }
    } else if (!encode_exr(image, &content, err)) {
        rt_buffer_release(&content);
        free(name);
        return false;
    }
    return write_side_file(exporter, name, &content, err);
}

bool export_image_file(struct exporter *exporter, uint32_t index, struct rt_error *err)
{
    const struct rt_image *image = exporter->scene->images[index];
    char *name = rt_format("image_%u.%s", index + 1, has_floats(image) ? "exr" : "png");
    return write_image(exporter, image, refer_to(exporter, "_data", name), err);
}

/* A reader goes by an image's content, so tiles of other formats may share the first one's extension. */
bool export_tile_files(struct exporter *exporter, uint32_t texture_index, struct rt_error *err)
{
    const struct rt_scene *scene = exporter->scene;
    const struct rt_texture *tile = &scene->textures[texture_index];
    const char *extension = has_floats(scene->images[tile->image_index]) ? "exr" : "png";
    free(refer_to(exporter, "_data", rt_format("tiles_%u.<UDIM>.%s", texture_index + 1, extension)));
    for (; tile; tile = tile->next_tile ? &scene->textures[tile->next_tile] : NULL) {
        char *name = rt_format("tiles_%u.%u.%s", texture_index + 1, tile->udim_tile, extension);
        if (!write_image(exporter, scene->images[tile->image_index], name, err)) {
            return false;
        }
    }
    return true;
}
