/* common/import/model/model.h: users' models (glTF, OBJ, STL, PLY), as a scene of their own or as objects in another.
 *
 * Reading gives what the file holds and no more. Staging adds what a picture needs and the file lacks. */
#pragma once

#include "common/import/source.h"

/* Whether the path's extension, in any letter case, is that of a model. */
bool rt_is_model_path(const char *path);

/* The file's objects, materials, cameras and lights. Errors start with the path. The parent lends all but its text
 * and folder. */
bool rt_model_read(struct rt_scene *out, const char *path, const struct rt_source *parent, struct rt_error *err);

/* The same for a model that will be placed in the parent's scene. It keeps its own coordinates, however far out they
 * lie, and its warnings name it. */
bool rt_model_read_part(struct rt_scene *out, const char *path, const struct rt_source *parent, struct rt_error *err);

/* The readers of model formats. Each is given the whole file, and follows the rules of common/import/source.h. */
bool rt_read_gltf(struct rt_scene *scene, const struct rt_source *source, struct rt_error *err);
bool rt_read_obj(struct rt_scene *scene, const struct rt_source *source, struct rt_error *err);
bool rt_read_ply(struct rt_scene *scene, const struct rt_source *source, struct rt_error *err);
bool rt_read_stl(struct rt_scene *scene, const struct rt_source *source, struct rt_error *err);

#define RT_MODEL_NO_FACES "the model has no faces; points and lines cannot be rendered"

/* Says each thing once. */
void rt_model_warn(const struct rt_source *source, const char *format, ...) RT_PRINTF(2, 3);
/* The path of a file that a model names, as rt_asset_find_one searches for it. The caller frees it. */
char *rt_model_find_file(const struct rt_source *source, const char *name, const char *second_folder,
                         struct rt_error *err);
/* False with RT_LIMIT if the scene has no room for that many more objects. */
bool rt_model_check_object_room(const struct rt_scene *scene, size_t count, struct rt_error *err);

/* Where a model's meshes and materials start in a scene that holds them. */
struct rt_model_link {
    uint32_t first_mesh, first_material;
};

struct rt_model_placement {
    struct rt_transform world_from_model;
    struct rt_vec3 motion;
    uint32_t material_index; /* one of the scene's, for every part; or RT_NONE for the model's own */
};

/* Shares the model's meshes and images with the scene and copies its materials, once however often it is placed.
 * A model's white is 1, so its emission is multiplied by the scene's white: 255 where images have no tone mapping. */
struct rt_model_link rt_model_attach(struct rt_scene *scene, const struct rt_scene *model, float white);
/* Adds the model's objects, but not its cameras or lights. */
bool rt_model_place(struct rt_scene *scene, const struct rt_scene *model, struct rt_model_link link,
                    const struct rt_model_placement *placement, struct rt_error *err);
