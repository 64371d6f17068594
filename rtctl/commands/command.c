#include "rtctl/commands/command.h"

#include "common/base/log.h"
#include "common/cli/manual.h"
#include "rtctl/terminal/suggest.h"

#include <stdlib.h>
#include <string.h>

struct flag_search {
    const char *typed;
    bool known, takes_value;
};

/* getopt accepts any start of a name. */
static void compare_flag(void *context, const struct argp_option *option)
{
    struct flag_search *search = context;
    if (option->name && strncmp(option->name, search->typed, strlen(search->typed)) == 0) {
        search->known = true;
        search->takes_value |= option->arg != NULL;
    }
}

static void offer_flag(void *suggestion, const struct argp_option *option)
{
    if (option->name) {
        suggestion_offer(suggestion, option->name);
    }
}

/* The search is slow enough to show in a short render, so only a mistake pays for it. */
static void refuse_if_mistyped(const struct argp *argp, const char *title, const char *name)
{
    struct suggestion suggestion = {.typed = name};
    suggestion_offer(&suggestion, "help");
    rt_for_each_option(argp, offer_flag, &suggestion);
    if (suggestion.best) {
        rt_log_error("'%s' has no option --%s; did you mean --%s?", title, name, suggestion.best);
        exit(argp_err_exit_status);
    }
}

/* argp would refuse a mistyped flag too, but without saying what was meant. Nor does it know -h. */
static void screen_flags(const struct argp *argp, int argc, char **argv)
{
    for (int index = 1; index < argc && strcmp(argv[index], "--") != 0; index++) {
        if (strcmp(argv[index], "-h") == 0) {
            argv[index] = "--help";
        }
        if (strncmp(argv[index], "--", 2) != 0) {
            continue;
        }
        char name[64];
        snprintf(name, sizeof name, "%.*s", (int)strcspn(argv[index] + 2, "="), argv[index] + 2);
        struct flag_search search = {.typed = name};
        compare_flag(&search, &(struct argp_option){.name = "help"});
        rt_for_each_option(argp, compare_flag, &search);
        if (!search.known) {
            refuse_if_mistyped(argp, argv[0], name);
        }
        index += search.takes_value && !strchr(argv[index], '=');
    }
}

void command_parse(const struct argp *argp, int argc, char **argv, void *input)
{
    screen_flags(argp, argc, argv);
    if (argp_parse(argp, argc, argv, 0, NULL, input) != 0) {
        exit(argp_err_exit_status);
    }
}
