/* common/scene/light.h: lamps and the sky. Surfaces that glow are materials. */
#pragma once

#include "common/base/index.h"
#include "common/math/vector.h"

enum rt_light_kind {
    RT_LIGHT_POINT,
    RT_LIGHT_SPOT,
    RT_LIGHT_DIRECTIONAL,
    RT_LIGHT_AREA,        /* the course's: a square that shines from both faces, and that rays never hit */
    RT_LIGHT_ENVIRONMENT, /* what rays that miss see; a scene has one at most */
    RT_LIGHT_RECTANGLE,   /* this and the next shine from one face */
    RT_LIGHT_DISC,
    RT_LIGHT_KIND_COUNT,
};

enum rt_environment_mapping { RT_MAPPING_LATLONG, RT_MAPPING_PROBE };

enum rt_light_flag {
    RT_LIGHT_HIDDEN = 1 << 0,      /* camera rays see the scene's background in place of this environment */
    RT_LIGHT_SMOOTH_EDGE = 1 << 1, /* a spot's ramp r becomes 3r^2 - 2r^3 */
    RT_LIGHT_NO_SHADOW = 1 << 2,   /* nothing blocks this lamp */
};

/* A lamp that has a size shows in reflections, but camera rays do not see it, and it blocks no ray. */
struct rt_light {
    uint32_t kind;        /* enum rt_light_kind */
    uint32_t flags;       /* enum rt_light_flag bits */
    struct rt_vec3 color; /* intensity, a sun's irradiance, or radiance; multiplies an environment's texels */
    struct rt_vec3 position, motion; /* at time t the light is at position + t * motion */
    struct rt_vec3 direction;        /* unit: the way the light travels, or a flat light's normal */
    float side;                      /* of an area light; a rectangle's width, which lies along `across` */
    float height;                    /* of a rectangle */
    float radius;                    /* of a disc, or of the ball that a point or spot lamp is, at the same intensity */
    float angle;                     /* the sun's diameter in radians, at the same irradiance */
    /* A rectangle's or disc's radiance falls from its normal as 1 - tan(a) / tan(spread / 2), at the same power. In
     * radians; 0 for the whole half space. */
    float spread;
    float range;                /* a point or spot lamp fades to nothing at this distance, as in glTF; 0 for never */
    float cos_inner, cos_outer; /* a spot is full inside the first and dark outside the second */
    uint32_t falloff_power;     /* 1, 2 or 4: raises a spot's ramp, which is linear in the cosine */
    uint32_t image_index;       /* an environment's image, or RT_NONE for an even colour */
    uint32_t mapping;           /* enum rt_environment_mapping */
    /* Unit. An environment's own x and y axes lie along these two, or along the world's if both are zero. */
    struct rt_vec3 across, zenith;
    uint32_t node_index; /* 0 in a still. With a node, the position and axes are in that node's space */
};
