/* common/export/parts.h: the writers of a scene's parts. A record's id is one more than its index. */
#pragma once

#include "common/export/layout.h"
#include "common/import/course/words.h"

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

/* side_files.c: each writes the asset of that index beside the scene, and a key with its path from there. */
bool export_mesh_file(struct exporter *exporter, uint32_t index, struct rt_error *err);
bool export_image_file(struct exporter *exporter, uint32_t index, struct rt_error *err);
/* The same for the set of UDIM tiles that starts at that texture. */
bool export_tile_files(struct exporter *exporter, uint32_t texture_index, struct rt_error *err);
/* Whether a PLY file holds all that the mesh has. */
bool export_mesh_is_plain(const struct rt_mesh *mesh);

static inline void export_id(struct layout *json, const char *key, uint32_t index)
{
    layout_printf(json, key, "%u", index + 1);
}

static inline void export_name(struct layout *json, const struct rt_scene *scene, uint32_t name)
{
    if (name) {
        layout_text(json, "_name", rt_scene_name(scene, name));
    }
}
