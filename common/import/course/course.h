/* common/import/course/course.h: the reader of the course format, whose parts share this state.
 *
 * Elements are read kind by kind, so the order of a file's keys never changes the scene. */
#pragma once

#include "common/import/assets/images.h"
#include "common/import/course/ids.h"
#include "common/import/course/rig.h"
#include "common/import/course/words.h"
#include "common/import/mesh/mesh.h"

/* Stops at the first fault of the `reading` that is in scope. */
#define FOR_EACH_CHILD(item, parent, name)                                                                             \
    for (const struct element *(item) = element_find(parent, name); (item) && !reading->has_failed;                    \
         (item) = element_next(item))

enum { TRANSFORM_KIND_COUNT = 4 };

struct transforms {
    struct ids ids[TRANSFORM_KIND_COUNT];
    struct rt_transform *items;
    size_t count, capacity;
};

struct textures {
    struct ids image_ids, map_ids;
    const struct element **image_elements;
    struct rt_images images;
    struct texture_purpose *purposes; /* by texture index */
};

/* VertexData and its like, of the scene or of one mesh. It owns the arrays. */
struct vertices {
    struct rt_vertex_lists lists;
    const struct element *owner;
};

struct course {
    struct reading reading;
    struct rt_scene *scene;
    const struct element *root;
    bool is_xml;
    struct transforms transforms;
    struct textures textures;
    struct rig rig;
    struct ids material_ids;
    struct rt_map derived_materials; /* by their bytes */
    struct vertices vertices;
    struct rt_map file_meshes; /* scene index by address */
    struct rt_map names;
    size_t triangle_count;
    bool has_layered; /* some material is written as "layered" */
};

/* The value for a record's `name`, from the element's _name. */
uint32_t name_of(struct course *course, const struct element *element);
/* Sets or clears the bit of each key that the element has. */
void flags_read(struct reading *reading, const struct element *element, const struct flag_key *keys, uint32_t *flags);

void transforms_read(struct course *course);
/* The product of the owner's list of Transformations. */
struct rt_transform transforms_of(struct course *course, const struct element *owner);
/* MotionBlur, or the way from start to EndPosition, which is a point like start. In world space. */
struct rt_vec3 motion_of(struct course *course, const struct element *owner, const struct rt_transform *world_from_own,
                         const struct rt_vec3 *start);
void transforms_release(struct transforms *transforms);

void cameras_read(struct course *course);
/* After the clips. */
void cameras_read_time(struct course *course);
void outputs_read(struct course *course, const struct element *element, struct rt_camera *camera);
void lights_read(struct course *course);

void textures_read(struct course *course);
/* The scene's index of the Image with that id. Its texels come with textures_load_images. */
uint32_t textures_use_image(struct course *course, const struct element *id);
void textures_load_images(struct course *course);
/* Sets the material's slots from a list of TextureMap ids, which may be NULL. */
void textures_apply(struct course *course, const struct element *list, struct rt_material *material);
/* The same from a material's Maps, which may be NULL. */
void textures_apply_maps(struct course *course, const struct element *maps, struct rt_material *material);
void textures_release(struct textures *textures);

void materials_read(struct course *course);
/* The keys that only a layered material has. */
void layers_read(struct reading *reading, const struct element *element, struct rt_material *material);
/* The index of a material equal to this one, which is added if no object has needed it yet. */
uint32_t materials_derive(struct course *course, const struct rt_material *material);

void vertices_read(struct reading *reading, const struct element *owner, struct vertices *out);
void vertices_release(struct vertices *vertices);
/* A vertex number as an index, or RT_NONE after a fault. */
uint32_t vertices_index(struct reading *reading, const struct vertices *vertices, const struct element *at,
                        double number);
/* NULL if the element is absent or empty. */
float *vertices_read_list(struct reading *reading, const struct element *element, size_t width, size_t *group_count);
/* Whether the owner has lists that only a mesh with all its vertices can hold. */
bool vertex_extras_are_given(const struct element *owner);
void vertex_extras_read(struct reading *reading, const struct element *owner, struct rt_mesh *mesh);
struct rt_mesh *mesh_file_load(const char *path, struct rt_error *err);
/* Takes the mesh. Returns its index in the scene. */
uint32_t meshes_add(struct course *course, const struct element *at, struct rt_mesh *mesh);
/* The scene's index of the mesh of a Mesh or LightMesh, or RT_NONE if it has no faces. */
uint32_t meshes_read(struct course *course, const struct element *element);

/* What the keys that all objects have come to. An instance starts from its base's. */
struct course_pose {
    struct rt_object object;
    uint32_t material_index; /* before textures */
    const struct element *textures;
    bool is_hidden;
};

struct course_pose placement_start(enum rt_shape shape, uint32_t flags);
/* A light has Radiance in place of a Material. */
void placement_read(struct course *course, const struct element *element, bool is_light, struct course_pose *placement);
void placement_add(struct course *course, const struct element *element, const struct course_pose *placement);

void mesh_objects_read(struct course *course, const struct element *objects);
void shapes_read(struct course *course, const struct element *objects);
void models_read(struct course *course, const struct element *objects);

/* Before all that can follow a node. */
void rig_read(struct course *course);
/* 0 if the id is absent, and after a fault. */
uint32_t rig_node_of(struct course *course, const struct element *id);
/* Zeroed if the owner names none. */
struct rig_span rig_part_of(struct course *course, const struct element *owner, enum rig_part part);
/* Whether the object's mesh must keep each vertex in its place. */
bool rig_deforms(const struct element *object);
uint32_t rig_deformer_of(struct course *course, const struct element *element, const struct rt_mesh *mesh);
bool rig_has_room(struct course *course, const struct element *at, enum rt_table table, uint64_t count);
void rig_release(struct rig *rig);

void clips_read(struct course *course);
/* The index of the clip of that name, made at least that long. Each clip with no name is a new one. */
uint32_t clips_want_clip(struct course *course, const char *name, float length_s);
void clips_add_track(struct course *course, uint32_t clip_index, const struct rt_track *track);
/* The index for a target that is a texture. */
uint32_t clips_want_map(struct course *course, uint32_t material_index, enum rt_texture_slot slot);
/* After the images are loaded: fills the scene's tracks, and poses what they leave still. */
void clips_finish(struct course *course);

/* Once for a model that has been attached, and then after each time that its objects have been placed. */
void model_clips_share(struct course *course, const struct element *at, const struct rt_scene *model,
                       struct model_rows *rows);
void model_clips_place(struct course *course, const struct element *element, const struct rt_scene *model,
                       struct model_rows *rows, const struct rt_transform *parent_from_model);
