/* common/scene/camera.h: all that makes one frame of a scene: the view, the sampling and the files to write. */
#pragma once

#include "common/math/vector.h"
#include "common/scene/limits.h"

#include <stdint.h>

/* Pixels, counted from the full frame's top left. */
struct rt_rect {
    uint32_t x, y, width, height;
};

enum rt_channel {
    RT_CHANNEL_COLOR,  /* 3 planes: the mean of the samples, in the scene's own units */
    RT_CHANNEL_ALPHA,  /* 1: the share of camera rays that hit. With it, those that miss add no colour */
    RT_CHANNEL_DEPTH,  /* 1: the mean distance along the gaze over the camera rays that hit; 0 if none does */
    RT_CHANNEL_NORMAL, /* 3: the mean shading normal in world space, -1 to 1 */
    RT_CHANNEL_ALBEDO, /* 3: the mean surface colour, 0 to 1 */
    RT_CHANNEL_ID,     /* 1: one more than the index of the object that the first sample hits; 0 for a miss */
    RT_CHANNEL_COUNT,
};

enum rt_file_format { RT_FORMAT_PNG, RT_FORMAT_BMP, RT_FORMAT_PPM, RT_FORMAT_EXR, RT_FORMAT_HDR, RT_FORMAT_PFM };

enum rt_tone_operator {
    RT_TONE_BYTES,        /* 255 is white: clamp and truncate, with no gamma */
    RT_TONE_LINEAR,       /* 1 is white: clamp, then gamma */
    RT_TONE_PHOTOGRAPHIC, /* this and the next two measure the whole frame */
    RT_TONE_FILMIC,
    RT_TONE_ACES,
};

/* How colour becomes bytes. Float formats take only the exposure. */
struct rt_tonemap {
    uint32_t kind;  /* enum rt_tone_operator */
    float exposure; /* stops */
    float key, burn_percent, saturation;
    float gamma;                          /* 0 for the sRGB curve */
    float fixed_log_average, fixed_white; /* if the first is above 0, they stand in for the frame's own */
};

struct rt_output {
    char name[RT_NAME_BYTES]; /* a file name with no folder */
    uint32_t format;          /* enum rt_file_format */
    uint32_t channel;         /* enum rt_channel, other than alpha */
    uint32_t transparent;     /* adds alpha to colour */
    struct rt_tonemap tonemap;
};

enum rt_sample_pattern {
    RT_PATTERN_JITTERED, /* stratified; a single sample goes through the pixel's centre */
    RT_PATTERN_GRID,     /* the centres of a regular grid's cells */
    RT_PATTERN_RANDOM,   /* independent points in the pixel */
};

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
};

struct rt_view {
    struct rt_vec3 position, motion;        /* at time t the eye is at position + t * motion */
    struct rt_vec3 right, up, forward;      /* orthonormal, of either handedness */
    float x_left, x_right, y_bottom, y_top; /* the image rectangle at distance 1 */
    float lens_side;                        /* of a square lens; 0 for a pinhole */
    float focus_distance;
    uint32_t focus_along_ray; /* the sharp surface is a sphere round the eye, not a plane */
};

struct rt_sampling {
    uint32_t count, seed;
    uint32_t pattern;   /* enum rt_sample_pattern */
    uint32_t grid_side; /* of RT_PATTERN_GRID, whose points repeat if count is larger; 0 fits the grid to count */
    uint32_t shutter;   /* enum rt_shutter */
    float value_max;    /* cap on each channel of each sample; 0 for none */
    float noise_target; /* a pixel stops once its relative error is under this; 0 takes every sample */
};

struct rt_transport {
    uint32_t integrator;     /* enum rt_integrator */
    uint32_t depth_max;      /* bounces after the camera ray */
    uint32_t path_options;   /* enum rt_path_option bits */
    uint32_t roulette_depth; /* the first depth at which roulette applies */
    uint32_t splitting;      /* bounce rays at the camera ray's hit, at least 1 */
};

struct rt_camera {
    char name[RT_NAME_BYTES];
    struct rt_view view;
    struct rt_vec3 up_hint; /* unit; the upright that the scene gave, about which an orbit turns */
    uint32_t width, height;
    struct rt_rect region; /* the part that is rendered and written */
    struct rt_sampling sampling;
    struct rt_transport transport;
    uint32_t output_count;
    struct rt_output outputs[RT_OUTPUTS_MAX];
};

/* The channels that the camera's outputs need, with bit n for channel n. */
uint32_t rt_camera_channels(const struct rt_camera *camera);
