/* common/export/parts.h: the writers of a scene's parts. A record's id is one more than its index. */
#pragma once

#include "common/base/map.h"
#include "common/export/layout.h"
#include "common/import/course/words.h"

struct exporter {
    const struct rt_scene *scene;
    struct layout json;
    char *side_folder;          /* made when first needed */
    struct rt_map span_indices; /* of the skins and morphs that have been written */
};

void export_cameras(struct exporter *exporter);
/* Nothing for a LUT of 0. */
void export_lut_key(struct exporter *exporter, const char *key, uint32_t lut);
bool export_lut_files(const struct exporter *exporter, struct rt_error *err);
void export_lights(struct layout *json, const struct rt_scene *scene);
void export_materials(struct layout *json, const struct rt_scene *scene);
bool export_textures(struct exporter *exporter, struct rt_error *err);
bool export_objects(struct exporter *exporter, struct rt_error *err);

#define ANIMATION_FILE_NAME "animation.bin"

/* animation.c: comes before the objects, which refer to it. */
bool export_animation(struct exporter *exporter, struct rt_error *err);
/* Writes nothing for node 0. */
void export_node_key(struct layout *json, const char *key, uint32_t node_index);
/* The keys for its node and its deformer. */
void export_object_ties(struct exporter *exporter, const struct rt_object *object);

/* side_files.c: a file of that name beside the scene, and a key with its path from there. */
bool export_side_file(const struct exporter *exporter, const char *name, const struct rt_buffer *content,
                      struct rt_error *err);
void export_side_path(struct exporter *exporter, const char *key, const char *name);
/* Each writes the asset of that index beside the scene, and a key with its path from there. */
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
