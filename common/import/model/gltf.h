/* common/import/model/gltf.h: a glTF file's JSON, beside assimp's reading of it.
 *
 * assimp loses parts of materials, cameras and lights, and which parts depends on its version. So each node, mesh and
 * material is renamed to its place, as in nodes[3], before assimp sees it, and that name leads back to the file's own
 * words. */
#pragma once

#include "common/base/buffer.h"
#include "common/math/transform.h"

#include <cjson/cJSON.h>

struct model_reader;

/* A JSON array that is quick to index. */
struct gltf_list {
    const cJSON **items;
    size_t count;
};

struct gltf {
    cJSON *root;
    bool has_binary_chunk;
    struct gltf_list nodes, meshes, materials, cameras, lights, textures, samplers, accessors, views, buffers;
    struct gltf_list *primitives; /* of each mesh */
};

/* Takes a .gltf or .glb file's bytes, checks them, and leaves what assimp should read in their place. */
bool gltf_open(struct model_reader *reader, struct rt_buffer *content, struct rt_error *err);
void gltf_release(struct gltf *gltf);
/* gltf_check.c: refuses what would exhaust or mislead assimp, and warns of what will not be rendered. */
bool gltf_check(struct model_reader *reader, struct rt_error *err);
/* gltf_check.c: assimp drops a triangle whose index is out of range, and only the count of faces shows it. */
bool gltf_check_face_count(const struct gltf *gltf, const char *assimp_name, unsigned face_count, struct rt_error *err);
/* gltf_view.c: adds the node's camera and light, if it has them. */
bool gltf_add_view(struct model_reader *reader, const cJSON *node, const struct rt_transform *world_from_node,
                   struct rt_error *err);

/* Each of these takes NULL for an object, and gives NULL or the fallback for what is absent or of another type. */
const cJSON *gltf_get(const cJSON *object, const char *key);
const cJSON *gltf_extension(const cJSON *object, const char *name);
const cJSON *gltf_at(const struct gltf_list *list, const cJSON *index);
const cJSON *gltf_named(const struct gltf_list *list, const char *assimp_name);
const cJSON *gltf_named_primitive(const struct gltf *gltf, const char *assimp_name);
double gltf_number(const cJSON *object, const char *key, double fallback);
double gltf_element(const cJSON *object, const char *key, int index, double fallback);
struct rt_vec3 gltf_color(const cJSON *object, const char *key, float fallback);
/* Never NULL. */
const char *gltf_text(const cJSON *object, const char *key);
