/* common/import/model/materials.h: a model's materials in the renderer's terms. */
#pragma once

#include "common/import/model/cutout.h"
#include "common/import/model/reader.h"

/* The renderer has one pair of texture coordinates a vertex, so a material's choice is baked into its meshes. */
struct uv_mapping {
    unsigned set;
    float matrix[2][3]; /* row by row, for v that runs down the image */
};

/* The first part that wears a material sets the scale of what the file gives no length for. */
struct wearer {
    const struct rt_mesh *mesh;
    float thickness; /* in world units */
};

/* Loads the images of all materials. */
void materials_prepare(struct model_reader *reader);
struct uv_mapping materials_uv_mapping(struct model_reader *reader, const struct aiMaterial *source);
/* Has no image unless the material's mask has holes. */
struct cutout materials_cutout(struct model_reader *reader, const struct aiMaterial *source);
/* Adds the material's textures to the scene, but not the material. */
struct rt_material materials_convert(struct model_reader *reader, const struct aiMaterial *source,
                                     const struct wearer *wearer);
/* For a part that has none. */
struct rt_material materials_plain(const struct rt_mesh *mesh);
