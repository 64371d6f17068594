/* rtctl/command.h: one command of rtctl.
 *
 * --help, the man page and bash completion are all made from a command's argp. Its doc is a description, then "\v",
 * then "Examples:" with each example on a line of its own, indented by two spaces. */
#pragma once

#include "common/base/error.h"
#include "common/base/options.h"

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
