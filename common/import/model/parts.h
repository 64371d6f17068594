/* common/import/model/parts.h: from the faces of an OBJ, STL or PLY file to objects. */
#pragma once

#include "common/import/mesh/faces.h"
#include "common/import/source.h"

struct rt_model_part {
    uint32_t name;           /* for rt_scene_name */
    uint32_t material_index; /* RT_NONE for light grey plastic, or for the mesh's own colours */
};

/* Rebases, cuts and smooths the faces, and adds an object for each part that has any. */
bool rt_model_add_parts(struct rt_scene *scene, const struct rt_source *source, struct rt_faces *faces,
                        const struct rt_model_part *parts, size_t part_count, struct rt_error *err);
/* Takes the mesh. The part must have a material. */
void rt_model_add_object(struct rt_scene *scene, struct rt_model_part part, struct rt_mesh *mesh);
/* False with RT_LIMIT if the faces have no room for that many more triangles. */
bool rt_model_check_triangle_room(const struct rt_faces *faces, size_t count, struct rt_error *err);

/* Light grey plastic. */
struct rt_material rt_model_plain_material(void);
/* The same, or white if the faces have colours. Returns its index. */
uint32_t rt_model_add_plain_material(struct rt_scene *scene, const struct rt_faces *faces);
/* A repeating texture that rt_images_load will fit to its image. */
struct rt_texture rt_model_texture(uint32_t image_index, enum rt_texture_curve curve);
/* Scanners write a surface's colour both ways. Takes the vertex colours from meshes that also have a colour map. */
void rt_model_prefer_textures(struct rt_scene *scene);
/* Models are often open or wound both ways, so all but solid glass has two sides. */
uint32_t rt_model_object_flags(const struct rt_material *material);
