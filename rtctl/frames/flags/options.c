#include "rtctl/frames/flags/options.h"

#include "common/base/memory.h"
#include "rtctl/files/destination.h"
#include "rtctl/video/video.h"

#include <stdlib.h>
#include <string.h>

const char *const channel_names[] = {"color", "alpha", "depth", "normal", "albedo", "id", NULL};

enum {
    KEY_CAMERA = 0x100,
    KEY_FRAMES,
    KEY_SKIP_EXISTING,
    KEY_REGION,
    KEY_ORBIT,
    KEY_RESOLUTION,
    KEY_LOOK_FROM,
    KEY_LOOK_AT,
    KEY_FOV,
    KEY_UP,
    KEY_DRAFT,
    KEY_SAMPLES,
    KEY_NOISE,
    KEY_INTEGRATOR,
    KEY_PATTERN,
    KEY_SEED,
    KEY_TILE,
    KEY_FORMAT,
    KEY_NAME_BY_FILE,
    KEY_TRANSPARENT,
    KEY_AOV,
    KEY_TONEMAP,
    KEY_EXPOSURE,
    KEY_SRGB,
    KEY_LUT,
    KEY_LUT_INPUT,
    KEY_BIT_DEPTH,
    KEY_DENOISE,
    KEY_MULTILAYER,
    KEY_VIDEO,
};

static const struct argp_option option_table[] = {
    {0, 0, 0, 0, "Which frames:", 10},
    {"camera", KEY_CAMERA, "NAME", 0, "Only the camera with this name, id or image name", 0},
    {"frames", KEY_FRAMES, "LIST", 0, "Only the frames of these numbers, as in 7 or 1001-1100:2 or 1-10,50-", 0},
    {"skip-existing", KEY_SKIP_EXISTING, 0, 0, "Leave out frames whose finished files are in the output folder", 0},
    {"orbit", KEY_ORBIT, "N", 0, "Make an N-frame turntable about the upright axis", 0},
    {"region", KEY_REGION, "X,Y,W,H", 0, "Only these pixels, counted from the top left", 0},
    {0, 0, 0, 0, "The view:", 11},
    {"resolution", KEY_RESOLUTION, "WxH", 0,
     "Pixels across and down, or a share of the scene's such as 50%; another aspect widens the view", 0},
    {"look-from", KEY_LOOK_FROM, "X,Y,Z", 0, "Put the camera here", 0},
    {"look-at", KEY_LOOK_AT, "X,Y,Z", 0, "Aim the camera at this point", 0},
    {"fov", KEY_FOV, "DEGREES", 0, "Vertical field of view", 0},
    {"up", KEY_UP, "x|y|z", 0, "Which axis points up, for the camera and an orbit; -x, -y and -z also work", 0},
    {0, 0, 0, 0, "Quality:", 13},
    {"draft", KEY_DRAFT, 0, 0,
     "A quick look, as NAME_draft.png: half the size, at most 640 pixels a side and 8 samples", 0},
    {"samples", KEY_SAMPLES, "N", 0, "Samples a pixel", 0},
    {"noise", KEY_NOISE, "T", 0,
     "Stop a pixel once its relative error is under T, such as 0.01; dark ones may keep more", 0},
    {"denoise", KEY_DENOISE, 0, 0, "Clean the picture with Open Image Denoise", 0},
    {"integrator", KEY_INTEGRATOR, "whitted|path", 0, "Direct light with mirrors and glass, or path tracing", 0},
    {"pattern", KEY_PATTERN, "jittered|grid|random", 0, "Where a pixel's samples fall", 0},
    {"seed", KEY_SEED, "N", 0, "Seed of the random numbers", 0},
    {"tile", KEY_TILE, "N", 0, "Side of a tile in pixels; never changes the image", 0},
    {0, 0, 0, 0, "Files:", 14},
    {"output", 'o', "DIR", 0, "Folder for the images, made if missing, or file for a single one (default: .)", 0},
    {"format", KEY_FORMAT, "png|bmp|ppm|exr|hdr|pfm", 0, "File format, in place of the one that the scene names", 0},
    {"name-by-file", KEY_NAME_BY_FILE, 0, 0, "Name images after their scene files", 0},
    {"transparent", KEY_TRANSPARENT, 0, 0, "Write coverage as alpha, with no background (PNG and EXR)", 0},
    {"aov", KEY_AOV, "depth|normal|albedo|id", 0, "Also write these passes, separated by commas", 0},
    {"video", KEY_VIDEO, "NAME", 0, VIDEO_OPTION_DOC, 0},
    {"multilayer", KEY_MULTILAYER, 0, 0, "One EXR a frame, with the colour and every pass", 0},
    {"bit-depth", KEY_BIT_DEPTH, "8|16|32", 0, "16 makes a PNG deeper, and an EXR of half floats", 0},
    {0, 0, 0, 0, "Colour:", 15},
    {"tonemap", KEY_TONEMAP, "none|agx|neutral|photographic|filmic|aces", 0,
     "Tone operator; the last three expose each picture by what it holds", 0},
    {"lut", KEY_LUT, "FILE", 0, "Apply this .cube table", 0},
    {"lut-input", KEY_LUT_INPUT, "display|linear", 0,
     "What the table takes: the finished picture (default), or scene light in place of a tone operator", 0},
    {"exposure", KEY_EXPOSURE, "STOPS", 0, "Brighten, or darken if negative", 0},
    {"srgb", KEY_SRGB, 0, 0, "Encode PNG, BMP and PPM with the sRGB curve", 0},
    {0},
};

/* Exactly count finite numbers, with spaces or one of the separators between them. */
static bool read_numbers(const char *text, const char *separators, double *values, int count)
{
    for (int index = 0; index < count; index++) {
        /* A copy, or strtod would take the "0x4" of "0x480" for hexadecimal. */
        char number[64] = "", *end;
        text += strspn(text, " ");
        size_t length = RT_MIN(strcspn(text, separators), strcspn(text, " "));
        memcpy(number, text, RT_MIN(length, sizeof number - 1));
        values[index] = strtod(number, &end);
        if (!length || end != number + length || !isfinite((float)values[index])) {
            return false;
        }
        text += length + strspn(text + length, " ");
        text += index + 1 < count && *text && strchr(separators, *text);
    }
    return !*text;
}

static bool is_pixel_count(double value, double min)
{
    return value >= min && value <= RT_IMAGE_SIDE_MAX && value == floor(value);
}

static void read_point(struct argp_state *state, const char *flag, const char *text, double out[3])
{
    if (!read_numbers(text, ",", out, 3)) {
        argp_error(state, "%s takes three numbers such as 0,1.5,-4, not '%s'", flag, text);
    }
}

static void read_resolution(struct argp_state *state, const char *text, struct view_options *view)
{
    double sides[2] = {0};
    char *end;
    double percent = strtod(text, &end);
    if (strcmp(end + strspn(end, " "), "%") == 0 && percent > 0 && percent <= 100.0 * RT_IMAGE_SIDE_MAX) {
        view->scale = percent / 100;
        view->width = view->height = 0;
        return;
    }
    view->scale = 0;
    if (!read_numbers(text, "xX,", sides, 2) || !is_pixel_count(sides[0], 1) || !is_pixel_count(sides[1], 1)) {
        argp_error(state,
                   "--resolution takes a size such as 1920x1080 or 50%%, within the limit of %d a side, not '%s'",
                   RT_IMAGE_SIDE_MAX, text);
    }
    if (sides[0] * sides[1] > RT_IMAGE_PIXELS_MAX) {
        argp_error(state, "--resolution %s is over the limit of %d pixels", text, RT_IMAGE_PIXELS_MAX);
    }
    view->width = (uint32_t)sides[0];
    view->height = (uint32_t)sides[1];
}

static struct rt_rect read_region(struct argp_state *state, const char *text)
{
    double values[4] = {0};
    bool ok = read_numbers(text, ",", values, 4);
    for (int index = 0; index < 4; index++) {
        ok = ok && is_pixel_count(values[index], index < 2 ? 0 : 1);
    }
    if (!ok) {
        argp_error(state, "--region takes X,Y,W,H in whole pixels, such as 100,50,320,240, not '%s'", text);
    }
    return (struct rt_rect){(uint32_t)values[0], (uint32_t)values[1], (uint32_t)values[2], (uint32_t)values[3]};
}

static struct rt_vec3 read_axis(struct argp_state *state, const char *text)
{
    static const char *const axes[] = {"x", "y", "z", "-x", "-y", "-z", NULL};
    int index = rt_option_choice(state, "--up", text + (*text == '+'), axes);
    float sign = index < 3 ? 1 : -1;
    return rt_vec3(index % 3 == 0 ? sign : 0, index % 3 == 1 ? sign : 0, index % 3 == 2 ? sign : 0);
}

static error_t on_view_option(int key, const char *text, struct argp_state *state, struct view_options *view)
{
    switch (key) {
    case KEY_ORBIT:
        view->orbit_count = (uint32_t)rt_option_integer(state, "--orbit", text, 1, RT_CAMERAS_MAX);
        return 0;
    case KEY_RESOLUTION:
        read_resolution(state, text, view);
        return 0;
    case KEY_LOOK_FROM:
        read_point(state, "--look-from", text, view->look_from);
        view->has_look_from = true;
        return 0;
    case KEY_LOOK_AT:
        read_point(state, "--look-at", text, view->look_at);
        view->has_look_at = true;
        return 0;
    case KEY_FOV:
        view->fov_degrees = rt_option_number(state, "--fov", text, 0.001, 179.9);
        return 0;
    case KEY_UP:
        view->up = read_axis(state, text);
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static error_t on_output_option(int key, const char *text, struct argp_state *state, struct output_options *output)
{
    static const char *const operators[] = {"none", "photographic", "filmic", "aces", "agx", "neutral", NULL};
    static const char *const lut_inputs[] = {"display", "linear", NULL}, *const depths[] = {"8", "16", "32", NULL};
    switch (key) {
    case KEY_FORMAT:
        output->format = rt_option_choice(state, "--format", text + (*text == '.'), format_names);
        return 0;
    case KEY_NAME_BY_FILE:
        output->name_by_file = true;
        return 0;
    case KEY_TRANSPARENT:
        output->transparent = true;
        return 0;
    case KEY_AOV:
        output->passes |= rt_option_set(state, "--aov", text, channel_names + RT_CHANNEL_DEPTH) << RT_CHANNEL_DEPTH;
        return 0;
    case KEY_TONEMAP:
        output->tone_operator = RT_TONE_LINEAR + rt_option_choice(state, "--tonemap", text, operators);
        return 0;
    case KEY_EXPOSURE:
        output->exposure = rt_option_number(state, "--exposure", text, -32, 32);
        return 0;
    case KEY_LUT:
        output->lut = text;
        return 0;
    case KEY_LUT_INPUT:
        output->lut_takes_light = rt_option_choice(state, "--lut-input", text, lut_inputs);
        return 0;
    case KEY_BIT_DEPTH:
        output->bit_depth = 8U << rt_option_choice(state, "--bit-depth", text, depths);
        return 0;
    case KEY_DENOISE:
        output->denoise = true;
        return 0;
    case KEY_MULTILAYER:
        output->multilayer = true;
        return 0;
    case KEY_SRGB:
        output->srgb = true;
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static error_t on_quality_option(int key, const char *text, struct argp_state *state, struct frame_options *options)
{
    static const char *const integrators[] = {"whitted", "path", NULL};
    static const char *const patterns[] = {"jittered", "grid", "random", NULL};
    switch (key) {
    case KEY_DRAFT:
        options->draft = true;
        return 0;
    case KEY_SAMPLES:
        options->samples = (uint32_t)rt_option_integer(state, "--samples", text, 1, RT_SAMPLES_MAX);
        return 0;
    case KEY_NOISE:
        options->noise = rt_option_number(state, "--noise", text, 0, 1);
        return 0;
    case KEY_INTEGRATOR:
        options->integrator = rt_option_choice(state, "--integrator", text, integrators);
        return 0;
    case KEY_PATTERN:
        options->pattern = rt_option_choice(state, "--pattern", text, patterns);
        return 0;
    case KEY_SEED:
        options->seed = rt_option_integer(state, "--seed", text, 0, UINT32_MAX);
        return 0;
    case KEY_TILE:
        options->tile_side = (uint32_t)rt_option_integer(state, "--tile", text, 1, RT_TILE_SIDE_MAX);
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static error_t on_option(int key, char *text, struct argp_state *state)
{
    struct frame_options *options = state->input;
    switch (key) {
    case ARGP_KEY_INIT:
        *options = (struct frame_options){.seed = FROM_SCENE, .pattern = FROM_SCENE, .noise = FROM_SCENE};
        options->integrator = options->output.format = options->output.tone_operator = FROM_SCENE;
        state->child_inputs[0] = &options->reading;
        state->child_inputs[1] = &options->time;
        state->child_inputs[2] = &options->surroundings;
        return 0;
    case 'o':
        if (!*text) {
            argp_error(state, "-o takes a folder, not an empty name");
        }
        options->destination = text;
        return 0;
    case KEY_CAMERA:
        options->camera = text;
        return 0;
    case KEY_FRAMES:
        if (!selection_parse(&options->frames, text)) {
            argp_error(state, "--frames takes rising numbers, such as 7 or 1-100:2 or 1-10,50-, not '%s'", text);
        }
        return 0;
    case KEY_VIDEO:
        options->video = video_read_name(state, text);
        return 0;
    case KEY_SKIP_EXISTING:
        options->skip_existing = true;
        return 0;
    case KEY_REGION:
        options->region = read_region(state, text);
        return 0;
    case ARGP_KEY_ARGS:
        options->arguments = state->argv + state->next;
        options->argument_count = (size_t)(state->argc - state->next);
        return 0;
    case ARGP_KEY_END:
        options->output.transparent |= options->surroundings.catches_shadows;
        if (options->output.lut_takes_light && (!options->output.lut || options->output.tone_operator != FROM_SCENE)) {
            argp_error(state, "--lut-input linear needs --lut FILE, which then takes the place of --tonemap");
        }
        return 0;
    case ARGP_KEY_NO_ARGS:
        argp_error(state, "name a scene file, a model or a folder of scenes");
        return EINVAL;
    default:
        return on_view_option(key, text, state, &options->view) == 0 ||
                       on_output_option(key, text, state, &options->output) == 0
                   ? 0
                   : on_quality_option(key, text, state, options);
    }
}

const struct argp frame_options_argp = {
    .options = option_table,
    .parser = on_option,
    .children = (const struct argp_child[]){
        {.argp = &reading_options_argp}, {.argp = &time_options_argp}, {.argp = &surroundings_options_argp}, {0}}};
