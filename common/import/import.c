#include "common/import/import.h"

#include "common/base/file.h"
#include "common/base/memory.h"
#include "common/codecs/decode.h"
#include "common/codecs/srgb.h"
#include "common/import/assets/cube.h"
#include "common/import/assets/path.h"
#include "common/import/limits.h"
#include "common/import/model/model.h"
#include "common/import/source.h"
#include "common/import/studio/staging.h"
#include "common/import/text/number.h"
#include "common/import/text/text.h"
#include "common/scene/validate.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

struct rt_importer {
    struct rt_pool *pool;
    struct rt_asset_cache cache;
    struct rt_warnings warnings;
    struct rt_import_options options;
    struct rt_inputs inputs;
    struct rt_origin origin;
    struct rt_image *sky;
    bool is_quiet;
};

struct format {
    const char *extension;
    bool (*read)(struct rt_scene *scene, const struct rt_source *source, struct rt_error *err);
    bool takes_utf16;
};

static const struct format FORMATS[] = {
    {".json", rt_read_json_scene, false},
    {".xml", rt_read_xml_scene, true},
    {".scn", rt_read_scn_scene, false},
    {".txt", rt_read_scn_scene, false},
};

struct rt_importer *rt_importer_new(struct rt_pool *pool)
{
    struct rt_importer *importer = rt_alloc(1, sizeof *importer);
    importer->pool = pool;
    return importer;
}

void rt_importer_set_options(struct rt_importer *importer, struct rt_import_options options)
{
    importer->options = options;
}

const struct rt_inputs *rt_importer_inputs(const struct rt_importer *importer)
{
    return &importer->inputs;
}

void rt_importer_set_quiet(struct rt_importer *importer, bool is_quiet)
{
    importer->is_quiet = is_quiet;
}

const struct rt_list *rt_importer_warnings(const struct rt_importer *importer)
{
    return &importer->warnings.printed;
}

static struct rt_source source_of(struct rt_importer *importer)
{
    return (struct rt_source){.pool = importer->pool,
                              .cache = &importer->cache,
                              .warnings = &importer->warnings,
                              .options = &importer->options,
                              .inputs = &importer->inputs,
                              .origin = &importer->origin};
}

void rt_importer_free(struct rt_importer *importer)
{
    if (importer) {
        rt_image_drop(importer->sky);
        rt_asset_cache_release(&importer->cache);
        rt_warnings_release(&importer->warnings);
        rt_inputs_release(&importer->inputs);
        free(importer);
    }
}

bool rt_import_lut(struct rt_importer *importer, struct rt_scene *scene, const char *path, uint32_t *lut,
                   struct rt_error *err)
{
    struct rt_source source = source_of(importer);
    source.folder = ".";
    return rt_cube_load(scene, &source, path, lut, err);
}

struct rt_image *rt_import_sky(struct rt_importer *importer, const char *path, struct rt_error *err)
{
    struct rt_source source = source_of(importer);
    source.folder = ".";
    char *found = importer->sky ? NULL : rt_asset_path(&source, path, err);
    if (found && (importer->sky = rt_image_load(found, err))) {
        rt_image_make_linear(importer->sky);
    }
    free(found);
    return importer->sky ? rt_image_hold(importer->sky) : NULL;
}

static const struct format *find_format(const char *path, struct rt_error *err)
{
    for (size_t index = 0; index < RT_COUNT_OF(FORMATS); index++) {
        if (strcasecmp(rt_path_extension(path), FORMATS[index].extension) == 0) {
            return &FORMATS[index];
        }
    }
    rt_fail(err, RT_INVALID,
            "%s: unknown kind of file: a scene ends in .blend, .json, .xml, .scn or .txt, and a model in .glb, .gltf, "
            ".obj, "
            ".stl or .ply",
            path);
    return NULL;
}

static bool check_is_text(const struct format *format, const char *text, size_t size, struct rt_error *err)
{
    if (rt_is_utf16(text)) {
        return format->takes_utf16 || rt_fail(err, RT_INVALID, RT_IS_UTF16);
    }
    const char *zero = memchr(text, 0, size);
    if (zero) {
        return rt_fail(err, RT_INVALID, "line %zu: holds a zero byte, so it is not UTF-8 text",
                       rt_text_place(text, zero).line);
    }
    return *rt_skip_blanks(rt_skip_bom(text)) || rt_fail(err, RT_INVALID, "is empty");
}

static bool finish(struct rt_importer *importer, struct rt_scene *out, struct rt_scene *scene, const char *path,
                   bool was_read, struct rt_error *err)
{
    bool ok = was_read && (rt_scene_validate(scene, err) || rt_wrap(err, "%s", path));
    if (!ok) {
        rt_scene_release(scene);
    }
    rt_asset_cache_end_scene(&importer->cache, scene);
    if (ok && !importer->is_quiet) {
        rt_warnings_print(&importer->warnings, path);
    }
    if (ok) {
        *out = *scene;
    }
    rt_warnings_clear(&importer->warnings);
    return ok;
}

/* Messages name the path, which for a .blend file's frame is not where the text came from. */
static bool import_text(struct rt_importer *importer, struct rt_scene *out, const char *path, const char *text_path,
                        char *text, size_t size, struct rt_error *err)
{
    const struct format *format = find_format(text_path, err);
    if (!format) {
        return false;
    }
    char *folder = rt_path_folder(text_path);
    struct rt_source source = source_of(importer);
    importer->origin = (struct rt_origin){0};
    source.text = text;
    source.size = size;
    source.folder = folder;
    struct rt_scene scene = {0};
    bool ok =
        (check_is_text(format, text, size, err) && format->read(&scene, &source, err)) || rt_wrap(err, "%s", path);
    free(folder);
    return finish(importer, out, &scene, path, ok, err);
}

bool rt_import_text(struct rt_importer *importer, struct rt_scene *out, const char *path, char *text, size_t size,
                    struct rt_error *err)
{
    return import_text(importer, out, path, path, text, size, err);
}

static bool import_file(struct rt_importer *importer, struct rt_scene *out, const char *path, const char *text_path,
                        struct rt_error *err)
{
    struct rt_buffer file = {0};
    bool ok = rt_read_file(&file, text_path, RT_SCENE_FILE_BYTES_MAX, err) &&
              import_text(importer, out, path, text_path, (char *)file.data, file.size, err);
    rt_buffer_release(&file);
    return ok;
}

bool rt_import_blend_frame(struct rt_importer *importer, struct rt_scene *out, const struct rt_blend *blend,
                           size_t frame_index, struct rt_error *err)
{
    rt_inputs_add(&importer->inputs, blend->path);
    for (size_t index = 0; frame_index == 0 && index < blend->inputs.count; index++) {
        rt_inputs_add(&importer->inputs, blend->inputs.items[index]);
    }
    return import_file(importer, out, blend->path, blend->frames[frame_index].scene_path, err);
}

static bool import_blend(struct rt_importer *importer, struct rt_scene *out, const char *path, struct rt_error *err)
{
    struct rt_blend_request request = {.allow_missing = importer->options.allow_missing};
    struct rt_blend *blend = rt_blend_export(path, &request, err);
    bool ok = blend && rt_import_blend_frame(importer, out, blend, 0, err);
    rt_blend_free(blend);
    return ok;
}

bool rt_import_model(struct rt_importer *importer, struct rt_scene *out, const char *path, struct rt_origin *origin,
                     struct rt_error *err)
{
    struct rt_scene scene = {0};
    struct rt_source parent = source_of(importer);
    parent.origin = origin;
    rt_inputs_add(&importer->inputs, path);
    bool ok = rt_model_read(&scene, path, &parent, err);
    /* Its cameras write nothing until they are staged, and are validated then. */
    uint32_t camera_count = scene.camera_count;
    scene.camera_count = 0;
    if (!finish(importer, out, &scene, path, ok, err)) {
        return false;
    }
    out->camera_count = camera_count;
    return true;
}

static bool import_staged(struct rt_importer *importer, struct rt_scene *out, const char *path, struct rt_error *err)
{
    if (!rt_import_model(importer, out, path, &(struct rt_origin){0}, err)) {
        return false;
    }
    struct rt_stage *stage = rt_stage_new(path, rt_vec3(0, 0, 0), RT_FLOOR_USUAL);
    rt_stage_survey(stage, out);
    bool ok = rt_stage_dress(stage, out, path, err);
    rt_stage_free(stage);
    if (!ok) {
        rt_scene_release(out);
    }
    return ok;
}

bool rt_import(struct rt_importer *importer, struct rt_scene *out, const char *path, struct rt_error *err)
{
    if (rt_is_model_path(path)) {
        return import_staged(importer, out, path, err);
    }
    if (rt_is_blend_path(path)) {
        return import_blend(importer, out, path, err);
    }
    rt_inputs_add(&importer->inputs, path);
    /* That a file is missing, or is a folder, matters more than its name. */
    struct stat status;
    if (stat(path, &status) == 0 && S_ISREG(status.st_mode) && !find_format(path, err)) {
        return false;
    }
    return import_file(importer, out, path, path, err);
}
