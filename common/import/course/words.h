/* common/import/course/words.h: the native format's vocabulary, which its reader and its writer share. */
#pragma once

#include "common/scene/scene.h"

/* What a texture is used for: a DecalMode, or a key of a material's Maps. */
struct texture_use {
    const char *word;
    enum rt_texture_slot slot;
    uint32_t mode; /* of the diffuse or the normal slot */
};

/* A number or colour of the layered material. Its default and range are those of the record's field. */
struct layer_key {
    const char *name;
    uint32_t tag;
};

struct flag_key {
    const char *name;
    uint32_t bit;
};

/* Each list ends in a NULL word or name. */
extern const struct texture_use TEXTURE_USES[];
extern const struct layer_key LAYER_KEYS[];
extern const struct flag_key LAYER_FLAGS[], OBJECT_FLAGS[];
extern const char *const ALPHA_MODES[], *const TEXTURE_WRAPS[], *const TEXTURE_PARTS[], *const LIGHT_ELEMENTS[];

/* By its word in any letter case; or NULL. */
const struct texture_use *texture_use_of(const char *word);

/* A mesh file is these bytes, and then a mesh as common/scene/stored_assets.h reads it. That is little-endian 32-bit
 * values: the counts of vertices and triangles, a set of bits, the positions, the arrays that the bits name, and three
 * vertex numbers from 0 for each triangle. Bit 0 is normals, 1 is u v, 2 is four sRGB bytes, 3 is tangents, 4 is tints,
 * and 5 to 11 are further u v sets. */
#define MESH_FILE_MAGIC "rtmesh1\n"
