/* worker/render/prepare/texturing.h: a scene's textures, made ready to be looked up. */
#pragma once

#include "common/base/pool.h"
#include "common/scene/scene.h"
#include "worker/render/control.h"
#include "worker/render/prepare/derived.h"
#include "worker/render/prepare/tangents.h"
#include "worker/render/prepare/texels.h"

struct laid_texture {
    const struct rt_texture *source;
    const struct laid_texture *next_tile;
    float own_from_mesh[2][3]; /* coordinates */
    float texels_per_unit;     /* of the mesh's coordinates */
    /* What filtering gives is divided by these, and then the colour loses this curve. */
    float color_divisor, alpha_divisor;
    enum rt_texture_curve late_curve;
    enum rt_texel_format format;
    struct texel_map map;
};

/* A material's bit for each slot that has a texture, and these. */
enum { USES_SLOTS = (1 << RT_SLOT_COUNT) - 1, USES_EDGES = 1 << RT_SLOT_COUNT /* for a scale or a tangent */ };

struct texturing {
    struct laid_texture *textures;
    uint32_t *uses; /* by material */
    /* By mesh and set of coordinates; NULL where they are stored, or not needed. */
    const struct vertex_tangents *(*tangents)[RT_UV_SETS_MAX];
    bool has_levels; /* some texture goes by the ray's footprint */
    struct derived_holder derived;
};

/* False if cancelled; release it either way. */
bool texturing_init(struct texturing *texturing, const struct rt_scene *scene, struct derived_cache *cache,
                    struct rt_pool *pool, struct render_control *control);
void texturing_release(struct texturing *texturing);

static inline bool material_is_anisotropic(const struct rt_material *material)
{
    return material->kind == RT_MATERIAL_LAYERED && material->layers.anisotropy != 0;
}

/* The coordinates that give an anisotropic material its tangents. */
static inline uint32_t anisotropy_uv_set(const struct rt_scene *scene, const struct rt_material *material)
{
    uint32_t normal = material->textures[RT_SLOT_NORMAL];
    uint32_t index = normal != RT_NONE ? normal : material->textures[RT_SLOT_ANISOTROPY];
    return index != RT_NONE ? scene->textures[index].uv_set : 0;
}

static inline bool texture_is_course(const struct laid_texture *texture)
{
    return texture->source->wrap == RT_WRAP_COURSE;
}

/* Where the set lacks the tile, its first stands in. */
static inline const struct laid_texture *texture_tile(const struct laid_texture *first, int32_t number)
{
    const struct laid_texture *tile = first;
    while ((int32_t)tile->source->udim_tile != number) {
        if (!tile->next_tile) {
            return first;
        }
        tile = tile->next_tile;
    }
    return tile;
}

static inline enum rt_texture_part texture_part(const struct laid_texture *texture, enum rt_texture_part of_slot)
{
    return texture->source->part == RT_PART_OF_SLOT ? of_slot : texture->source->part;
}
