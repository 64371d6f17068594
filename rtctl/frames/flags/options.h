/* rtctl/frames/flags/options.h: the arguments that say which frames to make, the same for render, submit and check. */
#pragma once

#include "common/cli/options.h"
#include "common/scene/camera.h"
#include "rtctl/frames/flags/reading.h"
#include "rtctl/frames/flags/selection.h"
#include "rtctl/frames/flags/surroundings.h"
#include "rtctl/frames/flags/timing.h"

/* A choice that the user left to the scene. */
enum { FROM_SCENE = -1 };

struct view_options {
    bool has_look_from, has_look_at;
    double look_from[3], look_at[3]; /* map coordinates need more than a float */
    struct rt_vec3 up;               /* zero keeps the camera's */
    double fov_degrees;              /* 0 keeps the camera's */
    uint32_t width, height;
    double scale; /* of the scene's own size; 0 if not given */
    uint32_t orbit_count;
};

struct output_options {
    int format;        /* enum rt_file_format, or FROM_SCENE */
    int tone_operator; /* enum rt_tone_operator, or FROM_SCENE; RT_TONE_LINEAR stands for none */
    double exposure;
    const char *lut;
    bool lut_takes_light; /* scene-linear values, in place of a tone operator; and not display values, after one */
    uint32_t bit_depth;   /* 0 if not given */
    bool srgb, transparent, name_by_file, denoise, multilayer;
    uint32_t passes; /* bit n for channel n */
};

struct frame_options {
    char **arguments; /* scene files and folders; points into argv */
    size_t argument_count;
    const char *destination; /* NULL without -o */
    const char *camera;
    struct selection frames;
    bool skip_existing;
    struct rt_rect region;       /* empty for the whole frame */
    uint32_t samples, tile_side; /* 0 if not given */
    int64_t seed;                /* or FROM_SCENE, as are the next three */
    int pattern, integrator;
    double noise;
    bool draft;
    const char *video; /* NULL without --video */
    struct reading_options reading;
    struct time_options time;
    struct surroundings_options surroundings;
    struct view_options view;
    struct output_options output;
};

/* An argp child whose input is a struct frame_options. It also takes the SCENE... arguments. */
extern const struct argp frame_options_argp;

/* As --aov spells them, by enum rt_channel. */
extern const char *const channel_names[];
