/* common/import/gltf/reader.h: what the steps of reading a glTF file share.
 *
 * The node tree of the main scene is walked once. Each mesh, material and skin is converted when a node first uses it,
 * into an unposed scene (common/scene/animation.h). Then come the images, the clips, and the pose of all that they
 * leave still. A step that returns nothing leaves its failure in the document. */
#pragma once

#include "common/animation/affine.h"
#include "common/import/assets/images.h"
#include "common/import/gltf/accessor.h"
#include "common/import/gltf/bindings.h"

/* What a material became. */
struct gltf_look {
    bool is_read;
    uint32_t material_index, object_flags;
    uint32_t uv_sources[RT_UV_SETS_MAX]; /* the n of the TEXCOORD_n that each of a mesh's sets holds, or RT_NONE */
};

/* What a primitive's arrays became. */
struct gltf_shape {
    uint32_t mesh_index; /* RT_NONE if it draws nothing */
    uint32_t first_morph, morph_count;
    uint32_t first_influence, influences_per_vertex;
    uint32_t joints_needed;
};

struct gltf_part {
    struct gltf_shape shape;
    uint32_t material_index, object_flags;
};

struct gltf_mesh {
    const cJSON *json; /* NULL until a node uses it */
    struct gltf_list primitives;
    struct gltf_part *parts; /* one for each primitive, once they are read */
    uint32_t target_count;
};

struct gltf_skin {
    uint32_t first_joint, joint_count; /* no joints until a node uses it */
};

struct gltf_reader {
    struct gltf *gltf;
    struct rt_scene *scene;
    uint32_t variant; /* or RT_NONE */
    uint32_t triangle_count;
    uint32_t *node_indices; /* in the scene, or 0 */
    struct gltf_mesh *meshes;
    struct gltf_look
        *looks; /* for surfaces and for bare lines: of each material, then of none without and with colours */
    struct gltf_skin *skins;
    uint32_t *image_numbers; /* one more than the index in the scene, or 0 */
    struct rt_images images;
    struct gltf_bindings bindings;
    struct gltf_shape *shapes;
    size_t shape_count, shape_capacity;
    struct rt_map shape_indices, texture_indices, deformer_indices; /* by content, so that equal ones are shared */
    struct rt_map thin_meshes; /* the mode of each mesh of points or lines, by its index in the scene */
};

/* nodes.c: adds the main scene's tree, under the node of that index, and all that hangs on it. */
void gltf_add_tree(struct gltf_reader *reader, uint32_t root_index);
/* meshes.c: adds the objects of a node that has a mesh. */
void gltf_add_objects(struct gltf_reader *reader, uint32_t node);
/* meshes.c: how many that will be at most, without reading them. */
uint64_t gltf_count_objects(struct gltf_reader *reader, uint32_t node);
/* views.c: adds a node's camera and light, if it has them. */
void gltf_add_views(struct gltf_reader *reader, uint32_t node);
/* materials.c: the material that a number points at, or the plain one for NULL. Points and lines with no normals are
 * bare, and glTF leaves those unlit. */
const struct gltf_look *gltf_look_of(struct gltf_reader *reader, const cJSON *link, bool is_bare_line, bool has_colors);

/* How a material uses a texture. */
struct gltf_texture_use {
    const cJSON *info;
    const char *pointer; /* to the info, for tracks */
    uint32_t material_index;
    enum rt_texture_slot slot;
    bool is_color;
    enum rt_texture_part part;
};

/* textures.c: the index in the scene, or RT_NONE. Notes in the look which coordinates it needs. */
uint32_t gltf_add_texture(struct gltf_reader *reader, const struct gltf_texture_use *use, struct gltf_look *look);

/* skins.c: converts a skin at its first use. Its joints hold the file's node numbers until they are tied. */
struct gltf_skin gltf_skin_of(struct gltf_reader *reader, const cJSON *link);
void gltf_tie_joints(struct gltf_reader *reader);

/* extent.c: the steps that need the whole model's size. It gives points and lines a width, drops the cameras that have
 * no direction, and moves a model that lies far out to the origin by means of the root. */
void gltf_fit_extent(struct gltf_reader *reader, uint32_t root_index);
/* clips.c: after the images are loaded. */
void gltf_add_clips(struct gltf_reader *reader);
