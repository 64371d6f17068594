/* worker/render/prepare/traits.h: what shading asks of an object and its material, as bits that a lane can hold. */
#pragma once

#include "common/scene/scene.h"

enum surface_trait {
    TRAIT_GLOWS = 1 << 0,
    TRAIT_UNLIT = 1 << 1,

    /* Of the course's materials. */
    TRAIT_TWO_SIDED = 1 << 2,
    TRAIT_THIN = 1 << 3,
    TRAIT_CLEAR = 1 << 4,    /* refracts */
    TRAIT_SPECULAR = 1 << 5, /* sends mirror or glass rays */
    TRAIT_PHONG = 1 << 6,    /* the highlight goes by the mirror direction, not the half vector */
    TRAIT_MODIFIED = 1 << 7, /* the highlight is weighted by the light's cosine */
    TRAIT_NORMALIZED = 1 << 8,
    TRAIT_TORRANCE = 1 << 9,

    /* Of the layered one. */
    TRAIT_LAYERED = 1 << 10,
    TRAIT_DARK_BACK = 1 << 11, /* only the front glows */
    TRAIT_CURVED = 1 << 12,    /* a mesh whose normals stand for a rounder shape */
    TRAIT_SOLID = 1 << 13,
    TRAIT_TINTED = 1 << 14, /* has a specular weight or tint */
    TRAIT_TRANSMITS = 1 << 15,
    TRAIT_COAT = 1 << 16,
    TRAIT_SHEEN = 1 << 17,
    TRAIT_ANISOTROPIC = 1 << 18,
    TRAIT_FILM = 1 << 19,
    TRAIT_TRANSLUCENT = 1 << 20,
    TRAITS_OF_LAYERS = (1 << 21) - TRAIT_TINTED,
};

static inline bool material_is_clear(const struct rt_material *material)
{
    return material->kind == RT_MATERIAL_DIELECTRIC ||
           (material->kind == RT_MATERIAL_WEIGHTED && !rt_is_zero(material->transmission));
}

int32_t traits_of(const struct rt_scene *scene, const struct rt_object *object);
/* The enum albedo_table bits that the scene's materials need. */
unsigned albedo_tables_of(const struct rt_scene *scene);
