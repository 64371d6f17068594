#include "common/export/export.h"

#include "common/base/file.h"
#include "common/base/memory.h"
#include "common/export/parts.h"

#include <stdlib.h>

static void export_settings(struct layout *json, const struct rt_settings *settings)
{
    layout_vector_unless_zero(json, "BackgroundColor", settings->background);
    layout_flag(json, "BackgroundInReflections", settings->flags & RT_BACKGROUND_IN_REFLECTIONS);
    layout_float(json, "ShadowRayEpsilon", settings->ray_epsilon);
    layout_text(json, "RayOffset", settings->flags & RT_OFFSET_BY_GEOMETRY ? "geometry" : "shading");
}

bool rt_export(const struct rt_scene *scene, const char *path, struct rt_error *err)
{
    struct exporter exporter = {.scene = scene,
                                .side_folder = rt_format("%.*s_files", (int)(rt_path_extension(path) - path), path)};
    struct layout *json = &exporter.json;
    layout_open(json, NULL, LAYOUT_BLOCK);
    layout_open(json, "Scene", LAYOUT_BLOCK);
    export_settings(json, &scene->settings);
    export_cameras(&exporter);
    export_lights(json, scene);
    export_materials(json, scene);
    bool ok = export_lut_files(&exporter, err) && export_textures(&exporter, err) && export_animation(&exporter, err) &&
              export_objects(&exporter, err);
    layout_close(json);
    layout_close(json);
    ok = ok && rt_write_file(path, json->text.data, json->text.size, RT_WRITE_FAST, err);
    rt_buffer_release(&json->text);
    rt_map_release(&exporter.span_indices);
    free(exporter.side_folder);
    return ok;
}
