/* common/cli/manual.h: man pages and bash completion, written from the same argp tables as --help.
 *
 * An option's value is completed by its name: DIR as a folder, F, FILE, PATH or SCENE as a file, and a|b|c as those
 * words. In an argp's doc, a line that starts with two spaces is set as it is, and one that ends in a colon heads a
 * list. */
#pragma once

#include <argp.h>

struct rt_manual_page {
    const char *name;    /* of the program or command */
    const char *summary; /* one short line */
    const struct argp *argp;
};

/* Both write to stdout. A program with no commands passes none. */
void rt_manual_print(struct rt_manual_page program, const struct rt_manual_page *commands, size_t command_count);
void rt_completion_print(struct rt_manual_page program, const struct rt_manual_page *commands, size_t command_count);

/* The hidden flags --print-manual and --print-completion, as an argp child of a program with no commands. */
extern const struct argp rt_manual_options;

/* Visits the options of the argp and its children, in order, less those that are hidden. Headings have no name. */
void rt_for_each_option(const struct argp *argp, void (*visit)(void *context, const struct argp_option *option),
                        void *context);
