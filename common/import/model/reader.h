/* common/import/model/reader.h: what the steps of reading one model share.
 *
 * The file is first checked and tidied (gltf.h, text.h), since assimp trusts its input and skips what it does not
 * understand without a word. Then assimp parses it (assimp.h), and its tree becomes objects, meshes and materials. */
#pragma once

#include "common/base/buffer.h"
#include "common/base/map.h"
#include "common/import/model/gltf.h"
#include "common/import/model/model.h"

#include <assimp/scene.h>

/* assimp and the glTF container both count bytes in 32 bits. */
#define MODEL_FILE_BYTES_MAX ((size_t)UINT32_MAX - 64)

#define MODEL_NO_FACES "the model has no faces; points and lines cannot be rendered"
#define MODEL_LINES_LEFT_OUT "points and lines are not supported, and are left out"

enum model_format { MODEL_GLTF, MODEL_OBJ, MODEL_STL, MODEL_PLY, MODEL_UNKNOWN };

enum {
    MODEL_WARNINGS_MAX = 32,
    MODEL_CORNERS_MAX = 10000, /* of one face; the time to cut a concave one into triangles is its square or worse */
};

struct model_image {
    char *name;             /* as the material spells it */
    struct rt_image *image; /* NULL if it could not be read */
    char *failure;
    uint32_t index; /* in the scene, or RT_NONE until a material uses it */
};

struct model_reader {
    const char *path;
    enum model_format format;
    const struct rt_source *parent;
    struct rt_pool *pool;
    struct rt_scene *scene;
    struct gltf gltf;
    const struct aiScene *source;
    char *library_path;           /* of an OBJ's latest material library, or NULL */
    struct rt_map material_names; /* that those libraries define */
    struct model_image *images;   /* sorted by name */
    size_t image_count, image_capacity;
    char *warnings[MODEL_WARNINGS_MAX];
    size_t warning_count;
};

bool model_read_by_path(struct rt_scene *scene, const char *path, const struct rt_source *parent, struct rt_error *err);
enum model_format model_format_of(const char *path);
/* Names the file, and says each thing once. */
void model_warn(struct model_reader *reader, const char *format, ...) RT_PRINTF(2, 3);

/* nodes.c: adds all that the tree holds to the scene. */
bool model_add_nodes(struct model_reader *reader, struct rt_error *err);

/* Models are often open or wound both ways, so all but solid glass has two sides. */
static inline uint32_t model_object_flags(const struct rt_material *material)
{
    if (material->kind == RT_MATERIAL_WEIGHTED && material->refraction_index == 1) {
        return RT_OBJECT_TWO_SIDED | RT_OBJECT_THIN;
    }
    bool is_solid = material->kind == RT_MATERIAL_DIELECTRIC || material->kind == RT_MATERIAL_WEIGHTED;
    return is_solid ? 0 : RT_OBJECT_TWO_SIDED;
}

static inline struct rt_vec3 model_grey(float value)
{
    return rt_vec3(value, value, value);
}

static inline float model_largest(struct rt_vec3 v)
{
    return fmaxf(v.x, fmaxf(v.y, v.z));
}
