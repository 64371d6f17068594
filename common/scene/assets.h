/* common/scene/assets.h: meshes and images, the bulk of a scene.
 *
 * An asset never changes once a scene holds it, and scenes share it by counted reference. So its address stands for
 * its content: the renderer keeps a mesh's BVH for as long as any scene holds that mesh. Every array comes from
 * common/base/memory.h and is freed with the asset. */
#pragma once

#include "common/math/vector.h"

#include <stdatomic.h>
#include <stddef.h>
#include <stdint.h>

struct rt_mesh {
    atomic_uint reference_count;
    uint32_t vertex_count, triangle_count;
    struct rt_vec3 *positions;
    struct rt_vec3 *normals;  /* unit or zero; NULL for flat shading */
    float (*uvs)[2];          /* may be NULL; v = 0 is an image's top row */
    uint8_t (*colors)[4];     /* may be NULL; sRGB and one unused byte; multiplies the diffuse colour */
    uint32_t (*triangles)[3]; /* the front is counter-clockwise */
};

enum rt_texel_format {
    RT_TEXELS_RGBA8,     /* 0 to 255, as in the file */
    RT_TEXELS_RGB_FLOAT, /* linear and finite */
};

struct rt_image {
    atomic_uint reference_count;
    uint32_t width, height;
    uint32_t format; /* enum rt_texel_format */
    void *texels;    /* row by row from the top */
};

/* A new asset is zeroed and has one reference. Dropping NULL is harmless. */
struct rt_mesh *rt_mesh_new(void);
struct rt_mesh *rt_mesh_hold(struct rt_mesh *mesh);
void rt_mesh_drop(struct rt_mesh *mesh);
/* Round the vertices that triangles use. */
struct rt_box rt_mesh_bounds(const struct rt_mesh *mesh);

struct rt_image *rt_image_new(void);
struct rt_image *rt_image_hold(struct rt_image *image);
void rt_image_drop(struct rt_image *image);
size_t rt_image_bytes(const struct rt_image *image);
