/* rtctl generate: scenes of any size from a seed, for trying out and timing a farm. */
#include "common/base/file.h"
#include "common/base/memory.h"
#include "common/math/elementary.h"
#include "common/scene/limits.h"
#include "rtctl/commands/command.h"

#include <math.h>
#include <stdlib.h>
#include <unistd.h>

enum { KEY_COUNT = 0x100, KEY_SEED };
enum { FLOOR_MATERIAL = 1, GLASS_MATERIAL, FIRST_METAL, METAL_COUNT = 3, FIRST_PAINT = FIRST_METAL + METAL_COUNT };

/* Points of a sunflower's spiral at this spacing are over 1 apart, so spheres of radius 1/2 on them never meet. */
#define SPIRAL_SPACING 0.66
#define GOLDEN_ANGLE 137.50776405003785

static const float paints[][3] = {{0.86F, 0.20F, 0.16F}, {0.96F, 0.56F, 0.14F}, {0.95F, 0.80F, 0.26F},
                                  {0.22F, 0.64F, 0.46F}, {0.13F, 0.52F, 0.72F}, {0.24F, 0.28F, 0.56F},
                                  {0.92F, 0.90F, 0.84F}};

struct options {
    uint32_t count;
    uint64_t seed;
    const char *path;
};

/* SplitMix64. The result is in [0, 1). */
static double next_random(uint64_t *state)
{
    uint64_t bits = *state += 0x9E3779B97F4A7C15U;
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9U;
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EBU;
    return (double)((bits ^ bits >> 31) >> 11) / 0x1p53;
}

/* The camera and the lamps move away as the field grows, so every count gives a well-framed and well-lit picture. */
static void write_view(struct rt_buffer *out, double reach)
{
    rt_buffer_printf(
        out,
        "{\"Scene\": {\n"
        "  \"BackgroundColor\": \"200 210 225\", \"BackgroundInReflections\": \"true\",\n"
        "  \"ShadowRayEpsilon\": \"%.4f\",\n"
        "  \"MaxRecursionDepth\": \"6\",\n"
        "  \"Cameras\": {\"Camera\": {\n"
        "    \"_id\": \"1\", \"_type\": \"lookAt\", \"Position\": \"0 %.3f %.3f\", \"GazePoint\": \"0 0.4 %.3f\",\n"
        "    \"Up\": \"0 1 0\", \"FovY\": \"28\", \"NearDistance\": \"1\", \"ImageResolution\": \"1280 720\",\n"
        "    \"NumSamples\": \"16\", \"ImageName\": \"spheres.png\"\n"
        "  }},\n",
        0.001 + reach * 1e-5, 1.45 * reach + 0.5, 2.5 * reach + 0.5, 0.2 * reach);
    rt_buffer_printf(out,
                     "  \"Lights\": {\n"
                     "    \"AmbientLight\": \"76 84 100\",\n"
                     "    \"AreaLight\": {\"_id\": \"1\", \"Position\": \"%.3f %.3f %.3f\", \"Normal\": \"6 -10 -5\",\n"
                     "                  \"Size\": \"%.3f\", \"Radiance\": \"3500 3250 2850\"}\n"
                     "  },\n",
                     -6 * reach, 10 * reach, 5 * reach, 3 * reach);
}

static void write_materials(struct rt_buffer *out)
{
    static const char *const metals[METAL_COUNT] = {"0.95 0.95 0.95", "1 0.8 0.42", "0.98 0.62 0.5"};
    rt_buffer_printf(out,
                     "  \"Materials\": {\"Material\": [\n"
                     "    {\"_id\": \"%d\", \"AmbientReflectance\": \"0.82 0.82 0.82\", \"DiffuseReflectance\": \"0.82 "
                     "0.82 0.82\"},\n"
                     "    {\"_id\": \"%d\", \"_type\": \"dielectric\", \"RefractionIndex\": \"1.5\", "
                     "\"AbsorptionCoefficient\": \"0.3 0.1 0.05\"}",
                     FLOOR_MATERIAL, GLASS_MATERIAL);
    for (int index = 0; index < METAL_COUNT; index++) {
        rt_buffer_printf(out,
                         ",\n    {\"_id\": \"%d\", \"_type\": \"conductor\", \"MirrorReflectance\": \"%s\", "
                         "\"RefractionIndex\": \"2\",\n"
                         "     \"AbsorptionIndex\": \"3.5\", \"AmbientReflectance\": \"%s\", \"SpecularReflectance\": "
                         "\"%s\", \"PhongExponent\": \"150\"}",
                         FIRST_METAL + index, metals[index], metals[index], metals[index]);
    }
    for (size_t index = 0; index < RT_COUNT_OF(paints); index++) {
        char *color = rt_format("%g %g %g", paints[index][0], paints[index][1], paints[index][2]);
        rt_buffer_printf(out,
                         ",\n    {\"_id\": \"%zu\", \"AmbientReflectance\": \"%s\", \"DiffuseReflectance\": \"%s\",\n"
                         "     \"SpecularReflectance\": \"0.4 0.4 0.4\", \"PhongExponent\": \"90\"}",
                         FIRST_PAINT + index, color, color);
        free(color);
    }
    rt_buffer_printf(out, "\n  ]},\n");
}

static int random_material(uint64_t *state)
{
    double kind = next_random(state), choice = next_random(state);
    size_t paint_count = RT_COUNT_OF(paints);
    if (kind < 0.1) {
        return GLASS_MATERIAL;
    }
    return kind < 0.28 ? FIRST_METAL + (int)(choice * METAL_COUNT) : FIRST_PAINT + (int)(choice * (double)paint_count);
}

static void write_spheres(struct rt_buffer *out, const struct options *options)
{
    struct rt_buffer spheres = {0};
    uint64_t state = options->seed;
    double turn = 360 * next_random(&state);
    rt_buffer_printf(out, "  \"VertexData\": \"0 0 0");
    for (uint32_t index = 0; index < options->count; index++) {
        double distance = SPIRAL_SPACING * sqrt(index + 0.5), angle = fmod(turn + GOLDEN_ANGLE * index, 360);
        double radius = 0.22 + 0.28 * next_random(&state);
        /* A small sphere may stray as far as a full-sized one would reach. */
        double stray = (0.5 - radius) * next_random(&state), heading = 360 * next_random(&state);
        rt_buffer_printf(out, "  %.3f %.3f %.3f", distance * rt_cos_degrees(angle) + stray * rt_cos_degrees(heading),
                         radius, distance * rt_sin_degrees(angle) + stray * rt_sin_degrees(heading));
        rt_buffer_printf(&spheres,
                         "%s\n      {\"_id\": \"%u\", \"Material\": \"%d\", \"Center\": \"%u\", \"Radius\": \"%.3f\"}",
                         index ? "," : "", index + 1, random_material(&state), index + 2, radius);
    }
    rt_buffer_printf(out,
                     "\",\n  \"Objects\": {\n"
                     "    \"Plane\": {\"_id\": \"1\", \"Material\": \"%d\", \"Point\": \"1\", \"Normal\": \"0 1 0\"},\n"
                     "    \"Sphere\": [",
                     FLOOR_MATERIAL);
    rt_buffer_append(out, spheres.data, spheres.size);
    rt_buffer_printf(out, "\n    ]\n  }\n}}\n");
    rt_buffer_release(&spheres);
}

static error_t on_option(int key, char *text, struct argp_state *state)
{
    static const char *const kinds[] = {"spheres", NULL};
    struct options *options = state->input;
    switch (key) {
    case KEY_COUNT:
        /* The floor is an object too. */
        options->count = (uint32_t)rt_option_integer(state, "--count", text, 1, RT_OBJECTS_MAX - 1);
        return 0;
    case KEY_SEED:
        options->seed = (uint64_t)rt_option_integer(state, "--seed", text, 0, INT64_MAX);
        return 0;
    case 'o':
        options->path = text;
        return 0;
    case ARGP_KEY_ARG:
        if (state->arg_num > 0) {
            return ARGP_ERR_UNKNOWN;
        }
        rt_option_choice(state, "KIND", text, kinds);
        return 0;
    case ARGP_KEY_NO_ARGS:
        argp_error(state, "name the kind of scene: spheres");
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static const struct argp_option option_table[] = {
    {"count", KEY_COUNT, "N", 0, "How many spheres (default 200)", 0},
    {"seed", KEY_SEED, "S", 0, "The same seed gives the same file (default 1)", 0},
    {"output", 'o', "FILE", 0, "Write to this file instead of stdout", 0},
    {0},
};

static const struct argp argp = {
    .options = option_table,
    .parser = on_option,
    .args_doc = "spheres",
    .doc = "Write a random, well-lit JSON scene of painted, metal and glass spheres on a floor.\v"
           "Examples:\n"
           "  rtctl generate spheres --count 5000 --seed 7 -o spheres.json\n"
           "  rtctl generate spheres > spheres.json",
};

static bool run(int argc, char **argv, struct rt_error *err)
{
    struct options options = {.count = 200, .seed = 1};
    command_parse(&argp, argc, argv, &options);
    struct rt_buffer text = {0};
    write_view(&text, SPIRAL_SPACING * sqrt(options.count) + 0.5);
    write_materials(&text);
    write_spheres(&text, &options);
    bool ok = options.path ? rt_write_file(options.path, text.data, text.size, RT_WRITE_FAST, err)
                           : rt_write_all(STDOUT_FILENO, text.data, text.size) || rt_fail_errno(err, "stdout");
    rt_buffer_release(&text);
    return ok;
}

const struct command generate_command = {"generate", "Write a random scene of spheres", &argp, run};
