/* rtctl: finds the command and runs it. */
#include "common/base/log.h"
#include "common/base/memory.h"
#include "common/base/new_file.h"
#include "common/cli/manual.h"
#include "proto/messages/upload.h"
#include "rtctl/commands/command.h"
#include "rtctl/farm/options.h"
#include "rtctl/sandbox/reader.h"
#include "rtctl/terminal/suggest.h"

#include <stdlib.h>
#include <string.h>

static const struct command help_command, completion_command;

/* In the order of --help. A heading starts a group. */
static const struct entry {
    const struct command *command;
    const char *heading;
} entries[] = {
    {&render_command, "On this machine:"},
    {&check_command, NULL},
    {&convert_command, NULL},
    {&generate_command, NULL},
    {&submit_command, "Jobs:"},
    {&wait_command, NULL},
    {&fetch_command, NULL},
    {&cancel_command, NULL},
    {&pause_command, NULL},
    {&resume_command, NULL},
    {&priority_command, NULL},
    {&retry_command, NULL},
    {&rm_command, NULL},
    {&status_command, "Reports:"},
    {&jobs_command, NULL},
    {&workers_command, NULL},
    {&logs_command, NULL},
    {&stats_command, NULL},
    {&drain_command, "Looking after a farm:"},
    {&undrain_command, NULL},
    {&gc_command, NULL},
    {&keygen_command, NULL},
    {&token_command, NULL},
    {&help_command, "Help:"},
    {&completion_command, NULL},
};

/* What people who know other tools type. */
static const struct {
    const char *typed, *meant;
} synonyms[] = {
    {"list", "jobs"},   {"ls", "jobs"},     {"ps", "jobs"},        {"queue", "jobs"},     {"kill", "cancel"},
    {"stop", "cancel"}, {"get", "fetch"},   {"download", "fetch"}, {"delete", "rm"},      {"remove", "rm"},
    {"run", "render"},  {"info", "status"}, {"nodes", "workers"},  {"validate", "check"}, {"version", "--version"},
};

static const struct command *require_command(const char *name)
{
    struct suggestion suggestion = {.typed = name};
    for (size_t index = 0; index < RT_COUNT_OF(entries); index++) {
        if (strcmp(entries[index].command->name, name) == 0) {
            return entries[index].command;
        }
    }
    for (size_t index = 0; index < RT_COUNT_OF(entries); index++) {
        suggestion_offer(&suggestion, entries[index].command->name);
    }
    for (size_t index = 0; index < RT_COUNT_OF(synonyms); index++) {
        suggestion.best = strcmp(synonyms[index].typed, name) == 0 ? synonyms[index].meant : suggestion.best;
    }
    if (strpbrk(name, "./")) {
        rt_log_error("unknown command '%s'; did you mean 'rtctl render %s'?", name, name);
    } else if (suggestion.best) {
        rt_log_error("unknown command '%s'; did you mean '%s'?", name, suggestion.best);
    } else {
        rt_log_error("unknown command '%s'; 'rtctl --help' lists the commands", name);
    }
    exit(argp_err_exit_status);
}

static char *add_command_list(int key, const char *text, void *input)
{
    (void)input;
    if (key != ARGP_KEY_HELP_PRE_DOC) {
        return (char *)text;
    }
    struct rt_buffer list = {0};
    rt_buffer_printf(&list, "%s\n", text);
    for (const struct entry *entry = entries; entry < entries + RT_COUNT_OF(entries); entry++) {
        if (entry->heading) {
            rt_buffer_printf(&list, "\n %s\n", entry->heading);
        }
        rt_buffer_printf(&list, "  %-12s%s\n", entry->command->name, entry->command->summary);
    }
    rt_buffer_truncate(&list, list.size - 1);
    return (char *)list.data;
}

static void print_pages(const struct argp *root,
                        void (*print)(struct rt_manual_page, const struct rt_manual_page *, size_t))
{
    struct rt_manual_page pages[RT_COUNT_OF(entries)];
    for (size_t index = 0; index < RT_COUNT_OF(entries); index++) {
        const struct command *command = entries[index].command;
        pages[index] = (struct rt_manual_page){command->name, command->summary, command->argp};
    }
    print((struct rt_manual_page){"rtctl", "render scenes, and drive an rtfarm render farm", root}, pages,
          RT_COUNT_OF(pages));
}

enum { KEY_PRINT_MANUAL = 0x300, KEY_PRINT_COMPLETION };

static const struct argp root_argp;

static error_t on_root_option(int key, char *text, struct argp_state *state)
{
    (void)text;
    switch (key) {
    case 'h':
        argp_state_help(state, stdout, ARGP_HELP_STD_HELP);
        return 0;
    case KEY_PRINT_MANUAL:
    case KEY_PRINT_COMPLETION:
        print_pages(&root_argp, key == KEY_PRINT_MANUAL ? rt_manual_print : rt_completion_print);
        exit(0);
    case ARGP_KEY_ARGS:
        *(int *)state->input = state->next;
        return 0;
    case ARGP_KEY_NO_ARGS:
        argp_state_help(state, stderr, ARGP_HELP_SHORT_USAGE | ARGP_HELP_PRE_DOC);
        argp_state_help(state, stderr, ARGP_HELP_STD_ERR);
        return EINVAL;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static const struct argp_option root_options[] = {
    {0, 'h', 0, OPTION_HIDDEN, "As --help", 0},
    {"print-manual", KEY_PRINT_MANUAL, 0, OPTION_HIDDEN, "Print the man page", 0},
    {"print-completion", KEY_PRINT_COMPLETION, 0, OPTION_HIDDEN, "Print the bash completion script", 0},
    {0},
};

static const struct argp root_argp = {
    .options = root_options,
    .parser = on_root_option,
    .args_doc = "COMMAND [ARGUMENT...]",
    .doc = "Render scenes on this machine or on a farm, and look after the farm.\n"
           "'rtctl COMMAND --help' tells more about each command.\v"
           "Examples:\n"
           "  rtctl render hall.json -o out\n"
           "  rtctl submit hall.json --samples 256 --wait -o out\n"
           "  rtctl --master studio:7400 --key-file farm.key status --watch\n\n"
           "Environment:\n"
           "  RTFARM_MASTER, RTFARM_KEY_FILE   stand in for --master and --key-file\n"
           "  NO_COLOR                         turns colour off\n\n"
           "Exit status:\n"
           "  0 done, 1 failed, 2 wrong usage",
    .children = farm_children,
    .help_filter = add_command_list,
};

static int run_command(const struct command *command, int argc, char **argv)
{
    char title[32];
    snprintf(title, sizeof title, "rtctl %s", command->name);
    argv[0] = title;
    struct rt_error err = {0};
    bool ok = command->run(argc, argv, &err);
    if (ok && (fflush(stdout) != 0 || ferror(stdout)) && errno != EPIPE) {
        ok = rt_fail_errno(&err, "standard output");
    }
    if (!ok) {
        rt_log_error("%s", err.message);
    }
    return ok ? 0 : 1;
}

static error_t on_help_option(int key, char *text, struct argp_state *state)
{
    if (key != ARGP_KEY_ARG || state->arg_num > 0) {
        return ARGP_ERR_UNKNOWN;
    }
    *(const struct command **)state->input = require_command(text);
    return 0;
}

static const struct argp help_argp = {
    .parser = on_help_option,
    .args_doc = "[COMMAND]",
    .doc = "Print a command's options and examples, or the list of commands.\vExamples:\n  rtctl help submit",
};

static bool run_help(int argc, char **argv, struct rt_error *err)
{
    (void)err;
    const struct command *command = NULL;
    command_parse(&help_argp, argc, argv, &command);
    char *words[] = {"rtctl", "--help", NULL};
    return command ? run_command(command, 2, words) == 0 : argp_parse(&root_argp, 2, words, 0, NULL, NULL) == 0;
}

static const struct command help_command = {"help", "Print a command's options and examples", &help_argp, run_help};

static error_t on_completion_option(int key, char *text, struct argp_state *state)
{
    if (key != ARGP_KEY_ARG) {
        return ARGP_ERR_UNKNOWN;
    }
    rt_option_choice(state, "completion", text, (const char *const[]){"bash", NULL});
    return 0;
}

static const struct argp completion_argp = {
    .parser = on_completion_option,
    .args_doc = "[bash]",
    .doc = "Print the script that completes rtctl's commands and options in bash. An installed rtfarm has it in "
           "share/bash-completion.\vExamples:\n  source <(rtctl completion)",
};

static bool run_completion(int argc, char **argv, struct rt_error *err)
{
    (void)err;
    command_parse(&completion_argp, argc, argv, NULL);
    print_pages(&root_argp, rt_completion_print);
    return true;
}

static const struct command completion_command = {"completion", "Print the bash completion script", &completion_argp,
                                                  run_completion};

int main(int argc, char **argv)
{
    rt_program_start("rtctl");
    if (argc > 1 && strcmp(argv[1], UPLOAD_READER_COMMAND) == 0) {
        reader_main(argc - 2, argv + 2);
    }
    rt_remove_temporaries_on_signals();
    argv[0] = "rtctl"; /* for getopt's messages */
    int first = argc;
    if (argp_parse(&root_argp, argc, argv, ARGP_IN_ORDER, NULL, &first) != 0 || first >= argc) {
        return argp_err_exit_status;
    }
    return run_command(require_command(argv[first]), argc - first, argv + first);
}
