#include "common/import/model/model.h"

#include "common/base/file.h"
#include "common/base/memory.h"
#include "common/import/assets/path.h"
#include "common/import/limits.h"
#include "common/import/model/origin.h"
#include "common/import/ply/ply.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool read_whole(struct rt_buffer *out, const char *path, struct rt_error *err)
{
    return rt_read_file(out, path, RT_MODEL_FILE_BYTES_MAX, err);
}

static const struct format {
    const char *extension;
    bool (*load)(struct rt_buffer *out, const char *path, struct rt_error *err);
    bool (*read)(struct rt_scene *scene, const struct rt_source *source, struct rt_error *err);
} FORMATS[] = {
    {".glb", read_whole, rt_read_gltf}, {".gltf", read_whole, rt_read_gltf},     {".obj", read_whole, rt_read_obj},
    {".stl", read_whole, rt_read_stl},  {".ply", rt_ply_read_file, rt_read_ply},
};

static const struct format *format_of(const char *path)
{
    for (size_t index = 0; index < RT_COUNT_OF(FORMATS); index++) {
        if (strcasecmp(rt_path_extension(path), FORMATS[index].extension) == 0) {
            return &FORMATS[index];
        }
    }
    return NULL;
}

bool rt_is_model_path(const char *path)
{
    return format_of(path);
}

void rt_model_warn(const struct rt_source *source, const char *format, ...)
{
    char text[400];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    const struct rt_buffer *said = &source->warnings->texts;
    if (!said->size || !memmem(said->data, said->size, text, strlen(text) + 1)) {
        rt_warnings_add(source->warnings, "%s", text);
    }
}

char *rt_model_find_file(const struct rt_source *source, const char *name, const char *second_folder,
                         struct rt_error *err)
{
    return rt_asset_find_one(source, (struct rt_asset_search){.name = name, .second_folder = second_folder}, err);
}

static bool read_format(struct rt_scene *scene, const struct format *format, const char *path,
                        const struct rt_source *parent, struct rt_error *err)
{
    struct rt_buffer file = {0};
    bool ok = format->load(&file, path, err);
    if (ok) {
        char *folder = rt_path_folder(path);
        struct rt_source source = *parent;
        source.text = (char *)file.data;
        source.size = file.size;
        source.folder = folder;
        ok = (format->read(scene, &source, err) &&
              (scene->object_count || rt_fail(err, RT_INVALID, RT_MODEL_NO_FACES))) ||
             rt_wrap(err, "%s", path);
        free(folder);
    }
    rt_buffer_release(&file);
    return ok;
}

bool rt_model_read(struct rt_scene *out, const char *path, const struct rt_source *parent, struct rt_error *err)
{
    const struct format *format = format_of(path);
    if (!format) {
        return rt_fail(err, RT_INVALID, "%s: expected a model: .glb, .gltf, .obj, .stl or .ply", path);
    }
    struct rt_scene scene = {.settings = {.flags = RT_OFFSET_BY_GEOMETRY, .background_texture = RT_NONE}};
    if (!read_format(&scene, format, path, parent, err)) {
        rt_scene_release(&scene);
        return false;
    }
    *out = scene;
    return true;
}

/* The meshes stay near zero, and the scene's own transform can cancel this shift exactly. */
static void move_back(struct rt_scene *model, const struct rt_origin *origin)
{
    for (uint32_t index = 0; index < model->object_count; index++) {
        struct rt_object *object = &model->objects[index];
        for (int axis = 0; axis < 3; axis++) {
            object->world_from_object.m[axis][3] += (float)origin->at[axis];
        }
    }
}

bool rt_model_read_part(struct rt_scene *out, const char *path, const struct rt_source *parent, struct rt_error *err)
{
    struct rt_warnings warnings = {0};
    struct rt_origin origin = {0};
    struct rt_source source = *parent;
    source.warnings = &warnings;
    source.origin = &origin;
    bool ok = rt_model_read(out, path, &source, err);
    if (ok) {
        move_back(out, &origin);
    }
    const char *texts = (const char *)warnings.texts.data;
    for (size_t at = 0; ok && at < warnings.texts.size; at += strlen(texts + at) + 1) {
        rt_warnings_add(parent->warnings, "%s: %s", path, texts + at);
    }
    rt_warnings_release(&warnings);
    return ok;
}
