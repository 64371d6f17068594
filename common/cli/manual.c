#include "common/cli/manual.h"

#include <ctype.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

void rt_for_each_option(const struct argp *argp, void (*visit)(void *context, const struct argp_option *option),
                        void *context)
{
    for (const struct argp_option *option = argp->options; option && (option->name || option->doc); option++) {
        if (!(option->flags & OPTION_HIDDEN)) {
            visit(context, option);
        }
    }
    for (const struct argp_child *child = argp->children; child && child->argp; child++) {
        rt_for_each_option(child->argp, visit, context);
    }
}

static void print_roff(const char *text, size_t length)
{
    for (size_t index = 0; index < length && text[index]; index++) {
        const char *escape = text[index] == '\\'   ? "\\e"
                             : text[index] == '-'  ? "\\-"
                             : text[index] == '\'' ? "\\(aq"
                             : text[index] == '`'  ? "\\(ga"
                                                   : NULL;
        printf("%s%.*s", index == 0 && *text == '.' ? "\\&" : "", escape ? 4 : 1, escape ? escape : text + index);
    }
}

static void print_line(const char *before, const char *text, const char *after)
{
    fputs(before, stdout);
    print_roff(text, strlen(text));
    puts(after);
}

/* The lines up to the text's end or "\v". Headings are sections in a program's doc, and bold in a command's. */
static void print_paragraphs(const char *text, bool has_sections)
{
    for (bool after_heading = true, verbatim = false; *text && *text != '\v';) {
        size_t length = strcspn(text, "\n\v");
        bool is_heading = length && length < 32 && text[length - 1] == ':';
        bool was_verbatim = verbatim;
        verbatim = strncmp(text, "  ", 2) == 0;
        if (is_heading && has_sections) {
            fputs(".SH ", stdout);
            for (size_t index = 0; index + 1 < length; index++) {
                putchar(toupper((unsigned char)text[index]));
            }
            putchar('\n');
        } else if (length) {
            printf("%s%s", after_heading || (verbatim && was_verbatim) ? "" : ".PP\n", verbatim ? ".EX\n" : "");
            print_roff(text, length);
            printf("\n%s", verbatim ? ".EE\n" : "");
        }
        after_heading = is_heading;
        text += length + (text[length] == '\n');
    }
}

static void print_option(void *context, const struct argp_option *option)
{
    (void)context;
    if (!option->name) {
        print_line(".PP\n\\fI", option->doc, "\\fR");
        return;
    }
    fputs(".TP\n", stdout);
    if (option->key > 0 && option->key < 128 && isalnum(option->key)) {
        printf("\\fB\\-%c\\fR, ", option->key);
    }
    fputs("\\fB\\-\\-", stdout);
    print_roff(option->name, strlen(option->name));
    print_line(option->arg ? "\\fR=\\fI" : "", option->arg ? option->arg : "", "\\fR");
    print_line("", option->doc ? option->doc : "", "");
}

static const struct rt_manual_page *first_user(const struct argp *group, const struct rt_manual_page *pages,
                                               size_t count)
{
    for (const struct rt_manual_page *page = pages; page < pages + count; page++) {
        for (const struct argp_child *child = page->argp->children; child && child->argp; child++) {
            if (child->argp == group) {
                return page;
            }
        }
    }
    return NULL;
}

static void print_heading(void *context, const struct argp_option *option)
{
    if (!option->name) {
        print_option(NULL, option);
        print_line("as for \\fB", context, "\\fR.");
    }
}

static const char *closing_doc(const struct argp *argp)
{
    const char *closing = strchr(argp->doc, '\v');
    return closing ? closing + 1 : "";
}

/* A headed group of options that the program or an earlier command has is named, not repeated. */
static void print_command(struct rt_manual_page program, const struct rt_manual_page *commands, size_t index)
{
    const struct argp *argp = commands[index].argp;
    printf(".SS %s %s ", program.name, commands[index].name);
    print_line("[OPTION...] ", argp->args_doc ? argp->args_doc : "", "");
    print_paragraphs(argp->doc, false);
    rt_for_each_option(&(struct argp){.options = argp->options}, print_option, NULL);
    for (const struct argp_child *child = argp->children; child && child->argp; child++) {
        const struct rt_manual_page *earlier = first_user(child->argp, commands, index);
        if (!first_user(child->argp, &program, 1)) {
            bool is_named = earlier && child->argp->options && !child->argp->options->name;
            rt_for_each_option(child->argp, is_named ? print_heading : print_option,
                               is_named ? (void *)earlier->name : NULL);
        }
    }
    if (*closing_doc(argp)) {
        puts(".PP");
        print_paragraphs(closing_doc(argp), false);
    }
}

void rt_manual_print(struct rt_manual_page program, const struct rt_manual_page *commands, size_t command_count)
{
    printf(".TH %s 1 \"\" \"rtfarm %s\" \"rtfarm manual\"\n.SH NAME\n%s \\- ", program.name, RTFARM_VERSION,
           program.name);
    print_line("", program.summary, "");
    printf(".SH SYNOPSIS\n.B %s\n", program.name);
    print_line("[OPTION...] ", program.argp->args_doc ? program.argp->args_doc : "", "");
    puts(".SH DESCRIPTION");
    print_paragraphs(program.argp->doc, true);
    puts(".SH OPTIONS");
    rt_for_each_option(program.argp, print_option, NULL);
    print_option(NULL, &(struct argp_option){.name = "help", .doc = "Print the options and some examples"});
    print_option(NULL, &(struct argp_option){.name = "version", .doc = "Print the version"});
    for (size_t index = 0; index < command_count; index++) {
        fputs(index ? "" : ".SH COMMANDS\n", stdout);
        print_command(program, commands, index);
    }
    if (*closing_doc(program.argp)) {
        const char *closing = closing_doc(program.argp);
        fputs(closing[strcspn(closing, "\n") - 1] == ':' ? "" : ".SH NOTES\n", stdout);
        print_paragraphs(closing, true);
    }
    puts(".SH SEE ALSO\n.BR rtctl (1),\n.BR rtmaster (1),\n.BR rtworker (1)");
}

enum { KEY_PRINT_MANUAL = 0x4d00, KEY_PRINT_COMPLETION };

static error_t on_manual_option(int key, char *text, struct argp_state *state)
{
    (void)text;
    if (key != KEY_PRINT_MANUAL && key != KEY_PRINT_COMPLETION) {
        return ARGP_ERR_UNKNOWN;
    }
    /* The root is argp's own, which holds the program's and then --help's. */
    const struct argp *argp = state->root_argp->children[0].argp;
    char summary[128];
    snprintf(summary, sizeof summary, "%.*s", (int)strcspn(argp->doc, ".:\n\v"), argp->doc);
    (key == KEY_PRINT_MANUAL ? rt_manual_print
                             : rt_completion_print)((struct rt_manual_page){state->name, summary, argp}, NULL, 0);
    exit(0);
}

static const struct argp_option manual_options[] = {
    {"print-manual", KEY_PRINT_MANUAL, 0, OPTION_HIDDEN, "Print the man page", 0},
    {"print-completion", KEY_PRINT_COMPLETION, 0, OPTION_HIDDEN, "Print the bash completion script", 0},
    {0},
};

const struct argp rt_manual_options = {.options = manual_options, .parser = on_manual_option};
