#include "rtctl/frames/flags/reading.h"

#include "rtctl/terminal/text.h"

enum { KEY_VARIANT = 0x700, KEY_ALLOW_MISSING, KEY_STRICT };

static const struct argp_option option_table[] = {
    {0, 0, 0, 0, "Reading:", 16},
    {"variant", KEY_VARIANT, "NAME", 0, "Use this material variant of a glTF model", 0},
    {"allow-missing", KEY_ALLOW_MISSING, 0, 0, "Go on without textures that are missing or unreadable", 0},
    {"strict", KEY_STRICT, 0, 0, "Make every warning an error", 0},
    {0},
};

static error_t on_option(int key, char *text, struct argp_state *state)
{
    struct reading_options *options = state->input;
    switch (key) {
    case KEY_VARIANT:
        options->import.variant = text;
        return 0;
    case KEY_ALLOW_MISSING:
        options->import.allow_missing = true;
        return 0;
    case KEY_STRICT:
        options->strict = true;
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

const struct argp reading_options_argp = {.options = option_table, .parser = on_option};

bool reading_accepts(const struct reading_options *options, const struct rt_list *warnings, struct rt_error *err)
{
    return !options->strict || !warnings->count ||
           rt_fail(err, RT_INVALID, "stopped by %zu warning%s, under --strict", warnings->count,
                   plural(warnings->count));
}
