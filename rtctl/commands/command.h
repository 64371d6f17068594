/* rtctl/commands/command.h: one command of rtctl.
 *
 * --help, the man page and bash completion are all made from a command's argp. Its doc is a description, then "\v",
 * then "Examples:" with each example on a line of its own, indented by two spaces. */
#pragma once

#include "common/base/error.h"
#include "common/cli/options.h"

struct command {
    const char *name;
    const char *summary; /* one short line, for the list of commands */
    const struct argp *argp;
    /* argv[0] is "rtctl NAME". On failure, main prints the error and exits with 1. */
    bool (*run)(int argc, char **argv, struct rt_error *err);
};

/* Calls argp with this input. Wrong usage exits with 2, and --help with 0. */
void command_parse(const struct argp *argp, int argc, char **argv, void *input);

extern const struct command render_command, check_command, convert_command, generate_command;
extern const struct command submit_command, wait_command, fetch_command;
extern const struct command status_command, jobs_command, workers_command, logs_command, stats_command;
extern const struct command cancel_command, pause_command, resume_command, priority_command, retry_command;
extern const struct command rm_command, gc_command, drain_command, undrain_command, keygen_command, token_command;
