/* common/scene/sampling.h: how many rays a pixel takes, and how they carry light. */
#pragma once

#include <stdint.h>

enum rt_sample_pattern {
    RT_PATTERN_JITTERED, /* stratified; a single sample goes through the pixel's centre */
    RT_PATTERN_GRID,     /* the centres of a regular grid's cells */
    RT_PATTERN_RANDOM,   /* independent points in the pixel */
};

/* How samples spread round their pixel's centre. The width is in pixels, and means what it does in Blender. */
enum rt_pixel_filter { RT_PIXEL_BOX, RT_PIXEL_GAUSSIAN, RT_PIXEL_BLACKMAN_HARRIS };

enum rt_shutter {
    RT_SHUTTER_OPEN,    /* each sample has its own time in [0, 1) */
    RT_SHUTTER_STILL,   /* time 0 */
    RT_SHUTTER_ROLLING, /* time follows the pixel's place in the frame */
};

enum rt_integrator { RT_INTEGRATOR_WHITTED, RT_INTEGRATOR_PATH };

enum rt_path_option {
    RT_PATH_IMPORTANCE = 1 << 0,
    RT_PATH_NEXT_EVENT = 1 << 1,
    RT_PATH_MIS = 1 << 2,
    RT_PATH_ROULETTE = 1 << 3,
    /* As in Cycles: depth_max and the limits by kind hold with roulette too, and one ray past them finds what glows. */
    RT_PATH_LIMITS = 1 << 4,
};

struct rt_sampling {
    uint32_t count, seed;
    uint32_t pattern;   /* enum rt_sample_pattern */
    uint32_t grid_side; /* of RT_PATTERN_GRID, whose points repeat if count is larger; 0 fits the grid to count */
    uint32_t shutter;   /* enum rt_shutter */
    float value_max;    /* cap on each channel of each sample; 0 for none */
    float noise_target; /* a pixel stops once its relative error is under this; 0 takes every sample */
    uint32_t filter;    /* enum rt_pixel_filter */
    float filter_width; /* of any but the box */
};

struct rt_transport {
    uint32_t integrator;                                /* enum rt_integrator */
    uint32_t depth_max;                                 /* bounces after the camera ray */
    uint32_t path_options;                              /* enum rt_path_option bits */
    uint32_t roulette_depth;                            /* the first depth at which roulette applies */
    uint32_t splitting;                                 /* bounce rays at the camera ray's hit, at least 1 */
    uint32_t diffuse_max, glossy_max, transmission_max; /* bounces of each kind, under RT_PATH_LIMITS */
    /* These three are Cycles' own, for the path tracer, and 0 turns each off. */
    float direct_clamp, indirect_clamp; /* cap on the mean channel of each light that a path finds */
    float glossy_blur;                  /* roughens layered surfaces behind a bounce of lower density than this */
};
