#include "common/cli/options.h"

#include "common/base/buffer.h"
#include "common/base/log.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

void rt_program_start(const char *name)
{
    static char version[64];
    snprintf(version, sizeof version, "%s %s", name, RTFARM_VERSION);
    argp_program_version = version;
    argp_err_exit_status = 2;
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
}

int64_t rt_option_integer(struct argp_state *state, const char *flag, const char *text, int64_t min, int64_t max)
{
    char *end;
    errno = 0;
    int64_t value = strtoll(text, &end, 10);
    if (end == text || *end || errno || value < min || value > max) {
        argp_error(state, "%s takes a whole number from %" PRId64 " to %" PRId64 ", not '%s'", flag, min, max, text);
    }
    return value;
}

double rt_option_number(struct argp_state *state, const char *flag, const char *text, double min, double max)
{
    char *end;
    double value = strtod(text, &end);
    if (end == text || *end || !(value >= min && value <= max)) {
        argp_error(state, "%s takes a number from %g to %g, not '%s'", flag, min, max, text);
    }
    return value;
}

uint64_t rt_option_bytes(struct argp_state *state, const char *flag, const char *text)
{
    static const char units[] = "KMGT";
    char *end;
    double value = strtod(text, &end);
    bool has_digits = end != text;
    const char *unit = *end ? strchr(units, toupper((unsigned char)*end)) : NULL;
    if (unit) {
        value = ldexp(value, 10 * (int)(unit - units + 1));
        end++;
    }
    bool ends_well = !*end || strcasecmp(end, "B") == 0 || (unit && strcasecmp(end, "iB") == 0);
    if (!has_digits || !ends_well || !(value >= 0 && value < 0x1p62)) {
        argp_error(state, "%s takes a size such as 500M or 8G, not '%s'", flag, text);
    }
    return (uint64_t)value;
}

int rt_option_choice(struct argp_state *state, const char *flag, const char *text, const char *const *choices)
{
    struct rt_buffer list = {0};
    int index = 0;
    for (; choices[index] && strcasecmp(choices[index], text) != 0; index++) {
        rt_buffer_printf(&list, "%s%s", index == 0 ? "" : choices[index + 1] ? ", " : " or ", choices[index]);
    }
    if (!choices[index]) {
        argp_error(state, "%s takes %s, not '%s'", flag, (const char *)list.data, text);
    }
    rt_buffer_release(&list);
    return index;
}

uint32_t rt_option_set(struct argp_state *state, const char *flag, const char *text, const char *const *choices)
{
    uint32_t set = 0;
    do {
        char word[32];
        size_t length = strcspn(text, ", ");
        snprintf(word, sizeof word, "%.*s", (int)length, text);
        set |= 1U << rt_option_choice(state, flag, word, choices);
        text += length + strspn(text + length, ", ");
    } while (*text);
    return set;
}

enum { KEY_LOG_FORMAT = 0x4c00 };

static error_t on_log_option(int key, char *text, struct argp_state *state)
{
    static const char *const formats[] = {"text", "json", NULL};
    if (key == ARGP_KEY_INIT) {
        rt_log_set_format(RT_LOG_TEXT);
    } else if (key == KEY_LOG_FORMAT) {
        rt_log_set_format(rt_option_choice(state, "--log-format", text, formats) ? RT_LOG_JSON : RT_LOG_TEXT);
    } else {
        return ARGP_ERR_UNKNOWN;
    }
    return 0;
}

static const struct argp_option log_options[] = {
    {"log-format", KEY_LOG_FORMAT, "FORMAT", 0, "Log lines as text (the default) or json", 0},
    {0},
};

const struct argp rt_log_options = {.options = log_options, .parser = on_log_option};
