/* common/scene/material.h: how surfaces look. There are the course's kinds, and one layered material. */
#pragma once

#include "common/base/index.h"
#include "common/math/vector.h"

enum rt_material_kind {
    RT_MATERIAL_PLAIN,
    RT_MATERIAL_MIRROR,     /* adds mirror times the reflection */
    RT_MATERIAL_CONDUCTOR,  /* the same, times the conductor's Fresnel term */
    RT_MATERIAL_DIELECTRIC, /* adds reflection and refraction by Fresnel, and absorbs inside */
    RT_MATERIAL_WEIGHTED,   /* adds mirror times the reflection and transmission times the refraction */
    RT_MATERIAL_LAYERED,    /* glTF's metallic-roughness model with its extensions */
};

enum rt_brdf {
    RT_BRDF_BLINN_PHONG,
    RT_BRDF_PHONG,
    RT_BRDF_MODIFIED_BLINN_PHONG,
    RT_BRDF_MODIFIED_PHONG,
    RT_BRDF_TORRANCE_SPARROW,
};

enum rt_material_flag {
    RT_BRDF_NORMALIZED = 1 << 0,
    RT_BRDF_DIFFUSE_FRESNEL = 1 << 1,
    RT_FRESNEL_SCHLICK = 1 << 2,
    RT_LAYERS_SOLID = 1 << 3,      /* transmitted light enters a volume; without this the surface is a thin wall */
    RT_LAYERS_UNLIT = 1 << 4,      /* the hit returns its base colour and nothing else */
    RT_LAYERS_GLOSSINESS = 1 << 5, /* `roughness` times its texture is one minus the roughness */
    RT_LAYERS_BURLEY = 1 << 6,     /* the base is Burley's diffuse, and no layer dims it, as in Blender before 4.0 */
    RT_LAYERS_SINGLE_SCATTER = 1 << 7, /* light that bounces more than once among the facets is lost */
    RT_MATERIAL_FLAGS_ALL = (1 << 8) - 1,
};

/* From RT_SLOT_EMISSION on, a texture multiplies the value of that name. One that gives a single number takes it from
 * the part named here, which is glTF's, unless the texture names another. */
enum rt_texture_slot {
    RT_SLOT_DIFFUSE,
    RT_SLOT_SPECULAR, /* replaces specular */
    RT_SLOT_UNLIT,    /* the hit returns this colour and nothing else */
    RT_SLOT_NORMAL,
    RT_SLOT_EMISSION,
    RT_SLOT_ROUGHNESS,       /* green */
    RT_SLOT_METALLIC,        /* blue */
    RT_SLOT_ALPHA,           /* alpha */
    RT_SLOT_SPECULAR_WEIGHT, /* alpha */
    RT_SLOT_SPECULAR_TINT,
    RT_SLOT_TRANSMISSION,   /* red */
    RT_SLOT_COAT,           /* red */
    RT_SLOT_COAT_ROUGHNESS, /* green */
    RT_SLOT_COAT_NORMAL,    /* a map with green up; without one the coat has the unmapped normal */
    RT_SLOT_SHEEN,
    RT_SLOT_SHEEN_ROUGHNESS, /* alpha */
    RT_SLOT_ANISOTROPY,      /* red and green give a direction, and blue multiplies */
    RT_SLOT_IRIDESCENCE,     /* red */
    RT_SLOT_FILM_THICKNESS,  /* green runs from the least thickness to the most; without a texture it is the most */
    RT_SLOT_TRANSLUCENCY,    /* alpha */
    RT_SLOT_TRANSLUCENCY_TINT,
    RT_SLOT_COUNT,
};

enum rt_diffuse_mode { RT_DIFFUSE_REPLACE, RT_DIFFUSE_BLEND, RT_DIFFUSE_MULTIPLY };

enum rt_normal_mode {
    RT_NORMAL_MAP_GREEN_DOWN, /* green points down the image, as in course scenes */
    RT_NORMAL_MAP_GREEN_UP,   /* as in glTF */
    RT_NORMAL_BUMP,           /* the course's: by the difference between neighbouring texels */
    RT_NORMAL_HEIGHT,         /* the texture's value times its strength is a height in the world's units */
};

/* A surface's alpha is the product of the material's, its texture's and the mesh's linear colours'. */
enum rt_alpha_mode {
    RT_ALPHA_OPAQUE,
    RT_ALPHA_MASK,  /* the surface is absent where alpha is under the cutoff */
    RT_ALPHA_BLEND, /* a ray meets it with that chance */
};

/* What only RT_MATERIAL_LAYERED has. Each value is that of the glTF extension named beside it. */
struct rt_layers {
    float specular_weight; /* specular */
    struct rt_vec3 specular_tint;
    float transmission;         /* transmission */
    float dispersion;           /* dispersion: 20 over the Abbe number */
    float coat, coat_roughness; /* clearcoat */
    struct rt_vec3 sheen;       /* sheen */
    float sheen_roughness;
    float anisotropy, anisotropy_rotation; /* anisotropy; in radians from the tangent */
    float iridescence, film_index;         /* iridescence */
    float film_min_nm, film_max_nm;
    float translucency; /* diffuse_transmission */
    struct rt_vec3 translucency_tint;
};

struct rt_material {
    uint32_t name;  /* for rt_scene_name */
    uint32_t kind;  /* enum rt_material_kind */
    uint32_t brdf;  /* enum rt_brdf */
    uint32_t flags; /* enum rt_material_flag bits */
    struct rt_vec3 ambient, specular, mirror, transmission;
    float exponent, absorption_index;

    /* Of the values above, the layered material uses only ambient. */
    struct rt_vec3 diffuse;    /* its base colour */
    struct rt_vec3 absorption; /* per unit of length inside a solid */
    struct rt_vec3 emission;   /* radiance; makes a mesh or sphere a light */
    float refraction_index;    /* in a layered material, 0 makes specular_tint the head-on reflectance, as in glTF */
    float roughness, metallic;
    struct rt_layers layers;

    uint32_t alpha_mode; /* enum rt_alpha_mode */
    float alpha, alpha_cutoff;
    uint32_t textures[RT_SLOT_COUNT]; /* texture indices, or RT_NONE */
    uint32_t diffuse_mode;            /* enum rt_diffuse_mode */
    uint32_t normal_mode;             /* enum rt_normal_mode */
};

/* A plain one that reflects nothing. */
struct rt_material rt_material_black(void);
/* A white, rough, opaque dielectric of index 1.5, whose textures follow glTF's conventions. */
struct rt_material rt_material_layered(void);
