#include "rtctl/farm/options.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { KEY_MASTER = 0x500, KEY_KEY_FILE, KEY_RECONNECT };

static const char *master_flag, *key_file_flag;
static double reconnect_s = -1;

static const struct argp_option option_table[] = {
    {0, 0, 0, 0, "The farm:", 30},
    {"master", KEY_MASTER, "HOST:PORT", 0, "The master's address (default: 127.0.0.1:7400)", 0},
    {"key-file", KEY_KEY_FILE, "FILE", 0, "The farm's key, from 'rtctl keygen'", 0},
    {"reconnect", KEY_RECONNECT, "SECONDS", 0,
     "Keep trying a master that is away for this long (default: 1 at first, 60 once it has answered, and for ever "
     "while following a job)",
     0},
    {0},
};

static error_t on_option(int key, char *text, struct argp_state *state)
{
    struct address address;
    struct rt_error err;
    switch (key) {
    case KEY_MASTER:
        if (!address_parse(&address, text, ADDRESS_FARM_PORT, &err)) {
            argp_error(state, "--master: %s", err.message);
        }
        master_flag = text;
        return 0;
    case KEY_KEY_FILE:
        key_file_flag = text;
        return 0;
    case KEY_RECONNECT:
        reconnect_s = rt_option_number(state, "--reconnect", text, 0, 1e9);
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

const struct argp farm_options_argp = {.options = option_table, .parser = on_option};
const struct argp_child farm_children[] = {{.argp = &farm_options_argp}, {0}};

static const char *flag_or_variable(const char *flag, const char *variable)
{
    const char *value = getenv(variable);
    return flag ? flag : value && *value ? value : NULL;
}

bool farm_address(struct address *out, struct rt_error *err)
{
    const char *text = flag_or_variable(master_flag, "RTFARM_MASTER");
    return address_parse(out, text ? text : "127.0.0.1", ADDRESS_FARM_PORT, err) || rt_wrap(err, "RTFARM_MASTER");
}

bool farm_is_named(void)
{
    return flag_or_variable(master_flag, "RTFARM_MASTER") != NULL;
}

const char *farm_key_path(void)
{
    return flag_or_variable(key_file_flag, "RTFARM_KEY_FILE");
}

bool farm_is_here(const struct address *address)
{
    return !strncmp(address->host, "127.", 4) || !strcmp(address->host, "::1") || !strcmp(address->host, "localhost");
}

double farm_reconnect_s(void)
{
    return reconnect_s;
}

static void append_flag(struct rt_buffer *line, const char *flag, const char *value)
{
    if (!value) {
        return;
    }
    bool is_plain = true;
    for (const char *at = value; *at; at++) {
        is_plain = is_plain && (isalnum((unsigned char)*at) || strchr("+,-./:=@_", *at));
    }
    rt_buffer_printf(line, " %s %s", flag, is_plain ? "" : "'");
    for (const char *at = value; *at; at++) {
        rt_buffer_append(line, *at == '\'' ? "'\\''" : at, *at == '\'' ? 4 : 1);
    }
    rt_buffer_printf(line, "%s", is_plain ? "" : "'");
}

char *farm_command_line(const char *command, uint64_t job_id, const char *folder)
{
    struct rt_buffer line = {0};
    rt_buffer_printf(&line, "rtctl %s %" PRIu64, command, job_id);
    append_flag(&line, "-o", folder);
    append_flag(&line, "--master", master_flag);
    append_flag(&line, "--key-file", key_file_flag);
    return (char *)line.data;
}

char *farm_worker_command_line(void)
{
    struct rt_buffer line = {0};
    rt_buffer_printf(&line, "rtworker");
    append_flag(&line, "--master", flag_or_variable(master_flag, "RTFARM_MASTER"));
    append_flag(&line, "--key-file", farm_key_path());
    return (char *)line.data;
}

bool job_id_parse(uint64_t *out, const char *text, struct rt_error *err)
{
    char *end;
    errno = 0;
    long long id = strtoll(text, &end, 10);
    *out = (uint64_t)id;
    return (id > 0 && !errno && !end[strspn(end, " \r\n")]) ||
           rt_fail(err, RT_NOT_FOUND, "there is no job '%s': an id is a number, as 'rtctl jobs' lists them", text);
}

const struct argp_option farm_json_options[] = {FARM_JSON_OPTION, {0}};

error_t farm_on_argument(int key, char *text, struct argp_state *state)
{
    (void)text;
    struct farm_arguments *arguments = state->input;
    switch (key) {
    case FARM_KEY_JSON:
        arguments->json = true;
        return 0;
    case ARGP_KEY_ARGS:
        arguments->words = state->argv + state->next;
        arguments->count = state->argc - state->next;
        if (arguments->count > arguments->count_max) {
            argp_error(state, "'%s' is one argument too many", arguments->words[arguments->count_max]);
        }
        return 0;
    case ARGP_KEY_END:
        if (arguments->count < arguments->count_min) {
            argp_error(state, "%s", arguments->missing);
        }
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}
