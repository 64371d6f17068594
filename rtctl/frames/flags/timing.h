/* rtctl/frames/flags/timing.h: the flags about time. */
#pragma once

#include "common/cli/options.h"

#include <stdbool.h>

/* Zeroed, they leave everything to the scene. */
struct time_options {
    bool animate, loops, has_time, has_shutter;
    bool animate_if_possible; /* --frames or --video can mean nothing else on an animated file */
    bool orbits;              /* the shutter then has the camera's turn to blur, and starts no clip */
    double time_s;
    double shutter; /* in frames */
    float fps;
    const char *clip;
};

#define TIME_OPTIONS_NONE ((struct time_options){0})

/* An argp child whose input is a struct time_options. */
extern const struct argp time_options_argp;

/* Takes 24, 29.97 or 30000/1001. */
float timing_read_fps(struct argp_state *state, const char *text);
