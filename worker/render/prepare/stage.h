/* worker/render/prepare/stage.h: a scene with everything that the kernel looks up. Read-only while tracing. */
#pragma once

#include "common/scene/scene.h"
#include "worker/render/bvh/world.h"
#include "worker/render/prepare/environment.h"

/* What shading asks of an object and its material, as bits that a lane can hold. */
enum surface_trait {
    TRAIT_TWO_SIDED = 1 << 0,
    TRAIT_THIN = 1 << 1,
    TRAIT_CLEAR = 1 << 2,    /* refracts */
    TRAIT_SPECULAR = 1 << 3, /* sends mirror or glass rays */
    TRAIT_LAYERED = 1 << 4,
    TRAIT_PHONG = 1 << 5,    /* the highlight goes by the mirror direction, not the half vector */
    TRAIT_MODIFIED = 1 << 6, /* the highlight is weighted by the light's cosine */
    TRAIT_NORMALIZED = 1 << 7,
    TRAIT_TORRANCE = 1 << 8,
    TRAIT_GLOWS = 1 << 9,
    TRAIT_UNLIT = 1 << 10,
    TRAIT_TINTED = 1 << 11, /* from here on, the parts of a layered material that are in use */
    TRAIT_TRANSMITS = 1 << 12,
    TRAIT_COAT = 1 << 13,
    TRAIT_SHEEN = 1 << 14,
    TRAIT_ANISOTROPIC = 1 << 15,
    TRAIT_FILM = 1 << 16,
    TRAIT_TRANSLUCENT = 1 << 17,
};

static inline bool material_is_clear(const struct rt_material *material)
{
    return material->kind == RT_MATERIAL_DIELECTRIC ||
           (material->kind == RT_MATERIAL_WEIGHTED && !rt_is_zero(material->transmission));
}

struct object_space {
    struct rt_transform object_from_world;
    float stretch;         /* about the most by which the object's transform lengthens anything */
    float volume_scale;    /* the size of its determinant */
    uint32_t source_index; /* if the object is sampled as a light; else RT_NONE */
    int32_t traits;        /* enum surface_trait bits */
    bool transformed, moves;
    bool mapped; /* has textures or vertex colours */
};

/* A light other than the environment, or an object that glows. */
struct source {
    const struct rt_light *light; /* NULL for an object */
    struct rt_vec3 edges[2];      /* of an area light */
    uint32_t object_index;
    const struct distribution *triangles; /* a glowing mesh's, by area */
};

enum { GGX_TABLE_SIDE = 32 };

/* The share of light that a GGX lobe reflects is f0 * scale + bias. By roughness, then the root of the view's cosine.
 */
struct ggx_table {
    float scale[GGX_TABLE_SIDE * GGX_TABLE_SIDE], bias[GGX_TABLE_SIDE * GGX_TABLE_SIDE];
};

struct stage {
    const struct rt_scene *scene;
    struct world *world;
    struct object_space *placements; /* by object */
    bool moves;                      /* some object or light does */

    struct source *sources;
    uint32_t source_count;
    struct distribution sources_by_power;
    struct distribution *mesh_areas; /* by mesh; filled for those that glow */
    struct environment environment;
    const struct ggx_table *ggx_table; /* if any material needs it */
};

/* Sets all but world and ggx_table. False if cancelled; release the stage either way. */
bool stage_init(struct stage *stage, const struct rt_scene *scene, struct render_control *control);
void stage_release(struct stage *stage);
