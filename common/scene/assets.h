/* common/scene/assets.h: meshes and images, the bulk of a scene.
 *
 * An asset never changes once a scene holds it, and scenes share it by counted reference. So its address stands for
 * its content: the renderer keeps a mesh's BVH for as long as any scene holds that mesh. Every array comes from
 * common/base/memory.h and is freed with the asset. */
#pragma once

#include "common/math/vector.h"
#include "common/scene/limits.h"

#include <stdatomic.h>
#include <stddef.h>
#include <stdint.h>

struct rt_mesh {
    atomic_uint reference_count;
    uint32_t vertex_count, triangle_count;
    struct rt_vec3 *positions;
    struct rt_vec3 *normals; /* unit or zero; NULL for flat shading */
    /* Each set may be NULL; v = 0 is an image's top row. */
    float (*uvs[RT_UV_SETS_MAX])[2];
    float (*tangents)[4];     /* may be NULL; as in glTF: a map's green points along w * cross(normal, xyz) */
    float (*tints)[4];        /* may be NULL; linear colour and alpha, which multiply the material's */
    uint8_t (*colors)[4];     /* may be NULL; sRGB and one unused byte; multiplies the diffuse colour */
    uint32_t (*triangles)[3]; /* the front is counter-clockwise */
    /* A posed mesh holds the one that it was bent from, and borrows its triangles and each array that is the same. */
    struct rt_mesh *unposed;
};

enum rt_texel_format {
    RT_TEXELS_RGBA8,      /* 0 to 255, as in the file */
    RT_TEXELS_RGB_FLOAT,  /* linear and finite */
    RT_TEXELS_RGBA16,     /* 0 to 65535, as in the file */
    RT_TEXELS_RGBA_FLOAT, /* alpha is straight, as in the others */
};

struct rt_image {
    atomic_uint reference_count;
    uint32_t width, height;
    uint32_t format; /* enum rt_texel_format */
    void *texels;    /* row by row from the top */
};

/* One of the arrays that a mesh may have, with an item for each vertex. */
struct rt_vertex_array {
    const char *name;
    size_t offset; /* of its pointer in struct rt_mesh */
    size_t item_bytes;
    bool holds_floats;
};

/* An array's place here is its stored tag: append, never reorder. Positions come first. */
enum { RT_VERTEX_ARRAY_COUNT = 5 + RT_UV_SETS_MAX };
extern const struct rt_vertex_array RT_VERTEX_ARRAYS[RT_VERTEX_ARRAY_COUNT];

static inline void **rt_mesh_array(const struct rt_mesh *mesh, size_t index)
{
    return (void **)((char *)mesh + RT_VERTEX_ARRAYS[index].offset);
}

/* A new asset is zeroed and has one reference. Dropping NULL is harmless. */
struct rt_mesh *rt_mesh_new(void);
struct rt_mesh *rt_mesh_hold(struct rt_mesh *mesh);
void rt_mesh_drop(struct rt_mesh *mesh);
size_t rt_mesh_bytes(const struct rt_mesh *mesh);
/* Round the vertices that triangles use. */
struct rt_box rt_mesh_bounds(const struct rt_mesh *mesh);

struct rt_image *rt_image_new(void);
struct rt_image *rt_image_hold(struct rt_image *image);
void rt_image_drop(struct rt_image *image);
size_t rt_image_bytes(const struct rt_image *image);
bool rt_image_has_floats(const struct rt_image *image);
