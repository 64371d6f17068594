/* worker/render/prepare/traits.h: what shading asks of an object and its material, as bits that a lane can hold. */
#pragma once

#include "common/scene/scene.h"

enum surface_trait {
    TRAIT_GLOWS = 1 << 0,
    TRAIT_UNLIT = 1 << 1,
    TRAIT_BLENDS = 1 << 2, /* a ray meets it by chance */
    TRAIT_CHOOSY = 1 << 3, /* some kinds of ray pass it, or its back */

    /* Of the course's materials. */
    TRAIT_TWO_SIDED = 1 << 4,
    TRAIT_THIN = 1 << 5,
    TRAIT_CLEAR = 1 << 6,    /* refracts */
    TRAIT_SPECULAR = 1 << 7, /* sends mirror or glass rays */
    TRAIT_PHONG = 1 << 8,    /* the highlight goes by the mirror direction, not the half vector */
    TRAIT_MODIFIED = 1 << 9, /* the highlight is weighted by the light's cosine */
    TRAIT_NORMALIZED = 1 << 10,
    TRAIT_TORRANCE = 1 << 11,

    /* Of the layered one. */
    TRAIT_LAYERED = 1 << 12,
    TRAIT_DARK_BACK = 1 << 13, /* only the front glows */
    TRAIT_CURVED = 1 << 14,    /* a mesh whose normals stand for a rounder shape */
    TRAIT_SOLID = 1 << 15,
    TRAIT_TINTED = 1 << 16, /* has a specular weight or tint */
    TRAIT_TRANSMITS = 1 << 17,
    TRAIT_COAT = 1 << 18,
    TRAIT_SHEEN = 1 << 19,
    TRAIT_ANISOTROPIC = 1 << 20,
    TRAIT_FILM = 1 << 21,
    TRAIT_TRANSLUCENT = 1 << 22,
    TRAITS_OF_LAYERS = 2 * TRAIT_TRANSLUCENT - TRAIT_TINTED, /* those with values in struct layers */
    TRAIT_BURLEY = 1 << 23,
    TRAIT_SINGLE_SCATTER = 1 << 24,

    TRAIT_CATCHER = 1 << 28,
    TRAIT_HOLDOUT = 1 << 29,
};

static inline bool material_is_clear(const struct rt_material *material)
{
    return material->kind == RT_MATERIAL_DIELECTRIC ||
           (material->kind == RT_MATERIAL_WEIGHTED && !rt_is_zero(material->transmission));
}

int32_t traits_of(const struct rt_scene *scene, const struct rt_object *object);
/* The enum albedo_table bits that the scene's materials need. */
unsigned albedo_tables_of(const struct rt_scene *scene);
