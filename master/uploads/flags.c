#include "master/uploads/flags.h"

#include "common/base/memory.h"
#include "common/base/usable_memory.h"
#include "common/cli/duration.h"
#include "common/cli/options.h"
#include "master/uploads/state.h"

enum { KEY_SPACE = 0x200, KEY_MEMORY, KEY_TIMEOUT, KEY_RETENTION };

static const struct argp_option flags[] = {
    {0, 0, 0, 0, "Jobs that come over HTTP:", 1},
    {"upload-space", KEY_SPACE, "SIZE", 0, "Disk space for uploaded files (default 20G); 0 takes none", 0},
    {"upload-memory", KEY_MEMORY, "SIZE", 0, "Memory for reading one upload (default: a quarter of what it may use)",
     0},
    {"upload-timeout", KEY_TIMEOUT, "DURATION", 0, "Time for reading one upload (default 10m)", 0},
    {"upload-retention", KEY_RETENTION, "DURATION", 0, "Drop an upload with no job once so long unused (default 1d)",
     0},
    {0},
};

static error_t on_flag(int key, char *text, struct argp_state *state)
{
    struct upload_options *options = state->input;
    switch (key) {
    case ARGP_KEY_INIT:
        *options = (struct upload_options){.disk_bytes = UINT64_C(20) << 30,
                                           .memory_bytes = rt_usable_memory().bytes / 4,
                                           .timeout_s = 600,
                                           .retention_s = 24 * 3600};
        return 0;
    case KEY_SPACE:
        options->disk_bytes = rt_option_bytes(state, "--upload-space", text);
        return 0;
    case KEY_MEMORY:
        options->memory_bytes = rt_option_bytes(state, "--upload-memory", text);
        return 0;
    case KEY_TIMEOUT:
        options->timeout_s = RT_MAX(rt_option_seconds(state, "--upload-timeout", text), 1);
        return 0;
    case KEY_RETENTION:
        options->retention_s = RT_MAX(rt_option_seconds(state, "--upload-retention", text), 1);
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

const struct argp upload_options_argp = {.options = flags, .parser = on_flag};
