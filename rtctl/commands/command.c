#include "rtctl/commands/command.h"

#include "common/base/log.h"
#include "common/cli/manual.h"
#include "rtctl/terminal/suggest.h"

#include <stdlib.h>
#include <string.h>

struct flag_search {
    struct suggestion suggestion;
    bool known, takes_value;
};

static void compare_flag(void *context, const struct argp_option *option)
{
    struct flag_search *search = context;
    const char *typed = search->suggestion.typed;
    if (!option->name) {
        return;
    }
    /* getopt accepts any start of a name. */
    if (strncmp(option->name, typed, strlen(typed)) == 0) {
        search->known = true;
        search->takes_value |= option->arg != NULL;
    }
    suggestion_offer(&search->suggestion, option->name);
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
        struct flag_search search = {.suggestion.typed = name};
        compare_flag(&search, &(struct argp_option){.name = "help"});
        rt_for_each_option(argp, compare_flag, &search);
        if (!search.known && search.suggestion.best) {
            rt_log_error("'%s' has no option --%s; did you mean --%s?", argv[0], name, search.suggestion.best);
            exit(argp_err_exit_status);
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
