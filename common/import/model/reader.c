#include "common/import/model/model.h"

#include "common/base/file.h"
#include "common/base/log.h"
#include "common/base/memory.h"
#include "common/import/model/assimp.h"
#include "common/import/model/files.h"
#include "common/import/model/materials.h"
#include "common/import/model/text.h"
#include "common/import/model/weld.h"
#include "common/import/ply/ply.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum model_format model_format_of(const char *path)
{
    static const struct {
        const char *extension;
        enum model_format format;
    } formats[] = {
        {".glb", MODEL_GLTF}, {".gltf", MODEL_GLTF}, {".obj", MODEL_OBJ}, {".stl", MODEL_STL}, {".ply", MODEL_PLY}};
    for (size_t index = 0; index < RT_COUNT_OF(formats); index++) {
        if (strcasecmp(rt_path_extension(path), formats[index].extension) == 0) {
            return formats[index].format;
        }
    }
    return MODEL_UNKNOWN;
}

void model_warn(struct model_reader *reader, const char *format, ...)
{
    char message[sizeof(struct rt_error)];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    for (size_t index = 0; index < reader->warning_count; index++) {
        if (strcmp(reader->warnings[index], message) == 0) {
            return;
        }
    }
    if (reader->warning_count < MODEL_WARNINGS_MAX) {
        reader->warnings[reader->warning_count++] = rt_strdup(message);
    }
}

static bool read_ply(struct model_reader *reader, struct rt_error *err)
{
    bool has_painted_faces;
    struct rt_mesh *mesh = rt_ply_load(reader->path, reader->pool, &has_painted_faces, err);
    if (!mesh) {
        return false;
    }
    if (has_painted_faces) {
        model_warn(reader, "a PLY file's textures and face colours are not supported; export it as glTF to keep them");
    }
    if (!mesh->normals) {
        weld_smooth(mesh);
    }
    struct rt_material material = materials_plain(mesh);
    struct rt_object object = {.flags = model_object_flags(&material),
                               .material_index = rt_scene_add_material(reader->scene, &material),
                               .mesh_index = rt_scene_add_mesh(reader->scene, mesh),
                               .world_from_object = RT_IDENTITY};
    rt_scene_add_object(reader->scene, &object);
    return true;
}

static bool read_with_assimp(struct model_reader *reader, struct rt_error *err)
{
    static bool (*const tidy[])(struct model_reader *, struct rt_buffer *, struct rt_error *) = {
        [MODEL_GLTF] = gltf_open, [MODEL_OBJ] = text_tidy_obj, [MODEL_STL] = text_tidy_stl};
    struct rt_buffer content = {0};
    if (!rt_read_file(&content, reader->path, MODEL_FILE_BYTES_MAX, err)) {
        rt_buffer_release(&content);
        return false;
    }
    bool ok = tidy[reader->format](reader, &content, err) && assimp_parse(reader, &content, err);
    rt_buffer_release(&content);
    ok =
        ok && model_add_nodes(reader, err) && (reader->scene->object_count || rt_fail(err, RT_INVALID, MODEL_NO_FACES));
    return ok || rt_wrap(err, "%s", reader->path);
}

/* Warnings wait until the model is known to be readable, so that a failure is one line. */
static void finish(struct model_reader *reader, bool ok)
{
    for (size_t index = 0; index < reader->warning_count; index++) {
        if (ok) {
            rt_warnings_add(reader->parent->warnings, "%s", reader->warnings[index]);
        }
        free(reader->warnings[index]);
    }
    model_release_images(reader);
    assimp_release(reader->source);
    gltf_release(&reader->gltf);
    free(reader->library_path);
    rt_map_release(&reader->material_names);
}

bool model_read_by_path(struct rt_scene *scene, const char *path, const struct rt_source *parent, struct rt_error *err)
{
    struct model_reader reader = {
        .path = path, .format = model_format_of(path), .parent = parent, .pool = parent->pool, .scene = scene};
    bool ok = reader.format == MODEL_PLY ? read_ply(&reader, err) : read_with_assimp(&reader, err);
    finish(&reader, ok);
    return ok;
}
