/* common/export/parts.h: the writers of a scene's parts. A record's id is one more than its index. */
#pragma once

#include "common/export/layout.h"
#include "common/scene/scene.h"

struct exporter {
    const struct rt_scene *scene;
    struct layout json;
    char *side_folder; /* made when first needed */
};

void export_cameras(struct layout *json, const struct rt_scene *scene);
void export_lights(struct layout *json, const struct rt_scene *scene);
void export_materials(struct layout *json, const struct rt_scene *scene);
bool export_textures(struct exporter *exporter, struct rt_error *err);
bool export_objects(struct exporter *exporter, struct rt_error *err);

/* side_files.c: each writes the asset of that index beside the scene, and its path from there as the key's value. */
bool export_mesh_file(struct exporter *exporter, const char *key, uint32_t index, struct rt_error *err);
bool export_image_file(struct exporter *exporter, const char *key, uint32_t index, struct rt_error *err);

static inline void export_id(struct layout *json, const char *key, uint32_t index)
{
    layout_printf(json, key, "%u", index + 1);
}
