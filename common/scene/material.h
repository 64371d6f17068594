/* common/scene/material.h: how surfaces look, and the lights that fall on them. */
#pragma once

#include "common/base/index.h"
#include "common/math/vector.h"

#include <stdint.h>

enum rt_texture_kind { RT_TEXTURE_IMAGE, RT_TEXTURE_PERLIN, RT_TEXTURE_CHECKERBOARD };
enum rt_texture_filter { RT_FILTER_NEAREST, RT_FILTER_BILINEAR };
enum rt_texture_curve { RT_CURVE_LINEAR, RT_CURVE_GAMMA_22, RT_CURVE_SRGB };

enum rt_texture_wrap {
    RT_WRAP_COURSE, /* coordinates repeat, texels sit at cell corners, and the filter clamps at the edges */
    RT_WRAP_REPEAT, /* in this and the next two, texels sit at cell centres */
    RT_WRAP_CLAMP,
    RT_WRAP_MIRROR,
};

struct rt_texture {
    uint32_t kind; /* enum rt_texture_kind */
    uint32_t image_index;
    uint32_t filter;  /* enum rt_texture_filter */
    uint32_t wrap;    /* enum rt_texture_wrap */
    float normalizer; /* divides a texel */
    uint32_t curve;   /* enum rt_texture_curve; undone after that division */
    float strength;   /* a bump map's factor; scales a normal map's tilt */
    float scale;      /* of noise and checkerboard */
    uint32_t octave_count, noise_is_absolute;
    float checker_offset;
    struct rt_vec3 black, white;
};

enum rt_material_kind {
    RT_MATERIAL_PLAIN,
    RT_MATERIAL_MIRROR,     /* adds mirror times the reflection */
    RT_MATERIAL_CONDUCTOR,  /* the same, times the conductor's Fresnel term */
    RT_MATERIAL_DIELECTRIC, /* adds reflection and refraction by Fresnel, and absorbs inside */
    RT_MATERIAL_WEIGHTED,   /* adds mirror times the reflection and transmission times the refraction */
    RT_MATERIAL_GGX,        /* metallic-roughness as in glTF, with diffuse as the base colour */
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
};

enum rt_texture_slot {
    RT_SLOT_DIFFUSE,
    RT_SLOT_SPECULAR, /* replaces specular */
    RT_SLOT_UNLIT,    /* the hit returns this colour and nothing else */
    RT_SLOT_NORMAL,
    RT_SLOT_EMISSION,        /* multiplies emission */
    RT_SLOT_METAL_ROUGHNESS, /* green multiplies roughness, and blue metallic */
    RT_SLOT_COUNT,
};

enum rt_diffuse_mode { RT_DIFFUSE_REPLACE, RT_DIFFUSE_BLEND, RT_DIFFUSE_MULTIPLY };

enum rt_normal_mode {
    RT_NORMAL_MAP_GREEN_DOWN, /* green points down the image, as in course scenes */
    RT_NORMAL_MAP_GREEN_UP,   /* as in glTF */
    RT_NORMAL_BUMP,
};

struct rt_material {
    uint32_t kind;  /* enum rt_material_kind */
    uint32_t brdf;  /* enum rt_brdf; RT_MATERIAL_GGX ignores it */
    uint32_t flags; /* enum rt_material_flag bits */
    struct rt_vec3 ambient, diffuse, specular, mirror, transmission;
    struct rt_vec3 absorption; /* per unit of length inside a dielectric */
    struct rt_vec3 emission;   /* radiance; makes a mesh or sphere a light */
    float exponent, refraction_index, absorption_index, roughness, metallic;
    uint32_t textures[RT_SLOT_COUNT]; /* texture indices, or RT_NONE */
    uint32_t diffuse_mode;            /* enum rt_diffuse_mode */
    uint32_t normal_mode;             /* enum rt_normal_mode */
};

#define RT_MATERIAL_BLACK                                                                                              \
    ((struct rt_material){                                                                                             \
        .exponent = 1, .refraction_index = 1, .textures = {RT_NONE, RT_NONE, RT_NONE, RT_NONE, RT_NONE, RT_NONE}})

enum rt_light_kind {
    RT_LIGHT_POINT,
    RT_LIGHT_SPOT,
    RT_LIGHT_DIRECTIONAL,
    RT_LIGHT_AREA,        /* a square that shines from both faces, and that rays never hit */
    RT_LIGHT_ENVIRONMENT, /* what rays that miss see; a scene has one at most */
};

enum rt_environment_mapping { RT_MAPPING_LATLONG, RT_MAPPING_PROBE };

struct rt_light {
    uint32_t kind;                   /* enum rt_light_kind */
    struct rt_vec3 color;            /* intensity or radiance; multiplies an environment's texels */
    struct rt_vec3 position, motion; /* at time t the light is at position + t * motion */
    struct rt_vec3 direction;        /* unit: the way the light travels, or an area light's normal */
    float side;                      /* of an area light */
    float cos_inner, cos_outer;      /* a spot is full inside the first and dark outside the second */
    uint32_t falloff_power;          /* 1, 2 or 4: raises a spot's ramp, which is linear in the cosine */
    uint32_t image_index;            /* an environment's image, or RT_NONE for an even colour */
    uint32_t mapping;                /* enum rt_environment_mapping */
};
