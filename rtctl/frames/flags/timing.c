#include "rtctl/frames/flags/timing.h"

#include "common/scene/limits.h"

#include <stdlib.h>

enum { KEY_TIME = 0x800, KEY_CLIP, KEY_ANIMATE, KEY_FPS, KEY_LOOP, KEY_SHUTTER };

static const struct argp_option option_table[] = {
    {0, 0, 0, 0, "Time:", 9},
    {"time", KEY_TIME, "SECONDS", 0, "One still, posed at this time", 0},
    {"animate", KEY_ANIMATE, 0, 0, "Every frame of the clip, as NAME_0001.png and so on", 0},
    {"clip", KEY_CLIP, "NAME", 0, "Play only the animation of this name or number; 'rtctl check' lists them", 0},
    {"fps", KEY_FPS, "N", 0, "Frames a second, such as 30 or 30000/1001 (default: the scene's, or 24)", 0},
    {"loop", KEY_LOOP, 0, 0, "Animate, and start the clip again when it ends", 0},
    {"shutter", KEY_SHUTTER, "F", 0, "Blur motion over this fraction of a frame, such as 0.5", 0},
    {0},
};

float timing_read_fps(struct argp_state *state, const char *text)
{
    char *end;
    double fps = strtod(text, &end);
    if (*end == '/') {
        fps /= strtod(end + 1, &end);
    }
    if (*end || !(fps >= 1.0 / RT_FRAME_RATE_MAX && fps <= RT_FRAME_RATE_MAX)) {
        argp_error(state, "--fps takes a rate such as 24, 29.97 or 30000/1001, up to %d, not '%s'", RT_FRAME_RATE_MAX,
                   text);
    }
    return (float)fps;
}

static error_t on_option(int key, char *text, struct argp_state *state)
{
    struct time_options *options = state->input;
    switch (key) {
    case KEY_TIME:
        options->time_s = rt_option_number(state, "--time", text, 0, 1e9);
        options->has_time = true;
        return 0;
    case KEY_CLIP:
        options->clip = text;
        return 0;
    case KEY_ANIMATE:
        options->animate = true;
        return 0;
    case KEY_LOOP:
        options->animate = options->loops = true;
        return 0;
    case KEY_FPS:
        options->fps = timing_read_fps(state, text);
        return 0;
    case KEY_SHUTTER:
        options->shutter = rt_option_number(state, "--shutter", text, 0, 16);
        options->has_shutter = true;
        return 0;
    case ARGP_KEY_END:
        if (options->has_time && options->animate) {
            argp_error(state,
                       "--time makes one still, so it cannot go with --animate or --loop; --frames picks frames");
        }
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

const struct argp time_options_argp = {.options = option_table, .parser = on_option};
